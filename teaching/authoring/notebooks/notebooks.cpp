#include "authoring/notebooks/notebooks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "authoring/notebooks/article_markdown.hpp"
#include "authoring/notebooks/notebook.hpp"
#include "authoring/site/figure_html.hpp"
#include "authoring/site/publishing.hpp"
#include "book/chapter.hpp"
#include "course/workspace.hpp"
#include "export/markup.hpp"
#include "export/png.hpp"
#include "export/raster.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/replaced.hpp"

namespace stridelab::notebooks {
namespace {

constexpr std::string_view notebook_extension = ".ipynb";

std::string set_up_cell(const std::string& bundle) {
  if (bundle.empty()) return "%load_ext stridelab";
  const bool is_address =
      bundle.starts_with("https://") || bundle.starts_with("http://") || bundle.starts_with("file:///");
  // The address becomes a string in Python's source, which none of these may end or change.
  const bool is_plain = std::ranges::none_of(
      bundle, [](unsigned char byte) { return byte <= ' ' || byte > '~' || byte == '"' || byte == '\\'; });
  if (!is_address || !is_plain) {
    throw Error(
        fmt::format("'{}' is not the address of a bundle. Give one such as "
                    "https://example.edu/cuda/stridelab.tar.gz, with %20 for any space.",
                    bundle));
  }
  return replaced(read_text(installation::library_folder() / "templates/notebook/set_up.py.in"), "@BUNDLE@",
                  bundle);
}

/// Returns a word as a magic's line must have it.
std::string magic_word(const std::string& word) {
  return word.find_first_of(" \t'\"\\") == std::string::npos ? word
                                                             : "'" + replaced(word, "'", R"('\'')") + "'";
}

/// A PNG is the one kind of picture that every viewer of notebooks shows, even in a notebook that it
/// distrusts.
Notebook::SavedOutput figure_output(session::LiveFigure figure, const book::Block& block,
                                    session::FigureRunner& runner, const std::stop_token& stop) {
  figure.show(runner.run(figure, stop));
  const views::View view(*figure.replay, figure.scene.view, views::light_theme());
  exports::PageSize size{700};
  views::Drawing drawing = site::draw_at_width(figure, view, size);
  drawing.shapes.insert(drawing.shapes.begin(),
                        views::Box{.rect = {0, 0, size.width, size.height}, .fill = view.theme.panel});
  const exports::Image image = exports::rasterize(drawing, size, 2);
  const std::string caption = plain_text(block.text);
  return {fmt::format(R"(<img src="data:image/png;base64,{}" width="{}" alt="{}">)",
                      exports::base64(exports::to_png(image.width, image.height, image.rgba)), size.width,
                      exports::escaped(caption)),
          caption};
}

class NotebookWriter {
 public:
  NotebookWriter(const Course& course, const site::SiteRequest& request, const std::string& bundle)
      : course_(course),
        request_(request),
        set_up_(set_up_cell(bundle)),
        glossary_(book::read_glossary(course)) {}

  const book::Article& glossary() const { return glossary_; }
  std::string index_notebook() const;
  std::string glossary_notebook() const;
  /// Several threads may call this at once.
  site::LessonPage lesson_notebook(const Lesson& lesson, const std::stop_token& stop) const;

 private:
  ArticleMarkdown writer_for(const Lesson* lesson) const;
  void add_exercise(Notebook& notebook, const Lesson& lesson) const;

