// Runs the reference programs. The .out files and the counters were recorded on an H200 under CUDA 13.0,
// and the .cuda12.out files under 12.9.

#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "program_from.hpp"
#include "runtime/run.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

using namespace stridelab;

namespace {

const fs::path corpus = STRIDELAB_SOURCE_DIR "/tests/corpus";

std::vector<fs::path> programs_in(const char* folder) {
  std::vector<fs::path> programs;
  for (const fs::path& path : fs::directory_iterator(corpus / folder)) {
    if (path.extension() == ".cu") programs.push_back(path);
  }
  REQUIRE_FALSE(programs.empty());
  std::ranges::sort(programs);
  return programs;
}

Recording run(const fs::path& file, bool optimized) {
  return run_program(program_from({.files = {file}, .optimized = optimized}), {});
}

std::vector<Finding> complaints(const Recording& recording) {
  std::vector<Finding> found = recording.findings;
  std::erase_if(found, [](const Finding& finding) { return finding.severity == Severity::note; });
  return found;
}

void check_clean(const Recording& recording) {
  for (const Finding& finding : complaints(recording)) FAIL_CHECK(finding.message());
  CHECK(recording.exit_code == 0);
}

std::string recorded_output(const fs::path& program) {
  const fs::path older = fs::path(program).replace_extension(".cuda12.out");
  return read_file(CUDART_VERSION < 13000 && fs::exists(older) ? older
                                                               : fs::path(program).replace_extension(".out"));
}

void check_conformance(bool optimized) {
  for (const fs::path& file : programs_in("conformance")) {
    INFO(file.filename().string());
    const Recording recording = run(file, optimized);
    CHECK(recording.output == recorded_output(file));
    // These fail on purpose, to print the errors.
    if (!file.stem().string().ends_with("-errors")) check_clean(recording);
  }
}

void check_counters(bool optimized) {
  const Recording recording = run(corpus / "counters/patterns.cu", optimized);
  check_clean(recording);
  const std::string table = read_file(corpus / "counters/patterns.tsv");
  const std::vector<std::string_view> rows = split(trimmed(table), '\n');
  const std::vector<std::string_view> names = split(rows.front(), '\t');
  REQUIRE(recording.launches.size() == rows.size() - 1);
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const std::vector<std::string_view> cells = split(rows[row], '\t');
    const Launch& launch = recording.launches[row - 1];
    REQUIRE(launch.kernel == std::string(cells.front()));
    for (std::size_t column = 1; column < names.size(); ++column) {
      INFO(launch.kernel, " ", std::string(names[column]));
      const CounterField& field = *std::ranges::find(counter_fields, names[column], &CounterField::name);
      CHECK(std::to_string(launch.counters.*field.value) == std::string(cells[column]));
    }
  }
}

struct Expectation {
  std::optional<FindingKind> kind;
  std::set<std::uint32_t> lines;
};

Expectation marked_in(const SourceFile& source) {
  constexpr std::string_view mark = "// expect: ";
  Expectation expectation;
  std::uint32_t number = 0;
  for (const std::string_view line : split(source.text, '\n')) {
    ++number;
    if (!contains(line, mark)) continue;
    expectation.kind = finding_kind_named(line.substr(line.find(mark) + mark.size()));
    expectation.lines.insert(number);
  }
  return expectation;
}

void check_mistake(const Recording& recording) {
  const Expectation expected = marked_in(recording.sources.front());
  const std::vector<Finding> found = complaints(recording);
  REQUIRE(expected.kind);
  CHECK(found.size() == 1);
  if (found.empty()) return;
  INFO(found.front().message());
  CHECK(found.front().kind == *expected.kind);
  CHECK(expected.lines.contains(found.front().line.line));
}

}  // namespace

TEST_SUITE("as-written") {
  TEST_CASE("correct programs print what a GPU prints") { check_conformance(false); }
  TEST_CASE("counters equal Nsight Compute's") { check_counters(false); }
}

TEST_SUITE("optimized") {
  TEST_CASE("optimised programs print what a GPU prints") { check_conformance(true); }
  TEST_CASE("optimised programs' counters equal Nsight Compute's") { check_counters(true); }
}

TEST_SUITE("mistakes") {
  TEST_CASE("each mistake gives one finding, at its line, and its corrected twin none") {
    for (const fs::path& file : programs_in("mistakes")) {
      INFO(file.filename().string());
      const Recording recording = run(file, false);
      if (file.stem().extension() == ".fixed") {
        check_clean(recording);
        CHECK(recording.output.ends_with("ok\n"));
      } else {
        check_mistake(recording);
      }
    }
  }
}
