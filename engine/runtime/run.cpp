#include "runtime/run.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "runtime/allocations.hpp"
#include "runtime/copy_findings.hpp"
#include "runtime/host_faults.hpp"
#include "runtime/server.hpp"
#include "runtime/sync_findings.hpp"

namespace stridelab {
namespace {

using namespace runtime;

constexpr int signal_exit_base = 128;

/// Whether the program died of writing to a stream of the lab's that has lost its reader, as in
/// `run x.cu | head -1`. SIGPIPE from a pipe of the program's own is a crash.
bool lost_its_reader(const Runtime& runtime) {
  if (runtime.options.capture_output || runtime.recording.exit_code != signal_exit_base + SIGPIPE)
    return false;
  // With no events asked for, poll counts only the streams that have an error or have hung up.
  std::array<pollfd, 2> streams = {{{.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}}};
  return ::poll(streams.data(), streams.size(), 0) > 0;
}

/// What can be judged only once the program has ended.
void judge_ending(Runtime& runtime) {
  Recording& recording = runtime.recording;
  if (recording.ending == Ending::crashed && lost_its_reader(runtime)) recording.ending = Ending::cancelled;
  // Under a wrapper, the signal may reach the lab only as the wrapper's exit code.
  if (runtime.errors.crash_explained) recording.ending = Ending::crashed;
  if (recording.ending == Ending::crashed && !runtime.errors.crash_explained) {
    runtime.report(killed_by(recording.exit_code - signal_exit_base));
  }
  runtime.short_downloads.finish();
  runtime.clock.notes.finish();
  for (Finding& finding : short_uploads_after_fills(recording)) runtime.report(std::move(finding));
  for (Finding& finding : copies_between_types(recording)) runtime.report(std::move(finding));
  for (const SuspectFill& fill : runtime.suspect_fills) {
    if (std::optional<Finding> finding = judge_fill(recording, fill)) runtime.report(std::move(*finding));
  }
  for (const auto& [events, call] : runtime.polling.early_timings)
    runtime.report(timed_too_early(recording, call));
  if (recording.ending != Ending::exited) return;
  if (std::optional<Finding> finding = query_taken_for_failure(recording);
      finding && recording.exit_code != 0)
    runtime.report(std::move(*finding));
  const std::vector<DeviceText::Piece>& unprinted = runtime.device_text.pieces;
  const auto lost = std::ranges::find_if(unprinted, [](const auto& piece) { return !piece.output.empty(); });
  if (lost != unprinted.end()) runtime.report(ended_before_printing(recording, lost->call));
  if (recording.exit_code == 0 && !runtime.errors.ever_stuck) report_leaks(runtime);
}

Recording run_executable(const Program& program, const RunOptions& options, const std::stop_token& stop) {
  Runtime runtime(program, options, stop);
  for (const Finding& finding : program.findings) runtime.analyses.report(finding);
  RunEnded::Cause cause = Server(runtime).serve_to_the_end();
  // Ctrl+C reaches the program too, and may end it first.
  if (stop.stop_requested()) cause = RunEnded::Cause::cancelled;
  runtime.process.finish(cause, runtime.recording);
  judge_ending(runtime);
  runtime.analyses.finish();
  return std::move(runtime.recording);
}

}  // namespace

Recording run_program(const Program& program, const RunOptions& options, const std::stop_token& stop) {
  if (program.executable.empty()) {
    return {.sources = program.sources, .findings = program.findings, .ending = Ending::stopped};
  }
  try {
    return run_executable(program, options, stop);
  } catch (const Error&) {
    // Cancelling breaks off whatever was being waited for, such as a GPU that is being opened.
    if (!stop.stop_requested()) throw;
    return {.sources = program.sources, .ending = Ending::cancelled};
  }
}

}  // namespace stridelab
