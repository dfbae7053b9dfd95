// Streams, events and waiting.

#include <cuda_runtime_api.h>

#include <algorithm>

#include "runtime/api/api.hpp"
#include "runtime/captures.hpp"
#include "runtime/work.hpp"

namespace stridelab::runtime {
namespace {

constexpr int highest_priority = -5;

void create_with_priority(Runtime& runtime, Remote<Handle> result, unsigned flags, int priority) {
  if (flags > cudaStreamNonBlocking) fail_for_flags(flags);
  const std::uint32_t number = runtime.timeline.add_stream(flags != cudaStreamNonBlocking);
  runtime.store(result,
                runtime.objects.streams.add({number, flags, std::clamp(priority, highest_priority, 0)}));
}

void create_with_flags(Runtime& runtime, Remote<Handle> result, unsigned flags) {
  create_with_priority(runtime, result, flags, 0);
}
void create_stream(Runtime& runtime, Remote<Handle> result) { create_with_flags(runtime, result, 0); }
void destroy_stream(Runtime& runtime, Handle stream) { runtime.objects.streams.remove(stream); }

Stream describe(Runtime& runtime, Handle stream) {
  return stream < first_handle(1) ? Stream{stream_number(runtime, stream)} : runtime.objects.streams[stream];
}

void get_flags(Runtime& runtime, Handle stream, Remote<unsigned> result) {
  runtime.store(result, describe(runtime, stream).flags);
}
void get_priority(Runtime& runtime, Handle stream, Remote<int> result) {
  runtime.store(result, describe(runtime, stream).priority);
}
void get_id(Runtime& runtime, Handle stream, Remote<std::uint64_t> result) {
  runtime.store(result, stream_number(runtime, stream) + 1);
}

void get_device(Runtime& runtime, Handle stream, Remote<int> result) {
  stream_number(runtime, stream);
  runtime.store(result, 0);
}

void get_priority_range(Runtime& runtime, Remote<int> least, Remote<int> greatest) {
  if (least) runtime.store(least, 0);
  if (greatest) runtime.store(greatest, highest_priority);
}

void synchronize(Runtime& runtime, const VectorClock& clock) {
  runtime.caller.call.follows = runtime.timeline.last_calls(clock);
  runtime.record();
  wait_for(runtime, clock);
}

/// Whether a query finds that `clock` has ended. "Not ready" is no error, so cudaGetLastError does not see
/// it.
bool has_ended(Runtime& runtime, const VectorClock& clock) {
  if (runtime.timeline.host().covers(clock)) return true;
  const Polling::Answer answer = runtime.polling.ask(runtime.timeline.last_calls(clock));
  if (answer == Polling::Answer::not_ready) {
    Call call = runtime.caller.call;
    call.kind = CallKind::other;
    call.error = cudaGetErrorName(cudaErrorNotReady);
    call.blocks_host = false;
    runtime.record(std::move(call));
  }
  return answer == Polling::Answer::ready;
}

enum class Wait : std::uint8_t { blocking, query };

template <Wait How>
cudaError_t wait_or_ask(Runtime& runtime, const VectorClock& clock) {
  check_safe_during_capture(runtime);
  if (How == Wait::query && !has_ended(runtime, clock)) return cudaErrorNotReady;
  synchronize(runtime, clock);
  return cudaSuccess;
}

void synchronize_device(Runtime& runtime) {
  for (auto& [stream, capture] : runtime.objects.captures) capture.sequence->invalidated = true;
  if (!runtime.objects.captures.empty()) check_not_captured(runtime, runtime.objects.captures.begin()->first);
  synchronize(runtime, runtime.timeline.everything());
}

template <Wait How>
cudaError_t synchronize_stream(Runtime& runtime, Handle stream) {
  const std::uint32_t number = runtime.caller.call.stream = stream_number(runtime, stream);
  check_not_captured(runtime, number);
  return wait_or_ask<How>(runtime, runtime.timeline.when_idle(number));
}

void create_event_with_flags(Runtime& runtime, Remote<Handle> result, unsigned flags) {
  const bool timed = (flags & cudaEventDisableTiming) == 0;
  if (flags > (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) fail_for_flags(flags);
  if (timed && (flags & cudaEventInterprocess) != 0)
    fail(cudaErrorInvalidValue, "cudaEventInterprocess needs cudaEventDisableTiming too.");
  runtime.store(result, runtime.objects.events.add({.timed = timed}));
}

void create_event(Runtime& runtime, Remote<Handle> result) { create_event_with_flags(runtime, result, 0); }
void destroy_event(Runtime& runtime, Handle event) { runtime.objects.events.remove(event); }

/// The only flag for recording an event, or for waiting for one, makes a node for it in a captured graph.
void check_event_flags(Runtime& runtime, Handle stream, unsigned flags) {
  if (flags == 0) return;
  if (flags != cudaEventRecordExternal) fail_for_flags(flags);
  if (capture_of(runtime, stream_number(runtime, stream)) != nullptr)
    throw Unsupported{"events as graph nodes"};
  fail(cudaErrorIllegalState, "That flag is only for a stream that is being captured.",
       "Give 0 as the flags.");
}

void record_event(Runtime& runtime, Handle handle, Handle stream) {
  Event& event = runtime.objects.events[handle];
  const std::uint32_t number = stream_number(runtime, stream);
  if (const Capture* capture = capture_for_work(runtime, number)) {
    event.capture = *capture;
    return;
  }
  runtime.caller.call.blocks_host = false;
  event.capture.reset();
  event.before = runtime.timeline.before_next(number);
  event.call = runtime.recording.calls.size();
  event.recorded = perform(runtime, number, {.call = runtime.caller.call, .stamps_time = event.timed});
  event.time = runtime.clock.stamp_of(event.call);
}

void record_event_with_flags(Runtime& runtime, Handle event, Handle stream, unsigned flags) {
  check_event_flags(runtime, stream, flags);
  record_event(runtime, event, stream);
}

/// Fails the call if the event was last recorded in a capture, where it only shapes the graph.
void check_not_in_graph(const Event& event) {
  if (!event.capture) return;
  fail(event.capture->sequence->has_ended ? cudaErrorInvalidValue : cudaErrorCapturedEvent,
       "The event was recorded during a capture, so it only orders the graph's nodes, and never happens.",
       "Record it outside the capture, before or after cudaGraphLaunch.");
}

void wait_for_event(Runtime& runtime, Handle stream, Handle handle, unsigned flags) {
  check_event_flags(runtime, stream, flags);
  const Event& event = runtime.objects.events[handle];
  const std::uint32_t number = stream_number(runtime, stream);
  const Capture* capture = capture_for_work(runtime, number);
  if (event.capture && !event.capture->sequence->has_ended)
    return join_capture(runtime, number, *event.capture);
  check_not_in_graph(event);
  if (capture != nullptr && !event.recorded) return;
  if (capture != nullptr) {
    break_capture(*capture->sequence, cudaErrorStreamCaptureIsolation,
                  "A stream that is being captured cannot wait for an event from outside the capture.",
                  "Wait for the event before cudaStreamBeginCapture, or before cudaGraphLaunch.");
  }
  if (event.recorded) runtime.timeline.stream_waits(number, *event.recorded);
  runtime.caller.call.blocks_host = false;
  perform(runtime, number, {.call = runtime.caller.call});
}

template <Wait How>
cudaError_t synchronize_event(Runtime& runtime, Handle handle) {
  const Event& event = runtime.objects.events[handle];
  if (event.capture) event.capture->sequence->invalidated = true;
  check_not_in_graph(event);
  return wait_or_ask<How>(runtime, event.recorded.value_or(VectorClock{}));
}

/// Whether both events have happened. One that was recorded first, after work that has ended, is taken to
/// have.
bool can_be_timed(Runtime& runtime, const Event& start, const Event& stop) {
  const bool in_order = start.call < stop.call;
  VectorClock needed = (in_order ? start : stop).before;
  needed.join((in_order ? stop : start).recorded.value_or(VectorClock{}));
  const bool had_ended = runtime.timeline.host().covers(needed);
  if (!has_ended(runtime, needed)) {
    if (const std::optional<CallId> call = runtime.caller.recorded)
      runtime.polling.early_timings.try_emplace({start.call, stop.call}, *call);
    return false;
  }
  runtime.polling.early_timings.erase({start.call, stop.call});
  if (!had_ended) wait_for(runtime, needed);
  return true;
}

cudaError_t elapsed_time(Runtime& runtime, Remote<float> result, Handle first, Handle second) {
  const Event& start = runtime.objects.events[first];
  const Event& stop = runtime.objects.events[second];
  for (const Event* event : {&start, &stop}) {
    check_not_in_graph(*event);
    if (!event->recorded)
      fail(cudaErrorInvalidResourceHandle, "One of the events was never recorded.",
           "Call cudaEventRecord on both.");
    if (!event->timed)
      fail(cudaErrorInvalidResourceHandle, "One of the events was created with cudaEventDisableTiming.");
  }
  if (!can_be_timed(runtime, start, stop)) return cudaErrorNotReady;
  runtime.store(result, std::chrono::duration<float, std::milli>(stop.time - start.time).count());
  runtime.clock.notes.work_was_timed();
  return cudaSuccess;
}

void launch_host_function(Runtime& runtime, Handle stream, std::uint64_t function, std::uint64_t data) {
  submit(runtime, stream, host_function(runtime.caller.call, function, {data}));
}

void add_callback(Runtime& runtime, Handle stream, std::uint64_t function, std::uint64_t data) {
  check_not_captured(runtime, stream_number(runtime, stream));
  submit(runtime, stream, host_function(runtime.caller.call, function, {stream, cudaSuccess, data}));
}

}  // namespace

std::span<const ApiFunction> stream_functions() {
  static constexpr std::array functions = {
      api<create_stream>("cudaStreamCreate"),
      api<create_with_flags>("cudaStreamCreateWithFlags"),
      api<create_with_priority>("cudaStreamCreateWithPriority"),
      api<destroy_stream>("cudaStreamDestroy"),
      api<get_flags>("cudaStreamGetFlags"),
      api<get_priority>("cudaStreamGetPriority"),
      api<get_id>("cudaStreamGetId"),
      api<get_device>("cudaStreamGetDevice"),
      api<get_priority_range>("cudaDeviceGetStreamPriorityRange"),
      api<accept_hint>("cudaStreamSetAttribute"),
      api<synchronize_device>("cudaDeviceSynchronize", CallKind::synchronize),
      api<synchronize_device>("cudaThreadSynchronize", CallKind::synchronize),
      api<synchronize_stream<Wait::blocking>>("cudaStreamSynchronize", CallKind::synchronize),
      api<synchronize_stream<Wait::query>>("cudaStreamQuery", CallKind::synchronize),
      api<create_event>("cudaEventCreate"),
      api<create_event_with_flags>("cudaEventCreateWithFlags"),
      api<destroy_event>("cudaEventDestroy"),
      api<record_event>("cudaEventRecord", CallKind::record_event),
      api<record_event_with_flags>("cudaEventRecordWithFlags", CallKind::record_event),
      api<wait_for_event>("cudaStreamWaitEvent", CallKind::wait_event),
      api<synchronize_event<Wait::blocking>>("cudaEventSynchronize", CallKind::synchronize),
      api<synchronize_event<Wait::query>>("cudaEventQuery", CallKind::synchronize),
      api<elapsed_time>("cudaEventElapsedTime"),
      api<launch_host_function>("cudaLaunchHostFunc", CallKind::host_function),
      api<add_callback>("cudaStreamAddCallback", CallKind::host_function),
  };
  return functions;
}

}  // namespace stridelab::runtime
