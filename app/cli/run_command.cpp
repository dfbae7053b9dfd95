#include "cli/run_command.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <utility>

#include "cli/device_arguments.hpp"
#include "cli/program_arguments.hpp"
#include "cli/terminal.hpp"
#include "gpu/study/cross_check.hpp"
#include "storage/recording_file.hpp"
#include "support/environment.hpp"
#include "support/output_file.hpp"
#include "support/shell_words.hpp"
#include "support/unique_fd.hpp"
#include "text/access_csv.hpp"
#include "text/hardware_report.hpp"
#include "text/json_report.hpp"
#include "text/prose.hpp"
#include "text/run_summary.hpp"
#include "text/terminal_report.hpp"

namespace stridelab::cli {
namespace {

using namespace std::chrono_literals;

struct RunArguments {
  std::vector<std::string> files;
  ProgramArguments program;
  DeviceArguments device;
  bool counters = false;
  bool speed = false;
  std::string json;
  std::string accesses;
  std::string save;
  std::optional<std::string> started_as;  ///< The program's argv[0], if it was started by itself.
};

/// Prints a long run's forecast. On a terminal it also shows a long launch's progress, on one line that it
/// rewrites in place.
class ProgressLine {
 public:
  ~ProgressLine() { clear(); }

  void show(const Progress& progress) {
    const auto now = std::chrono::steady_clock::now();
    if (progress.is_news || progress.blocks_done >= progress.blocks) clear();
    if (progress.is_news)
      std::fputs(wrapped(fmt::format("stridelab: {}", progress.forecast), 0, columns(stderr)).c_str(),
                 stderr);
    if (!is_on_terminal_ || now < next_ || progress.blocks_done >= progress.blocks) return;
    next_ = now + 200ms;
    shown_ = true;
    // The cursor goes back to the start, so that the program's next line overwrites this one.
    fmt::print(stderr, "\033[K{}: {}% of its blocks have run. Ctrl+C stops it.\r",
               progress.kernel.substr(0, 30), 100 * progress.blocks_done / progress.blocks);
  }

