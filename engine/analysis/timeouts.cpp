#include "analysis/timeouts.hpp"

#include <fmt/format.h>

#include "analysis/phrases.hpp"
#include "support/words.hpp"

namespace stridelab::analysis {
namespace {

constexpr std::string_view hangs_at_next_wait =
    "On a GPU the program would hang at its next wait for the device.";
constexpr std::string_view hangs_without_time_limit =
    "Unless the wait has a time limit, the program would hang on a GPU.";

Finding describe_barrier_wait(const LaunchScope& scope, const Fault& fault, const fault::Timeout& timeout) {
  const fault::BarrierWait& barrier = *timeout.barrier;
  Finding finding = scope.start_finding(FindingKind::timeout, barrier.line);
  finding.thread = fault.thread;
  finding.title = fmt::format("The barrier at {} never lets its threads through", scope.name(finding.line));
  finding.why = timeout.certain ? hangs_at_next_wait : hangs_without_time_limit;
  const std::uint64_t threads = scope.launch().block.count();
  std::string state = fmt::format("It expects {} in each phase, and still lacks {}.",
                                  counted(barrier.expected_arrivals, "arrival"), barrier.missing_arrivals);
  if (!barrier.is_initialized) {
    state = "It was never told how many arrivals to expect.";
    finding.hint = "Let one thread call init(&barrier, count), and put __syncthreads() before its first use.";
  } else if (barrier.missing_arrivals == 0) {
    state = "Every thread has arrived, but it still expects bytes from an asynchronous copy.";
    finding.hint = "The bytes that it is told to expect must be just those that the copies bring.";
  } else if (barrier.expected_arrivals > threads) {
    finding.hint = fmt::format(
        "The block has only {}. The barrier's count must be the number of threads that arrive at it.",
        counted(threads, "thread"));
  } else {
    finding.hint =
        "Every thread that the barrier counts must arrive once in each phase. Look for a return or an if "
        "that skips the arrival. In a pipeline, every stage that is waited for must have been committed, and "
        "a stage must be released before it is used again.";
    if (barrier.expected_arrivals < threads)
      finding.hint +=
          fmt::format(" Check the count too, since the block has {}.", counted(threads, "thread"));
  }
  finding.what = fmt::format(
      "{} waits there. {} All other threads are waiting too or have left, so the lab "
      "stopped {}.",
      capitalized(scope.name(fault.thread)), state, spelling(scope.launch()));
  return finding;
}

}  // namespace

Finding describe_timeout(const LaunchScope& scope, const Fault& fault, const fault::Timeout& timeout) {
  if (timeout.barrier) return describe_barrier_wait(scope, fault, timeout);
  const bool in_loop = !timeout.loop.empty();
  Finding finding = scope.start_finding(FindingKind::timeout, in_loop ? timeout.loop.front() : fault.line);
  finding.thread = fault.thread;
  for (const SourceLine line : timeout.loop) relate(finding, line);
  const std::string subject = in_loop ? "The loop at " + scope.name(finding.line) : scope.launch().kernel;
  const std::string thread = capitalized(scope.name(fault.thread));
  const std::string launch = spelling(scope.launch());
  if (timeout.is_stalled) {
    finding.title =
        fmt::format("{} waits for something that no thread does", capitalized(scope.name(finding.line)));
    finding.what = fmt::format(
        "{} waits there for memory to change. All other threads are waiting too or have left, so the lab "
        "stopped {}.",
        thread, launch);
    finding.why = hangs_without_time_limit;
    finding.hint =
        "If it is a barrier or a latch, its count must be the number of threads that arrive. Look also for a "
        "return or an if that skips an arrival or a signal.";
  } else if (timeout.certain) {
    finding.title = subject + " never ends";
    finding.what = fmt::format("{} can make no more progress, so the lab stopped {}.", thread, launch);
    finding.why = hangs_at_next_wait;
    if (in_loop) {
      finding.hint =
          "This thread's loop condition can never become false. Look for a step of 0, an unsigned counter "
          "tested with >= 0, or a wait for something that no running thread will do.";
    }
  } else {
    finding.title = subject + " did not end in time";
    finding.what = fmt::format("{} was still running after {}, so the lab stopped {}.", thread,
                               counted(timeout.instructions, "warp instruction"), launch);
    finding.why =
        "If it is endless, the program would hang on a GPU. If it is only long, try a smaller size.";
    // A real GPU that is stopped by the clock has no count, and no thread to blame.
    if (timeout.instructions == 0) {
      finding.thread.reset();
      finding.what = fmt::format(
          "{} was still running when its time on the GPU ran out, so the lab stopped it.", launch);
    }
  }
  return finding;
}

}  // namespace stridelab::analysis
