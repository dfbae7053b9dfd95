#include "authoring/site/site.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "authoring/site/article_html.hpp"
#include "authoring/site/figure_html.hpp"
#include "authoring/site/publishing.hpp"
#include "book/chapter.hpp"
#include "course/assignment_reader.hpp"
#include "course/workspace.hpp"
#include "export/html.hpp"
#include "export/markup.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"
#include "support/words.hpp"

namespace stridelab::site {
namespace {

using exports::escaped;

constexpr std::string_view html_extension = ".html";

std::string page_of(const Lesson& lesson) { return page_name(lesson, html_extension); }

std::string site_template(const char* name) {
  return read_text(installation::library_folder() / "templates/site" / name);
}

std::string figure_code_html(const Lesson& lesson, const session::LiveFigure& figure) {
  if (figure.code.empty()) return "";
  std::string html = fmt::format("<details{}><summary>Show the code</summary>\n{}",
                                 figure.shows("Code") ? " open" : "", code_html(figure.code, true));
  if (is_within(figure.program, lesson.folder)) {
    html += fmt::format(R"(<p><small>The whole program is <a href="{}" download>{}</a>.</small></p>)",
                        percent_encoded(file_of(lesson, figure.program.lexically_relative(lesson.folder))),
                        escaped(figure.program.filename().string()));
  }
  return html + "</details>";
}

class SiteWriter {
 public:
  SiteWriter(const Course& course, const SiteRequest& request)
      : course_(course), request_(request), glossary_(book::read_glossary(course)) {}

  const book::Article& glossary() const { return glossary_; }
  std::string index_page() const;
  std::string glossary_page() const;
  /// Several threads may call this at once.
  LessonPage lesson_page(const Lesson& lesson, const std::stop_token& stop) const;

 private:
  const views::Theme& theme() const { return request_.dark ? views::dark_theme() : views::light_theme(); }
  std::string page(const std::string& title, const std::string& contents, const std::string& body,
                   const std::string& data = "") const;
  ArticleHtml writer_for(const Lesson* lesson) const;
  std::string steps_html(const Lesson& lesson) const;
  std::string neighbours_html(const Lesson& lesson) const;

