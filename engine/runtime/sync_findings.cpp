#include "runtime/sync_findings.hpp"

#include <fmt/format.h>

namespace stridelab::runtime {
namespace {

std::string describe(const Recording& recording, const Call& call) {
  const std::string what = call.launch ? recording.launches[*call.launch].kernel : call.function;
  return fmt::format("{} (line {})", what, call.line.line);
}

std::string stream_name(const Call& call) {
  return call.stream == 0 ? "the default stream" : fmt::format("stream {}", call.stream);
}

Finding finding_for(const Recording& recording, const Conflict& conflict) {
  return {.kind = FindingKind::missing_sync,
          .related_lines = {recording.calls[conflict.earlier_call].line, conflict.earlier.line},
          .buffer = conflict.buffer,
          .index = recording.buffers[conflict.buffer].index_of(static_cast<std::int64_t>(conflict.offset))};
}

const char* verb(const Call& call, Conflict::Party party) {
  if (call.kind == CallKind::free) return "frees";
  return party.writes ? "writes" : "reads";
}

}  // namespace

Finding unordered_streams(const Recording& recording, const Conflict& conflict, CallId call) {
  const Call& earlier = recording.calls[conflict.earlier_call];
  const Call& later = recording.calls[call];
  const Buffer& buffer = recording.buffers[conflict.buffer];
  Finding finding = finding_for(recording, conflict);
  finding.title = fmt::format("Two streams use {} with nothing to put them in order", buffer.name);
  finding.what = fmt::format("In {}, {} {} {}. In {}, {} {} it, and does not wait for the first.",
                             stream_name(earlier), describe(recording, earlier),
                             verb(earlier, conflict.earlier), buffer.element_name(*finding.index),
                             stream_name(later), describe(recording, later), verb(later, conflict.later));
  finding.why =
      "Work in different streams may run in either order, or at once. The lab ran them in the order of the "
      "calls, and a GPU often does too when the work is short, so the result can look right.";
  finding.hint =
      "Put both in one stream, or call cudaEventRecord after the first and cudaStreamWaitEvent before the "
      "second.";
  finding.line = later.line;
  finding.related_lines.push_back(conflict.later.line);
  finding.call = call;
  finding.launch = later.launch;
  return finding;
}

Finding host_did_not_wait(const Recording& recording, const Conflict& conflict) {
  const Call& earlier = recording.calls[conflict.earlier_call];
  const Buffer& buffer = recording.buffers[conflict.buffer];
  Finding finding = finding_for(recording, conflict);
  finding.title = fmt::format("The host {} {} without waiting for the GPU",
                              conflict.later.writes ? "writes" : "reads", buffer.name);
  finding.what = fmt::format("The host {} {} while {} may still be {} it.",
                             conflict.later.writes ? "wrote" : "read", buffer.element_name(*finding.index),
                             describe(recording, earlier), conflict.earlier.writes ? "writing" : "reading");
  finding.why = fmt::format(
      "{} returns at once, and its work goes on in the background. The lab had finished it, so the values "
      "may look right here; on a GPU they depend on timing.",
      earlier.launch ? "A launch" : earlier.function);
  finding.hint = fmt::format("Call {} first.", earlier.stream == 0 ? "cudaDeviceSynchronize()"
                                                                   : "cudaStreamSynchronize on that stream");
  return finding;
}

Finding ended_before_printing(const Recording& recording, CallId call) {
  const Call& launch = recording.calls[call];
  return {.kind = FindingKind::missing_sync,
          .title = "The program ends before its kernel's text is printed",
          .what = fmt::format("{} calls printf, but the program ended without waiting for it.",
                              describe(recording, launch)),
          .why =
              "The launch returns at once, so the program is gone before the GPU has printed, and the text "
              "is lost.",
          .hint = "Call cudaDeviceSynchronize() before main returns.",
          .line = launch.line,
          .call = call,
          .launch = launch.launch};
}

}  // namespace stridelab::runtime
