#include "runtime/nested/nested_findings.hpp"

#include <fmt/format.h>

#include "support/words.hpp"

namespace stridelab::runtime {
namespace {

using Touch = FamilyShadow::Touch;

constexpr std::string_view use_tail_launch =
    "move that code into a kernel of its own, and launch it with <<<blocks, threads, 0, "
    "cudaStreamTailLaunch>>>. A tail launch starts once the grid and all its other children have ended.";

std::string nested_work_name(const Recording& recording, const Call& call) {
  return call.launch ? recording.launches[*call.launch].kernel : call.function;
}

/// "child, which thread 3 of block 0 of parent launched at line 12".
std::string introduced(const Recording& recording, const Call& call) {
  const Launch& parent = recording.launches[call.origin->launch];
  return fmt::format("{}, which {} of {} {} at line {}", nested_work_name(recording, call),
                     describe(call.origin->thread, parent), parent.kernel,
                     call.launch ? "launched" : "called", call.line.line);
}

/// "writes y[3] at line 4". A copy or a fill has no line but that of its call.
std::string deed(const Recording& recording, const Touch& touch, std::string_view object) {
  const bool has_line = recording.calls[touch.epoch.call].launch && touch.epoch.line.known();
  return fmt::format("{} {}{}", touch.writes ? "writes" : "reads", object,
                     has_line ? fmt::format(" at line {}", touch.epoch.line.line) : "");
}

/// The child of `ancestor` from which `call` descends, which may be `call` itself. Null if there is none.
const Call* branch_below(const Recording& recording, CallId ancestor, CallId call) {
  while (const auto& origin = recording.calls[call].origin) {
    const CallId parent = recording.launches[origin->launch].call;
    if (parent == ancestor) return &recording.calls[call];
    call = parent;
  }
  return nullptr;
}

void point_at(const Recording& recording, const Touch& touch, const Touch& other, Finding& finding) {
  const Call& call = recording.calls[touch.epoch.call];
  finding.line = touch.epoch.line.known() ? touch.epoch.line : call.line;
  if (other.epoch.line != finding.line) finding.related_lines.push_back(other.epoch.line);
  finding.call = touch.epoch.call;
  finding.launch = call.launch;
  if (call.launch) finding.thread = touch.epoch.warp.thread(touch.lane);
}

std::string hint_for_parent(const Touch& own, const CallOrigin& origin) {
  const ThreadId thread = own.epoch.warp.thread(own.lane);
  if (!own.writes) {
    return fmt::format(
        "To use the child's result, {}{}", use_tail_launch,
        thread == origin.thread
            ? ""
            : " To read the old value, read it before a __syncthreads() that comes before the launch.");
  }
  if (thread == origin.thread)
    return "Write it before the launch. If it must come after the child, " + std::string(use_tail_launch);
  if (thread.block == origin.thread.block)
    return "Put __syncthreads() between the write and the launch, so that the launching thread waits for the "
           "block's writes.";
  return "The write is in another block, which the launching thread cannot wait for. Launch into "
         "cudaStreamTailLaunch, which starts once the whole grid has ended.";
}

void word_race_with_child(const Recording& recording, const GridRace& race, const Call& branch,
                          const std::string& element, Finding& finding) {
  const Touch& own = race.earlier;
  const Launch& parent = recording.launches[branch.origin->launch];
  const Call& child = recording.calls[race.later.epoch.call];
  point_at(recording, own, race.later, finding);
  finding.related_lines.push_back(branch.line);
  finding.title =
      fmt::format("{} {} {} while {} may be {} it", parent.kernel, own.writes ? "writes" : "reads",
                  recording.buffers[race.buffer].name, child.launch ? "its child" : child.function,
                  race.later.writes ? "writing" : "reading");
  finding.what = fmt::format("{} of {} {}. {}, {}, and nothing puts the two in order.",
                             capitalized(describe(*finding.thread, parent)), parent.kernel,
                             deed(recording, own, element), introduced(recording, child),
                             deed(recording, race.later, "it"));
  finding.why =
      own.writes ? "A child is sure to see only what the launching thread wrote, or waited for, before the "
                   "launch. On a GPU it may start at once, so its result depends on timing."
                 : "A launch returns at once, and a kernel cannot wait for its children. The lab runs them "
                   "after it has ended, but a GPU may run them earlier, so the value depends on timing.";
  finding.hint = hint_for_parent(own, *branch.origin);
}

void word_race_between_siblings(const Recording& recording, const GridRace& race, const std::string& element,
                                Finding& finding) {
  const Call& first = recording.calls[race.earlier.epoch.call];
  const Call& second = recording.calls[race.later.epoch.call];
  // A read that came too early may also have found the memory unset, and that is merged into this finding.
  race.earlier.writes ? point_at(recording, race.later, race.earlier, finding)
                      : point_at(recording, race.earlier, race.later, finding);
  finding.related_lines.push_back(first.line);
  if (second.line != first.line) finding.related_lines.push_back(second.line);
  finding.title = fmt::format("{} use {} with nothing to put them in order",
                              first.launch && second.launch ? "Two child grids" : "Two streams of a kernel",
                              recording.buffers[race.buffer].name);
  finding.what = fmt::format("{}, {}. {}, {}, and does not wait for the first.", introduced(recording, first),
                             deed(recording, race.earlier, element), introduced(recording, second),
                             deed(recording, race.later, "it"));
  finding.why =
      "Work in different streams may run in either order, or at once. Each block has a default stream of its "
      "own, and fire-and-forget launches wait for nothing. The lab ran them one after the other, so the "
      "result "
      "can look right.";
  finding.hint =
      "Give each its own elements, or use atomics. If one needs the other's result, put both in one stream, "
      "or "
      "launch the second into cudaStreamTailLaunch.";
}

}  // namespace

Finding race_between_grids(const Recording& recording, const GridRace& race) {
  const Buffer& buffer = recording.buffers[race.buffer];
  Finding finding{.kind = FindingKind::race,
                  .buffer = race.buffer,
                  .index = buffer.index_of(static_cast<std::int64_t>(race.offset))};
  const std::string element = buffer.element_name(*finding.index);
  if (const Call* branch = branch_below(recording, race.earlier.epoch.call, race.later.epoch.call)) {
    word_race_with_child(recording, race, *branch, element, finding);
  } else {
    word_race_between_siblings(recording, race, element, finding);
  }
  if (!race.same_value) return finding;
  finding.kind = FindingKind::same_value_race;
  finding.severity = Severity::note;
  finding.title = fmt::format("Two grids write the same value to {}", element);
  finding.why = "Both wrote the same value, so their order made no difference in this run.";
  finding.hint.clear();
  return finding;
}

Finding escaped_pointer_used(const Recording& recording, LaunchId launch, const Fault& fault,
                             const EscapedPointer& pointer) {
  const Launch& child = recording.launches[launch];
  const std::string_view space = pointer.is_shared ? "shared" : "local";
  return {
      .kind = FindingKind::host_pointer_on_device,
      .title = fmt::format("A child grid is given a pointer to its parent's {} memory", space),
      .what =
          fmt::format("The launch at line {} passed a pointer to {} memory as {}, and {} of {} used it.",
                      pointer.line.line, space, pointer.name, describe(fault.thread, child), child.kernel),
      .why = fmt::format("Only the {} that owns such memory can reach it, and that may have ended before the "
                         "child starts. On a GPU the child faults.",
                         pointer.is_shared ? "block" : "thread"),
      .hint = "Pass the values themselves as arguments, or copy them to global memory before the launch.",
      .line = pointer.line,
      .related_lines = {fault.line},
      .call = child.call,
      .launch = launch,
      .thread = fault.thread};
}

Finding waits_for_child(const Recording& recording, LaunchId launch, const Fault& fault, const Call& child) {
  const Launch& parent = recording.launches[launch];
  const SourceLine loop = fault.line;
  const bool is_tail = child.origin && child.origin->stream == KernelStream::tail;
  return {
      .kind = FindingKind::timeout,
      .title = fmt::format("The loop at line {} waits for a child that {} start", loop.line,
                           is_tail ? "cannot" : "need not"),
      .what = fmt::format("{} waits for memory to change, but only the work that was issued at line {} is "
                          "left to change it. So the lab stopped {}.",
                          capitalized(describe(fault.thread, parent)), child.line.line, spelling(parent)),
      .why = is_tail ? "A tail launch starts only once its parent has ended, so a GPU would hang here."
                     : "CUDA does not promise that a child starts before its parent has ended. Such a loop "
                       "often ends on a GPU with room to spare, and can hang on a full one.",
      .hint = "To use the child's result, " + std::string(use_tail_launch),
      .line = loop,
      .related_lines = {child.line},
      .call = parent.call,
      .launch = launch,
      .thread = fault.thread};
}

Finding too_many_pending(std::uint64_t limit, std::uint64_t depth) {
  const std::string raise =
      "raise the limit with cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, n).";
  const std::string recursion = fmt::format(" The recursion was {} deep.", counted(depth, "generation"));
  return {
      .kind = FindingKind::bad_launch,
      .title = "Too many launches from kernels are pending",
      .what = fmt::format("a launch found {} already waiting to start or to end, which is the limit.{}",
                          counted(limit, "other"), depth > 0 ? recursion : ""),
      .why =
          "CUDA refuses it with cudaErrorLaunchPendingCountExceeded, and tells only the launching thread. On "
          "a "
          "GPU, how many get through depends on how soon the earlier ones end.",
      .hint =
          depth > 0
              ? "Does the recursion ever stop? If it does, stop it sooner, or " + raise
              : "Should only one thread of each block launch? Otherwise launch fewer and larger grids, or " +
                    raise};
}

Finding destroyed_stream_used() {
  return {.kind = FindingKind::use_after_free,
          .title = "A kernel uses a stream that it has destroyed",
          .what = "This call names a stream that cudaStreamDestroy has already been given.",
          .why = "CUDA does not notice that in a kernel, and the handle may by now stand for another stream.",
          .hint = "Destroy the stream after its last launch. The work that is in it still runs."};
}

Finding runaway_launches(std::string_view kernel, std::uint64_t launches, std::uint64_t depth) {
  return {
      .kind = FindingKind::timeout,
      .title = fmt::format("{} goes on launching kernels", kernel),
      .what = fmt::format("One launch by the host had led to {} from kernels, and this one was {} deep, so "
                          "the lab stopped the program.",
                          counted(launches, "launch"), counted(depth, "generation")),
      .why =
          "If the recursion is endless, a GPU hangs, or runs out of room and refuses the launches. If it "
          "is only large, try a smaller size.",
      .hint = "Does every launch get a smaller problem, and is there a size or a depth at which it stops?"};
}

}  // namespace stridelab::runtime