  const Course& course_;
  const SiteRequest& request_;
  book::Article glossary_;
};

std::string SiteWriter::page(const std::string& title, const std::string& contents, const std::string& body,
                             const std::string& data) const {
  return fmt::format(
      fmt::runtime(site_template("page.html")), fmt::arg("title", escaped(title)),
      fmt::arg("course", escaped(request_.title)), fmt::arg("theme", exports::theme_css(theme())),
      fmt::arg("style", site_template("site.css")), fmt::arg("contents", contents), fmt::arg("body", body),
      fmt::arg("data", data), fmt::arg("script", site_template("site.js")));
}

ArticleHtml SiteWriter::writer_for(const Lesson* lesson) const {
  return {glossary_, [this, lesson](const book::Link& link) {
            return address_of(link, lesson, request_.lessons, html_extension);
          }};
}

std::string SiteWriter::index_page() const {
  std::string body = fmt::format(
      "<h1>{}</h1>\n<p class=\"lead\">Each lesson has a chapter to read and a program to finish. The figures "
      "are "
      "drawn from real runs, and their sliders work. To have your programs run and checked, with or without "
      "a GPU, "
      "open the lessons in Stridelab.</p>\n",
      escaped(request_.title));
  std::string contents;
  for (auto lesson = request_.lessons.begin(); lesson != request_.lessons.end();) {
    const std::string& part = (*lesson)->part;
    if (!part.empty()) {
      body += fmt::format("<h2 id=\"part:{}\">{}</h2>\n", (*lesson)->number, escaped(part));
      contents += fmt::format("<a href=\"#part:{}\">{}</a>\n", (*lesson)->number, escaped(part));
    }
    body += "<ol class=\"lessons\">\n";
    for (; lesson != request_.lessons.end() && (*lesson)->part == part; ++lesson) {
      const Lesson& one = **lesson;
      body += fmt::format("<li><a href=\"{}\"><b>{}</b><span>{}</span><small>{}{}</small></a></li>\n",
                          percent_encoded(page_of(one)), one.number, escaped(one.title),
                          counted(one.steps.size(), "step"),
                          one.minutes == 0 ? "" : fmt::format(", {} min", one.minutes));
    }
    body += "</ol>\n";
  }
  return page("Contents", contents, body);
}

std::string SiteWriter::glossary_page() const {
  return page(glossary_.title, "",
              fmt::format("<h1>{}</h1>\n<div class=\"glossary\">\n{}</div>\n", escaped(glossary_.title),
                          writer_for(nullptr).blocks(glossary_.blocks)));
}

std::string SiteWriter::steps_html(const Lesson& lesson) const {
  const ArticleHtml writer = writer_for(&lesson);
  std::string html = fmt::format(
      "<section class=\"exercise\"><h2 id=\"lesson:steps\">The exercise</h2>\n<p>Open this lesson with "
      "<code>stridelab open {}</code>, which checks each step as you write it, and offers hints.</p>\n<ol>\n",
      escaped(lesson.id));
  for (const Step& step : lesson.steps)
    html += fmt::format("<li><h3>{}</h3>\n{}</li>\n", escaped(step.title),
                        writer.blocks(book::blocks_of_prose(step.text)));
  html += "</ol>\n";
  std::vector<std::string> links;
  for (const auto& [name, original] : workspace_files(lesson)) {
    links.push_back(fmt::format(R"(<a href="{}" download>{}</a>)", percent_encoded(file_of(lesson, name)),
                                escaped(name.filename().string())));
    if (!is_code_name(original)) continue;
    html += fmt::format("<details><summary>The starter, {}</summary>\n{}</details>\n",
                        escaped(name.filename().string()), code_html(read_text(original), true));
  }
  links.emplace_back(R"(<a href="lab.h" download>lab.h</a>)");
  return html + fmt::format("<p>To build it with your own nvcc, download {}.</p></section>\n", listed(links));
}

std::string SiteWriter::neighbours_html(const Lesson& lesson) const {
  const auto link = [](const char* relation, const char* words, const Lesson& other) {
    return fmt::format(R"(<a rel="{}" href="{}"><small>{}</small>{}</a>)", relation,
                       percent_encoded(page_of(other)), words, escaped(other.title));
  };
  const auto place = std::ranges::find(request_.lessons, &lesson);
  return fmt::format("<footer>{}{}</footer>\n",
                     place != request_.lessons.begin() ? link("prev", "Previous", **(place - 1)) : "",
                     place + 1 != request_.lessons.end() ? link("next", "Next", **(place + 1)) : "");
}

LessonPage SiteWriter::lesson_page(const Lesson& lesson, const std::stop_token& stop) const {
  const book::Article chapter = book::read_chapter(course_, lesson);
  const std::vector<session::LiveFigure> figures = session::load_figures(lesson, chapter);
  LessonPage made{.faults = chapter.problems};
  session::FigureRunner runner;
  std::string data;
  ArticleHtml writer = writer_for(&lesson);
  writer.figure = [&](const book::Block& block, const std::string& caption) {
    const session::LiveFigure& figure = figures.at(block.number - 1);
    DrawnFigure drawn{"<p class=\"missing\">This figure could not be drawn.</p>\n"};
    try {
      drawn = draw_stops(figure, block, runner, theme(), request_.most_stops, stop);
      ++made.figures;
    } catch (const Error& error) {
      made.faults.push_back(fmt::format("The figure \"{}\" is left out. {}", block.name, error.what()));
    }
    data += drawn.data;
    const std::string code = figure_code_html(lesson, figure);
    return fmt::format(
        "<figure data-number=\"{0}\"><div class=\"frame\">{1}{2}</div>\n"
        "<figcaption><b>Figure {0}.</b> {3}</figcaption></figure>\n",
        block.number, drawn.html, code, caption);
  };

  std::string contents;
  for (const book::Block& block : chapter.blocks) {
    if (block.kind == book::Block::Kind::heading && block.number <= 2)
      contents +=
          fmt::format("<a href=\"#{}\">{}</a>\n", escaped(block.name), escaped(plain_text(block.text)));
  }
  const std::string body =
      fmt::format("<p class=\"place\">Lesson {}{}</p>\n<h1>{}</h1>\n{}{}{}", lesson.number,
                  lesson.part.empty() ? "" : " · " + escaped(lesson.part), escaped(chapter.title),
                  writer.blocks(chapter.blocks), steps_html(lesson), neighbours_html(lesson));
  made.text = page(chapter.title, contents + "<a href=\"#lesson:steps\">The exercise</a>\n", body, data);
  return made;
}

}  // namespace

SiteReport export_site(const Course& course, const SiteRequest& request, const std::stop_token& stop) {
  SiteFolder folder(request.folder);
  const SiteWriter writer(course, request);
  return publish(request, folder,
                 {.extension = html_extension,
                  .common_files = {{"index.html", writer.index_page()},
                                   {"glossary.html", writer.glossary_page()},
                                   {"lab.h", read_file(installation::share_folder() / "include/lab.h")}},
                  .common_faults = writer.glossary().problems,
                  .make_page = [&](const Lesson& lesson) { return writer.lesson_page(lesson, stop); }},
                 stop);
}

}  // namespace stridelab::site
