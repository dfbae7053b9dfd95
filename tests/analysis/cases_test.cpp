// Runs small CUDA programs, and requires just the findings that are marked in them.
//
// `// expect: KIND` marks a finding's line, and `// says: WORDS` gives words that its message must have.
// The cases of a file are compiled together, each in a namespace with a `run`, since nvcc is slow to start.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "compile/compiler.hpp"
#include "report/terminal_report.hpp"
#include "runtime/run.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace stridelab {
namespace {

using Marks = std::set<std::pair<std::string, std::uint32_t>>;

struct Case {
  std::string name;
  Marks findings;
  std::vector<std::string> sayings;
};

std::string after(std::string_view line, std::string_view mark) {
  const std::size_t at = line.find(mark);
  return at == std::string_view::npos ? "" : std::string(line.substr(at + mark.size()));
}

std::vector<Case> cases_in(const std::string& source) {
  std::vector<Case> cases;
  std::uint32_t number = 0;
  for (const std::string_view line : split(source, '\n')) {
    ++number;
    if (line.starts_with("namespace "))
      cases.push_back({.name = after(line.substr(0, line.size() - 2), " ")});
    if (const std::string kind = after(line, "// expect: "); !kind.empty())
      cases.back().findings.emplace(kind, number);
    if (const std::string words = after(line, "// says: "); !words.empty())
      cases.back().sayings.push_back(words);
  }
  return cases;
}

void check_case(const Program& program, const Case& wanted) {
  RunOptions options{.arguments = {wanted.name}};
  options.limits.instructions = 20'000'000;
  Recording recording = run_program(program, options);
  // The compiler's findings come with every case of the file.
  std::erase_if(recording.findings, [&](const Finding& finding) {
    return finding.kind == FindingKind::outdated && wanted.name != "outdated";
  });
  Marks found;
  std::string said;
  for (const Finding& finding : recording.findings) {
    found.emplace(to_string(finding.kind), finding.line.line);
    said += finding.title + ". " + finding.message();
  }
  INFO(wanted.name, "\n", terminal_report(recording, {}));
  CHECK(found == wanted.findings);
  CHECK((!wanted.findings.empty() || (recording.exit_code == 0 && !recording.launches.empty())));
  for (const std::string& words : wanted.sayings) CHECK_MESSAGE(contains(said, words), words);
}

const fs::path cases_folder = STRIDELAB_SOURCE_DIR "/tests/analysis/cases";

/// Gives the kinds that the cases expect.
std::set<std::string> check_cases(const std::string& name, std::string source) {
  const std::vector<Case> cases = cases_in(source);
  REQUIRE(!cases.empty());
  source += "#include <cstring>\nint main(int, char** arguments) {\n";
  for (const Case& each : cases) {
    source += fmt::format("  if (strcmp(arguments[1], \"{0}\") == 0) {0}::run();\n", each.name);
  }
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / name, source + "}\n");
  const Compilation compilation =
      compile({.files = {folder.path() / name}, .include_folders = {cases_folder}});
  REQUIRE_MESSAGE(compilation.program, compilation.log);
  std::set<std::string> kinds;
  for (const Case& each : cases) {
    check_case(*compilation.program, each);
    for (const auto& [kind, line] : each.findings) kinds.insert(kind);
  }
  return kinds;
}

/// The examples of a page, each in a namespace that is named after its heading.
std::string cases_from_page(const std::string& page) {
  std::string source = "#include <cassert>\n#include <cstdio>\n";
  std::string name;
  bool in_example = false;
  for (const std::string_view line : split(page, '\n')) {
    if (line.starts_with("### ")) {
      name = line.substr(4);
      std::ranges::replace(name, '-', '_');
    } else if (line == "```cuda") {
      in_example = true;
      source += fmt::format("namespace {} {{\n", name);
    } else if (in_example && line == "```") {
      in_example = false;
      source += "}\n";
    } else if (in_example && !line.starts_with("#include")) {
      source += fmt::format("{}\n", line == "int main() {" ? "void run() {" : line);
    }
  }
  return source;
}

TEST_CASE("classic mistakes get their findings, and correct idioms get none") {
  for (const char* name : {"memory_mistakes.cu", "ordering_mistakes.cu", "correct_idioms.cu"}) {
    check_cases(name, read_file(cases_folder / name));
  }
}

TEST_CASE("the manual has an example of every kind, which gives just that finding") {
  const std::set<std::string> kinds =
      check_cases("examples.cu", cases_from_page(read_file(STRIDELAB_SOURCE_DIR "/docs/findings.md")));
  for (int kind = 0; kind <= static_cast<int>(FindingKind::simulated_time); ++kind) {
    const std::string name(to_string(static_cast<FindingKind>(kind)));
    CHECK_MESSAGE(kinds.contains(name), name);
  }
}

}  // namespace
}  // namespace stridelab
