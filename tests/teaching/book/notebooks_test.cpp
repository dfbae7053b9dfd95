// A course as Jupyter notebooks. tests/app/notebook runs such notebooks in Jupyter.
#include "authoring/notebooks/notebooks.hpp"

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>

#include "authoring/notebooks/article_markdown.hpp"
#include "book/chapter.hpp"
#include "book/markdown.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "teaching/book/small_book.hpp"

namespace {

using namespace stridelab;

/// Returns the source of each of a notebook's cells of one kind.
std::vector<std::string> cells_of(const nlohmann::json& notebook, const std::string& kind) {
  std::vector<std::string> sources;
  for (const auto& cell : notebook.at("cells")) {
    if (cell.at("cell_type") != kind) continue;
    std::string& source = sources.emplace_back();
    for (const auto& line : cell.at("source")) source += line.get<std::string>();
  }
  return sources;
}

}  // namespace

TEST_CASE("an author's text is still the same text once it is a notebook's Markdown") {
  const book::Article glossary;
  const notebooks::ArticleMarkdown writer{glossary};
  for (const std::string text : {"a[i] * b[j] * c_1 + d_2", "<img src=x onerror=alert(1)> &amp;",
                                 "![x](y) \\( ~~z~~ | `", "- 1", "12. b", "# c"}) {
    const book::Block paragraph{.text = {{text}}};
    const book::Article read = book::parse_markdown("# Title\n\n" + writer.blocks({&paragraph, 1}), "cell");
    REQUIRE(read.blocks.size() == 1);
    CHECK(read.blocks[0].kind == book::Block::Kind::paragraph);
    CHECK(plain_text(read.blocks[0].text) == text);
  }
  CHECK(notebooks::markdown_text("$5 or $6").find('$') == std::string::npos);
  CHECK(notebooks::markdown_listing("```\n", false) == "````text\n```\n````");
}

TEST_CASE_FIXTURE(SmallBook, "notebooks replace only their own unchanged files, and refuse a bad address") {
  const Course course(root());
  const site::SiteRequest request{{&course.lessons().back()}, root() / "out"};
  for (const char* address : {"stridelab.tar.gz", "https://example.edu/a\"b", "https://example.edu/a\nb"})
    CHECK_THROWS_WITH_AS(notebooks::export_notebooks(course, request, address),
                         doctest::Contains("is not the address of a bundle"), Error);
  CHECK_FALSE(fs::exists(request.folder));

  const fs::path notebook = request.folder / "05-strided-add.ipynb";
  notebooks::export_notebooks(course, request, "");
  notebooks::export_notebooks(course, request, "https://example.edu/lab.tar.gz");
  CHECK(contains(read_file(notebook), "https://example.edu/lab.tar.gz"));

  const std::string work = read_file(notebook) + " ";
  write_file_atomically(notebook, work);
  CHECK_THROWS_WITH_AS(notebooks::export_notebooks(course, request, ""),
                       doctest::Contains("will not write over it"), Error);
  CHECK(read_file(notebook) == work);
}

TEST_CASE_FIXTURE(SmallBook,
                  "a lesson's notebook has its chapter, figures, steps and starter, and no answer" *
                      doctest::test_suite("figures")) {
  const Course course(root());
  const Lesson& lesson = course.lessons().front();
  const site::SiteRequest request{{&lesson, &course.lessons().back()}, root() / "out"};
  const site::SiteReport report = notebooks::export_notebooks(course, request, "");
  CHECK(report.faults.empty());
  CHECK(report.figures == 2);

  const std::string file = read_file(request.folder / "04-bounds-guard.ipynb");
  const auto notebook = nlohmann::json::parse(file);
  const std::vector<std::string> code = cells_of(notebook, "code");
  REQUIRE(code.size() == 4);
  CHECK(code[0] == "%load_ext stridelab");
  CHECK(code[2] == "%stridelab bounds-guard --figure 2");
  CHECK(code[3] + '\n' == "%%stridelab bounds-guard\n" + read_text(lesson.starter));
  CHECK(contains(file, "<img src=\\\"data:image/png;base64,iVBOR"));
  CHECK(contains(file, "alt=\\\"Without its guard, the kernel goes past the end.\\\""));

  std::string prose;
  for (const std::string& cell : cells_of(notebook, "markdown")) prose += cell + "\n\n";
  for (const char* part :
       {"[the next chapter](<05-strided-add.ipynb>)", "[warp](<glossary.ipynb#warp> \"",
        "1. One thing\n   \n   - and a detail\n2. Another", "|:--|--:|:--|", "**Figure 1.** Each"})
    CHECK_MESSAGE(contains(prose, part), part);
  for (const Step& step : lesson.steps) {
    CHECK(contains(prose, step.title));
    CHECK_FALSE(contains(prose, step.hints.back()));
  }
  CHECK(is_file(request.folder / "04-bounds-guard/figures/count.cu"));

  fs::copy(lesson.solution, this->file("figures/spare.cu"));
  CHECK_THROWS_WITH_AS(notebooks::export_notebooks(course, request, ""),
                       doctest::Contains("holds the solution"), Error);
}
