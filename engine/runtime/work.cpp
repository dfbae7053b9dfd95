#include "runtime/work.hpp"

#include <unistd.h>

#include "analysis/data_flow.hpp"
#include "runtime/captures.hpp"
#include "runtime/nested/launch_family.hpp"
#include "runtime/sync_findings.hpp"

namespace stridelab::runtime {
namespace {

constexpr Handle legacy_stream = 1;      // cudaStreamLegacy
constexpr Handle per_thread_stream = 2;  // cudaStreamPerThread

void print(Runtime& runtime, std::string_view text, std::uint64_t descriptor) {
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, client_text_bytes);
    if (!runtime.host.write(runtime.text_area.address + client_text_bytes, std::as_bytes(std::span(piece))))
      return;
    runtime.command({order_print, {piece.size(), descriptor}});
    text.remove_prefix(piece.size());
  }
}

/// Prints the text of the launches that the host has waited for. After a kernel has failed, that is all of
/// it.
void print_finished_text(Runtime& runtime) {
  DeviceText& text = runtime.device_text;
  std::string output;
  std::string errors;
  std::erase_if(text.pieces, [&](const DeviceText::Piece& piece) {
    const bool has_ended =
        runtime.timeline.host().covers(runtime.recording.calls[piece.call].stream, piece.call);
    if (!has_ended && runtime.errors.late == cudaSuccess) return false;
    output += piece.output;
    errors += piece.errors;
    return true;
  });
  text.bytes -= output.size() + errors.size();
  print(runtime, output, STDOUT_FILENO);
  print(runtime, errors, STDERR_FILENO);
}

void learn_ended(Runtime& runtime, const VectorClock& clock) {
  runtime.clock.wait_for(clock);
  runtime.timeline.host_waits(clock);
  runtime.pending.retire(runtime.timeline.host());
  runtime.guard.update();
}

void watch_host_visible(Runtime& runtime, const Footprint& footprint) {
  for (const auto& [buffer, use] : footprint.buffers) {
    const std::uint64_t address = runtime.memory.buffer(buffer).address;
    const Allocation* allocation = runtime.memory.nearest(address);
    if (allocation != nullptr && is_host_visible(allocation->space)) runtime.guard.watch(*allocation);
  }
}

/// Does one piece of work, but none that it issues in turn.
VectorClock perform_alone(Runtime& runtime, std::uint32_t stream, const Work& work) {
  const VectorClock before = runtime.timeline.before_next(stream);
  Call call = work.call;
  call.stream = stream;
  if (!call.origin) call.follows = runtime.timeline.last_calls(before);
  const CallId id = runtime.record(std::move(call));
  VectorClock after = runtime.timeline.issue(stream, id);
  if (work.host_waits) wait_for(runtime, after);
  if (work.host_waits_for_start) wait_for(runtime, before);
  // After a kernel has failed, a GPU does nothing more.
  if (!work.perform || runtime.errors.late != cudaSuccess) {
    runtime.clock.place({.stamps_time = work.stamps_time}, id, {});
    return after;
  }
  Footprint footprint = work.perform(runtime, id);
  runtime.clock.place(work, id, footprint);
  if (runtime.estimator) runtime.estimator->after_transfer(runtime.recording.calls[id]);
  runtime.analyses.data_flow().performed(id, footprint);
  if (const auto conflict = runtime.pending.conflict_with(footprint, before)) {
    runtime.report(unordered_streams(runtime.recording, *conflict, id));
  }
  if (!runtime.timeline.host().covers(stream, id)) {
    watch_host_visible(runtime, footprint);
    runtime.pending.add(stream, id, std::move(footprint));
    runtime.guard.update();
  }
  return after;
}

}  // namespace

std::uint32_t stream_number(Runtime& runtime, Handle stream) {
  if (stream == 0) stream = runtime.caller.per_thread_stream ? per_thread_stream : legacy_stream;
  if (stream == legacy_stream) return Timeline::default_stream;
  if (stream != per_thread_stream) return runtime.objects.streams[stream].number;
  const auto [own, is_new] = runtime.objects.thread_streams.try_emplace(runtime.caller.thread);
  if (is_new) own->second.number = runtime.timeline.add_stream(true);
  return own->second.number;
}

std::size_t add_node(Runtime& runtime, const std::shared_ptr<Graph>& graph, Work work,
                     std::vector<std::size_t> after) {
  const std::size_t index = graph->nodes.size();
  work.host_waits = work.host_waits_for_start = false;
  work.call.blocks_host = false;
  graph->nodes.push_back({runtime.objects.nodes.add({graph, index}), std::move(work), std::move(after)});
  return index;
}

void submit(Runtime& runtime, Handle stream, Work work) {
  const std::uint32_t number = stream_number(runtime, stream);
  if (Capture* capture = capture_for_work(runtime, number)) {
    capture->last_nodes = {add_node(runtime, capture->sequence->graph, std::move(work), capture->last_nodes)};
  } else {
    perform(runtime, number, work);
  }
}

// To the host and to other streams, a launch's descendants are further work in its stream.
VectorClock perform(Runtime& runtime, std::uint32_t stream, const Work& work) {
  try {
    VectorClock after = perform_alone(runtime, stream, work);
    while (const std::optional<Work> child = runtime.family ? runtime.family->next() : std::nullopt)
      after = perform_alone(runtime, stream, *child);
    runtime.family.reset();
    return after;
  } catch (const ApiError&) {
    runtime.family.reset();
    throw;
  }
}

void host_reads_flag(Runtime& runtime, BufferId buffer, std::uint64_t offset) {
  if (const std::optional<VectorClock> ended = runtime.pending.acquire(buffer, offset))
    learn_ended(runtime, *ended);
}

void wait_for(Runtime& runtime, const VectorClock& clock) {
  learn_ended(runtime, clock);
  print_finished_text(runtime);
  if (runtime.errors.late == cudaSuccess) return;
  runtime.errors.sticky = std::exchange(runtime.errors.late, cudaSuccess);
  throw ApiError{runtime.errors.sticky, std::nullopt};
}

void print_for_program(Runtime& runtime, std::string_view text) { print(runtime, text, STDOUT_FILENO); }

// A callback counts as the host waiting for its stream. It may tell the rest of the program that the stream
// has come this far, in ways that the lab cannot see.
Work host_function(const Call& call, std::uint64_t function, std::array<std::uint64_t, 3> arguments) {
  if (function == 0) fail(cudaErrorInvalidValue, "The function that it was given is null.");
  Work work{.call = call};
  work.call.kind = CallKind::host_function;
  work.call.blocks_host = false;
  work.perform = [=](Runtime& runtime, CallId id) {
    wait_for(runtime, runtime.timeline.before_next(runtime.recording.calls[id].stream));
    runtime.in_callback = true;
    runtime.command({order_call, {function, arguments[0], arguments[1], arguments[2]}});
    runtime.in_callback = false;
    return Footprint{};
  };
  return work;
}

}  // namespace stridelab::runtime