  const Course& course_;
  const site::SiteRequest& request_;
  std::string set_up_;
  book::Article glossary_;
};

std::string notebook_link(const Lesson& lesson) {
  return fmt::format("[{}]({})", markdown_text(lesson.title),
                     site::percent_encoded(site::page_name(lesson, notebook_extension)));
}

ArticleMarkdown NotebookWriter::writer_for(const Lesson* lesson) const {
  return {glossary_, [this, lesson](const book::Link& link) {
            return site::address_of(link, lesson, request_.lessons, notebook_extension);
          }};
}

std::string NotebookWriter::index_notebook() const {
  std::string contents = fmt::format(
      "# {}\n\nEach lesson has a chapter to read and a program to finish. Your programs run on a simulator, "
      "so you "
      "need no GPU. The [glossary](glossary{}) explains the terms.\n",
      markdown_text(request_.title), notebook_extension);
  std::string_view part;
  for (const Lesson* lesson : request_.lessons) {
    if (std::exchange(part, lesson->part) != lesson->part)
      contents += fmt::format("\n## {}\n\n", markdown_text(part));
    contents += fmt::format("- Lesson {}: {}\n", lesson->number, notebook_link(*lesson));
  }
  Notebook notebook;
  notebook.add_markdown(contents);
  notebook.add_markdown(
      "## A program of your own\n\nThe first cell sets up the lab. After that, any cell that starts with "
      "`%%stridelab` is a CUDA program.");
  notebook.add_code(set_up_);
  notebook.add_code(read_text(installation::library_folder() / "templates/notebook/first_program.txt"));
  return notebook.text();
}

std::string NotebookWriter::glossary_notebook() const {
  Notebook notebook;
  notebook.add_markdown(fmt::format("# {}\n\n{}", markdown_text(glossary_.title),
                                    writer_for(nullptr).blocks(glossary_.blocks)));
  return notebook.text();
}

void NotebookWriter::add_exercise(Notebook& notebook, const Lesson& lesson) const {
  std::string steps =
      "## The exercise\n\nWrite your program below, and run its cell after each step. The output shows which "
      "steps pass and what the threads did, and it offers hints. Your work is kept in this notebook, so save "
      "it.";
  for (std::size_t step = 0; step < lesson.steps.size(); ++step) {
    steps += fmt::format("\n\n### Step {}: {}\n\n{}", step + 1, markdown_text(lesson.steps[step].title),
                         writer_for(&lesson).blocks(book::blocks_of_prose(lesson.steps[step].text)));
  }
  notebook.add_markdown(steps);
  const auto files = workspace_files(lesson);
  const std::vector<std::string>& names = lesson.assignment.hand_in;
  for (std::size_t file = 0; file < std::max<std::size_t>(names.size(), 1); ++file) {
    notebook.add_code(fmt::format("%%stridelab {}{}\n{}", magic_word(lesson.id),
                                  names.size() > 1 ? " --file " + magic_word(names[file]) : "",
                                  read_text(files[file].second)));
  }
  const auto next = std::ranges::find(request_.lessons, &lesson) + 1;
  if (next != request_.lessons.end()) notebook.add_markdown("Next: " + notebook_link(**next));
}

site::LessonPage NotebookWriter::lesson_notebook(const Lesson& lesson, const std::stop_token& stop) const {
  const book::Article chapter = book::read_chapter(course_, lesson);
  const std::vector<session::LiveFigure> figures = session::load_figures(lesson, chapter);
  const ArticleMarkdown writer = writer_for(&lesson);
  site::LessonPage made{.faults = chapter.problems};
  Notebook notebook;
  notebook.add_markdown(fmt::format(
      "# Lesson {}: {}\n\nRun the next cell first. It sets up Stridelab, which runs CUDA programs with or "
      "without a GPU.{}",
      lesson.number, markdown_text(chapter.title),
      figures.empty() ? "" : " Run a figure's cell to get its sliders, and to explore its picture."));
  notebook.add_code(set_up_);

  // A new cell starts at each heading, and after each figure.
  session::FigureRunner runner;
  auto start = chapter.blocks.begin();
  for (auto block = start; block != chapter.blocks.end(); ++block) {
    const bool is_figure = block->kind == book::Block::Kind::figure;
    if (is_figure || block->kind == book::Block::Kind::heading)
      notebook.add_markdown(writer.blocks({std::exchange(start, block), block}));
    if (!is_figure) continue;
    const session::LiveFigure& figure = figures.at(block->number - 1);
    if (figure.shows("Code") && !figure.code.empty())
      notebook.add_markdown(markdown_listing(figure.code, true));
    try {
      notebook.add_code(fmt::format("%stridelab {} --figure {}", magic_word(lesson.id), block->number),
                        figure_output(figure, *block, runner, stop));
      ++made.figures;
    } catch (const Error& error) {
      notebook.add_markdown("This figure could not be drawn.");
      made.faults.push_back(fmt::format("The figure \"{}\" is left out. {}", block->name, error.what()));
    }
  }
  notebook.add_markdown(writer.blocks({start, chapter.blocks.end()}));
  add_exercise(notebook, lesson);
  made.text = notebook.text();
  return made;
}

}  // namespace

site::SiteReport export_notebooks(const Course& course, const site::SiteRequest& request,
                                  const std::string& bundle, const std::stop_token& stop) {
  site::SiteFolder folder(request.folder, ".stridelab-notebooks");
  const NotebookWriter writer(course, request, bundle);
  return site::publish(
      request, folder,
      {.extension = notebook_extension,
       .common_files = {{"index.ipynb", writer.index_notebook()},
                        {"glossary.ipynb", writer.glossary_notebook()}},
       .common_faults = writer.glossary().problems,
       .make_page = [&](const Lesson& lesson) { return writer.lesson_notebook(lesson, stop); }},
      stop);
}

}  // namespace stridelab::notebooks