 private:
  void clear() {
    if (std::exchange(shown_, false)) std::fputs("\033[K", stderr);
  }

  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + 1s;
  bool is_on_terminal_ = is_terminal(stderr);
  bool shown_ = false;
};

/// While this exists, whatever is written to standard output goes to standard error.
class DivertedOutput {
 public:
  DivertedOutput() : original_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)) {
    std::fflush(stdout);
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  DivertedOutput(const DivertedOutput&) = delete;
  DivertedOutput& operator=(const DivertedOutput&) = delete;
  ~DivertedOutput() {
    std::fflush(stdout);
    ::dup2(original_.get(), STDOUT_FILENO);
  }

 private:
  UniqueFd original_;
};

DetailBudget detail_for(const RunArguments& arguments) {
  if (!arguments.save.empty()) return {};
  // Without --accesses, the trace is used only for the report's thread map, which needs just its start.
  const std::uint64_t accesses = arguments.accesses.empty() ? std::uint64_t{1} << 20 : std::uint64_t{2} << 30;
  return {
      .accesses = accesses, .values = 0, .assignments = 0, .snapshots = 0, .history = 0, .host_values = 0};
}

void write_accesses(const Recording& recording, const std::string& path) {
  write_output({path, access_csv_kind}, [&](std::FILE* file) { write_access_csv(recording, file); });
  const auto is_whole = [](const Launch& launch) { return launch.trace.has_all_accesses; };
  if (!std::ranges::all_of(recording.launches, is_whole)) {
    std::fprintf(stderr, "%s lacks the later accesses: there were more than the lab keeps.\n", path.c_str());
  }
}

ExitStatus status_of(const Recording& recording) {
  if (recording.has(FindingKind::unsupported)) return ExitStatus::unsupported;
  const bool ended_well =
      (recording.ending == Ending::exited && recording.exit_code == 0) || ended_at_closed_pipe(recording);
  return recording.has(Severity::error) || !ended_well ? ExitStatus::failed : ExitStatus::ok;
}

/// A script that starts a program expects the program's own status, unless the lab had to end the run.
ExitStatus own_status_of(const Recording& recording) {
  constexpr int interrupted = 128 + SIGINT;
  if (recording.ending == Ending::stopped) return status_of(recording);
  const bool was_interrupted = recording.ending == Ending::cancelled && !ended_at_closed_pipe(recording);
  return static_cast<ExitStatus>(was_interrupted ? interrupted : recording.exit_code);
}

void print_report(const RunArguments& arguments, const Recording& recording) {
  // A project's nvcc may also build tools that never use the device, such as a maker of data sets.
  if (arguments.started_as && recording.launches.empty() && recording.library_calls.empty() &&
      recording.findings.empty())
    return;
  const TerminalStyle style{wants_color(stderr), columns(stderr), arguments.counters, arguments.speed};
  std::fputs(terminal_report(recording, style).c_str(), stderr);
  std::fputs(hardware_report(recording).c_str(), stderr);
}

Recording run_with_progress(const Program& program, RunOptions options, const std::stop_token& stop) {
  ProgressLine line;
  options.progress = [&](const Progress& progress) { line.show(progress); };
  return run_program(program, options, stop);
}

bool simulator_agrees(const Program& program, RunOptions options, const Recording& real,
                      const std::stop_token& stop) {
  options.make_device = {};
  const Recording simulated = run_with_progress(program, options, stop);
  if (stop.stop_requested()) return false;
  const CrossCheck check = cross_check(simulated, real);
  std::fputs(to_string(check).c_str(), stderr);
  return check.agrees();
}

ExitStatus run(RunArguments& arguments, const std::vector<std::string>& passed_on) {
  arguments.device.check_allows_card(arguments.program.chooses_card());
  if (arguments.device.name() != "sim") arguments.program.use_real_gpu(arguments.device.capability());
  RunOptions options = arguments.program.run_options();
  options.make_device = arguments.device.maker();
  options.arguments = passed_on;
  options.capture_output = false;
  options.detail = detail_for(arguments);

  // The files that were asked for are written even if the report's reader has gone, as in `2>&1 | head`.
  std::signal(SIGPIPE, SIG_IGN);
  const Interruption interruption;
  std::optional<Program> program = arguments.program.compile_files(arguments.files, interruption.token());
  if (!program) return ExitStatus::bad_usage;
  if (arguments.started_as) program->name = *arguments.started_as;
  check_outputs({{arguments.json, json_report_kind},
                 {arguments.accesses, access_csv_kind},
                 {arguments.save, recording_kind}},
                inputs_of(*program, options));

  const bool compares = arguments.device.name() == "both";
  if (compares) {
    options.capture_output = true;
    options.detail = cross_check_detail;
  }
  // What the program prints would spoil `--json - | jq`.
  std::optional<DivertedOutput> diverted;
  if (arguments.json == "-" || arguments.accesses == "-" || arguments.save == "-") diverted.emplace();
  const Recording recording = run_with_progress(*program, options, interruption.token());
  if (compares) {
    std::fwrite(recording.output.data(), 1, recording.output.size(), stdout);
    std::fflush(stdout);
  }
  diverted.reset();
  print_report(arguments, recording);
  if (!arguments.json.empty()) write_output({arguments.json, json_report_kind}, json_report(recording));
  if (!arguments.accesses.empty()) write_accesses(recording, arguments.accesses);
  if (!arguments.save.empty()) save_recording(recording, arguments.save);
  check_names_were_used(options, recording);
  const ExitStatus status = arguments.started_as ? own_status_of(recording) : status_of(recording);
  const bool differs = compares && !simulator_agrees(*program, options, recording, interruption.token());
  return differs && status == ExitStatus::ok ? ExitStatus::failed : status;
}

Subcommand declare_run(Parser& parser, const std::shared_ptr<RunArguments>& chosen) {
  Arguments arguments = parser.subcommand("run", "Run a CUDA program, and report what went wrong in it");
  arguments.list("FILE", "FILE.cu", chosen->files,
                 "The program's source files, or an executable that `exec` has built",
                 Arguments::Need::required);
  chosen->program.declare(arguments);
  chosen->device.declare(arguments, {"sim", "gpu", "both"});
  arguments.flag("--counters", chosen->counters, "Show each kernel's counters, line by line");
  arguments.flag("--speed", chosen->speed, "Show what limits each kernel, its occupancy, and a timeline");
  arguments.text("--json", "OUT", chosen->json,
                 "Write the findings and counters as JSON; - is standard output");
  arguments.text("--accesses", "OUT.csv", chosen->accesses, "Write every thread's accesses as CSV");
  arguments.text("--save", "OUT", chosen->save, "Save the recording, for the window or for export");
  arguments.footer(program_arguments_help);
  return {arguments, [chosen, &parser] { return run(*chosen, parser.passed_on()); }};
}

}  // namespace

Subcommand add_run_command(Parser& parser) { return declare_run(parser, std::make_shared<RunArguments>()); }

int run_started_program(const std::string& executable, const std::vector<std::string>& argv) {
  const auto chosen = std::make_shared<RunArguments>();
  chosen->started_as = argv.front();
  chosen->program.lift_host_limit();
  Parser parser("STRIDELAB_OPTIONS holds options of `stridelab run`.", "");
  const Subcommand command = declare_run(parser, chosen);
  std::vector<std::string> words = shell_words(environment_variable("STRIDELAB_OPTIONS"));
  words.insert(words.begin(), {"run", std::filesystem::proximate(executable).string().insert(0, "./")});
  words.emplace_back("--");
  words.insert(words.end(), argv.begin() + 1, argv.end());
  if (const auto status = parser.parse(std::move(words), "run")) {
    std::fputs("Those options are from STRIDELAB_OPTIONS.\n", stderr);
    return *status;
  }
  return static_cast<int>(command.execute());
}

}  // namespace stridelab::cli
