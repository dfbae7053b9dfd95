// Runs small CUDA programs, and requires just the findings that are marked in them.
//
// `// expect: KIND` marks a finding's line, and `// says: WORDS` gives words that its message must have.
// `// gives no hint` marks a case whose evidence does not settle the cause.
// `// runs ahead` marks a case most of whose blocks must be run ahead of their turn, given several threads.
// `// requests: N` gives the number of loads and stores that its launch asks of global and shared memory.
// Most cases fetch no result, so unused data is ignored unless it is expected or `// fetches its results`
// stands at the top of the file.
// The cases of a file are compiled together, each in a namespace with a `run`, since nvcc is slow to start.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "counting_simulator.hpp"
#include "program_from.hpp"
#include "runtime/run.hpp"
#include "storage/recording_file.hpp"
#include "storage/schema.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "text/terminal_report.hpp"

namespace stridelab {
namespace {

using Marks = std::set<std::pair<std::string, std::uint32_t>>;

struct Case {
  std::string name;
  Marks findings;
  std::vector<std::string> sayings;
  std::uint32_t first_line = 0;
  std::uint32_t last_line = 0;
  std::string requests;
  bool runs_ahead = false;
  bool fetches_results = false;
  bool gives_no_hint = false;
};

std::string after(std::string_view line, std::string_view mark) {
  const std::size_t at = line.find(mark);
  return at == std::string_view::npos ? "" : std::string(line.substr(at + mark.size()));
}

std::vector<Case> cases_in(const std::string& source) {
  std::vector<Case> cases;
  std::uint32_t number = 0;
  const bool fetches_results = contains(source, "\n// fetches its results\n");
  for (const std::string_view line : split(source, '\n')) {
    ++number;
    if (line.starts_with("namespace "))
      cases.push_back({.name = after(line.substr(0, line.size() - 2), " "),
                       .first_line = number,
                       .fetches_results = fetches_results});
    if (!cases.empty()) cases.back().last_line = number;
    if (const std::string kind = after(line, "// expect: "); !kind.empty())
      cases.back().findings.emplace(kind, number);
    if (const std::string words = after(line, "// says: "); !words.empty())
      cases.back().sayings.push_back(words);
    if (line.starts_with("// requests: ")) cases.back().requests = after(line, ": ");
    if (line == "// runs ahead") cases.back().runs_ahead = true;
    if (line == "// gives no hint") cases.back().gives_no_hint = true;
  }
  return cases;
}

RunOptions options_for(const Case& wanted) {
  return {.arguments = {wanted.name}, .limits = {.instructions = 20'000'000}};
}

void check_findings(const Recording& recording, const Case& wanted) {
  const bool minds_unused_data = wanted.fetches_results || std::ranges::count(wanted.findings, "unused-data",
                                                                              &Marks::value_type::first) > 0;
  Marks found;
  std::string said;
  for (const Finding& finding : recording.findings) {
    if (finding.kind == FindingKind::unused_data && !minds_unused_data) continue;
    found.emplace(to_string(finding.kind), finding.line.line);
    said += fmt::format("{}: {}. {}", to_string(finding.severity), finding.title, finding.message());
    if (wanted.gives_no_hint) CHECK_MESSAGE(finding.hint.empty(), wanted.name, ": ", finding.hint);
  }
  INFO(wanted.name, "\n", terminal_report(recording, {}));
  CHECK(found == wanted.findings);
  CHECK((!wanted.findings.empty() || (recording.exit_code == 0 && !recording.launches.empty())));
  for (const std::string& words : wanted.sayings) CHECK_MESSAGE(contains(said, words), words);
  if (wanted.requests.empty()) return;
  const Counters& counted = recording.launches.at(0).counters;
  CHECK(std::to_string(counted.global_load_requests + counted.global_store_requests +
                       counted.shared_load_requests + counted.shared_store_requests) == wanted.requests);
}

void check_case(const Program& program, const Case& wanted) {
  check_findings(run_program(program, options_for(wanted)), wanted);
}

/// All of a run: its findings, counters, trace and output, and what its buffers held.
std::string as_saved(Recording recording) {
  // The host's addresses differ from run to run.
  for (Buffer& buffer : recording.buffers) {
    if (buffer.space == Space::host) buffer.address = 0;
  }
  const TemporaryFolder folder;
  save_recording(recording, folder.path() / "run");
  return read_file(folder.path() / "run");
}

Recording run_with(const Program& program, RunOptions options, testing::FastPaths paths,
                   testing::SeenInTurn& seen) {
  // The fast paths are taken only once the trace is full.
  options.detail.accesses = options.detail.assignments = 4096;
  // The host's variables hold addresses, which differ from run to run.
  options.detail.host_values = 0;
  options.make_device = testing::counting_simulator(paths, seen);
  return run_program(program, options);
}

void check_on_several_threads(const Program& program, const Case& wanted) {
  INFO(wanted.name);
  testing::SeenInTurn plain;
  const Recording alone = run_with(program, options_for(wanted), {}, plain);
  check_findings(alone, wanted);
  const std::string expected = as_saved(alone);
  for (const unsigned threads : {2, 5}) {
    CAPTURE(threads);
    testing::SeenInTurn seen;
    CHECK((as_saved(run_with(program, options_for(wanted), {threads, true}, seen)) == expected));
    if (wanted.runs_ahead) CHECK(seen.blocks < plain.blocks / 2);
  }
}

const fs::path cases_folder = STRIDELAB_SOURCE_DIR "/tests/engine/analysis/cases";

/// The compiler's findings would otherwise come with every case of the file. Its notes are kept only where
/// they are expected, since one note covers the whole file.
Program narrowed_to(const Case& wanted, Program program) {
  std::erase_if(program.findings, [&](const Finding& finding) {
    const std::uint32_t line = finding.line.line;
    if (finding.severity == Severity::note)
      return !wanted.findings.contains({std::string(to_string(finding.kind)), line});
    return line < wanted.first_line || line > wanted.last_line;
  });
  return program;
}

/// Gives the kinds that the cases expect.
std::set<std::string> check_cases(const std::string& name, std::string source,
                                  void (*check)(const Program&, const Case&) = check_case) {
  const std::vector<Case> cases = cases_in(source);
  REQUIRE(!cases.empty());
  source += "#include <cstring>\nint main(int, char** arguments) {\n";
  for (const Case& each : cases) {
    source += fmt::format("  if (strcmp(arguments[1], \"{0}\") == 0) {0}::run();\n", each.name);
  }
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / name, source + "}\n");
  const Program program = program_from({.files = {folder.path() / name}, .include_folders = {cases_folder}});
  std::set<std::string> kinds;
  for (const Case& each : cases) {
    check(narrowed_to(each, program), each);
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
  for (const char* name :
       {"memory_mistakes.cu", "host_mistakes.cu", "ordering_mistakes.cu", "correct_idioms.cu"}) {
    check_cases(name, read_file(cases_folder / name));
  }
}

TEST_CASE("each exemption from the race check covers its idiom, and not the mistakes that look like it") {
  check_cases("race_exemptions.cu", read_file(cases_folder / "race_exemptions.cu"));
}

TEST_CASE("a value that means nothing is reported where it is used, and only there") {
  check_cases("undefined_values.cu", read_file(cases_folder / "undefined_values.cu"));
}

TEST_CASE("a hint names the cause that the evidence settles, and otherwise there is none") {
  check_cases("causes.cu", read_file(cases_folder / "causes.cu"));
}

TEST_CASE("a library's operands get the checks that a kernel's accesses would") {
  check_cases("library_mistakes.cu", read_file(cases_folder / "library_mistakes.cu"));
}

TEST_CASE("vectors count as one access, and misused fragments, barriers and pipelines are explained") {
  check_cases("modern_kernels.cu", read_file(cases_folder / "modern_kernels.cu"));
}

TEST_CASE("a run is the same on any number of threads, whether its program is right or wrong") {
  check_cases("many_blocks.cu", read_file(cases_folder / "many_blocks.cu"), check_on_several_threads);
}

TEST_CASE("random kernels give the same run on every fast path as on the plain one") {
  const Program program = program_from({.files = {cases_folder / "random_accesses.cu"}});
  const char* const asked = std::getenv("STRIDELAB_FUZZ_ROUNDS");
  const int rounds = asked != nullptr ? std::stoi(asked) : 48;
  testing::SeenInTurn plain;
  testing::SeenInTurn in_form;
  testing::SeenInTurn in_parallel;
  std::set<FindingKind> kinds;
  for (int round = 0; round < rounds; ++round) {
    CAPTURE(round);
    const RunOptions options{.seed = round % 8 == 7 ? 1U : 0U, .arguments = {std::to_string(round)}};
    const Recording expected = run_with(program, options, {}, plain);
    for (const Finding& finding : expected.findings) kinds.insert(finding.kind);
    const std::string saved = as_saved(expected);
    CHECK((as_saved(run_with(program, options, {.forms = true}, in_form)) == saved));
    CHECK((as_saved(run_with(program, options, {.threads = 3, .forms = true}, in_parallel)) == saved));
  }
  // The comparison means something only if the fast paths were taken, and there were mistakes to find.
  CHECK(plain.accesses_in_form == 0);
  CHECK(in_form.accesses_in_form > in_form.accesses / 2);
  CHECK(in_parallel.blocks < plain.blocks * 3 / 4);
  for (const char* kind : {"race", "out-of-bounds", "uninitialized-read"}) {
    CHECK_MESSAGE(std::ranges::any_of(kinds, [&](FindingKind each) { return to_string(each) == kind; }),
                  kind);
  }
}

TEST_CASE("data that goes nowhere is reported, and what correct programs leave unread is not") {
  check_cases("unused_data.cu", read_file(cases_folder / "unused_data.cu"));
}

TEST_CASE("the manual has an example of every kind, which gives just that finding") {
  const std::set<std::string> kinds =
      check_cases("examples.cu", cases_from_page(read_file(STRIDELAB_SOURCE_DIR "/docs/findings.md")));
  for (const FindingKind kind : storage::enumerators<FindingKind>) {
    const std::string name(to_string(kind));
    CHECK_MESSAGE(kinds.contains(name), name);
  }
}

}  // namespace
}  // namespace stridelab
