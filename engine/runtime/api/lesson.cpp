// The functions behind lab.h.

#include <algorithm>

#include "recording/expected_results.hpp"
#include "runtime/api/api.hpp"
#include "runtime/host_accesses.hpp"
#include "support/words.hpp"

namespace stridelab::runtime {
namespace {

using Address = std::uint64_t;

constexpr std::uint64_t most_array_bytes = std::uint64_t{1} << 30;

std::int64_t param(Runtime& runtime, Remote<char> name, std::int64_t fallback) {
  Parameter parameter{runtime.load_string(name), fallback, fallback};
  if (const auto set = runtime.options.parameters.find(parameter.name);
      set != runtime.options.parameters.end()) {
    parameter.value = set->second;
  }
  std::vector<Parameter>& asked = runtime.recording.parameters;
  if (std::ranges::count(asked, parameter.name, &Parameter::name) == 0) asked.push_back(parameter);
  return parameter.value;
}

/// An array that the program has passed to lab::input or lab::result.
struct LessonArray {
  std::string name;
  ElementType type;
  Address address = 0;
  std::vector<std::byte> bytes;
  Place place;
  const Allocation* allocation = nullptr;  ///< If it is pinned or managed.
};

ElementType type_from(std::uint32_t size, char kind) {
  if (kind == 'f') return {size == 4 ? "float" : "double", size, Encoding::floating};
  if (kind == 'i') return {size == 4 ? "int" : fmt::format("int{}_t", 8 * size), size, Encoding::signed_int};
  if (kind == 'u')
    return {size == 4 ? "unsigned" : fmt::format("uint{}_t", 8 * size), size, Encoding::unsigned_int};
  return {"element", size, Encoding::opaque};
}

[[noreturn]] void stop_for(Runtime& runtime, Finding finding) {
  runtime.report(std::move(finding));
  throw RunEnded{RunEnded::Cause::explained};
}

LessonArray read_array(Runtime& runtime, Remote<char> name, Address address, std::uint64_t count,
                       std::uint32_t size, char kind) {
  if (size == 0) throw RunEnded{RunEnded::Cause::nonsense};
  LessonArray shown{runtime.load_string(name), type_from(size, kind), address};
  const std::string& function = runtime.caller.call.function;
  std::uint64_t room = most_array_bytes;
  if (is_device_address(address)) shown.allocation = runtime.memory.nearest(address);
  if (shown.allocation != nullptr) {
    runtime.names.improve(*shown.allocation, runtime.caller.stack);
    shown.place = {shown.allocation->buffer, address - shown.allocation->address};
    if (!is_host_visible(shown.allocation->space)) {
      const std::string& buffer = runtime.memory.buffer(shown.place.buffer).name;
      stop_for(runtime, {.kind = FindingKind::device_pointer_on_host,
                         .title = fmt::format("{} is given {}, which is device memory", function, buffer),
                         .what = fmt::format("{} runs on the host, and cannot reach {}.", function, buffer),
                         .hint = "Give it a host array, and use cudaMemcpy between the two.",
                         .buffer = shown.place.buffer});
    }
  } else {
    const HostArray array = runtime.names.host_array(address, count * size, runtime.caller.stack);
    shown.place = {runtime.names.declare(array), address - array.buffer.address};
    if (array.sized) room = std::min(room, array.buffer.bytes - shown.place.offset);
  }
  if (count <= room / size) shown.bytes.resize(count * size);
  if (count > room / size || !runtime.host.read(address, shown.bytes)) {
    stop_for(runtime,
             {.kind = FindingKind::crash,
              .title = fmt::format("{} is given memory that is not there", function),
              .what = fmt::format("{} was told of {} for {}, but the pointer does not lead to that many.",
                                  function, counted(count, "element"), shown.name),
              .hint = "Is the array allocated, large enough, and not yet freed?"});
  }
  runtime.caller.call.bytes = shown.bytes.size();
  return shown;
}

void take_snapshot(Runtime& runtime, const LessonArray& shown, CallId call) {
  if (shown.allocation != nullptr)
    runtime.snapshots.take(*shown.allocation, call);
  else
    runtime.snapshots.take(shown.place.buffer, call);
}

void let_hook_change(Runtime& runtime, const LessonHooks::ArrayHook& hook, LessonArray& shown) {
  if (!hook) return;
  const std::vector<std::byte> before = shown.bytes;
  hook(shown.name, shown.type, shown.bytes);
  if (shown.bytes != before && !runtime.host.write(shown.address, shown.bytes)) {
    fail(cudaErrorInvalidValue, "The array that it was given cannot be written.");
  }
}

void input(Runtime& runtime, Remote<char> name, Address address, std::uint64_t count, std::uint32_t size,
           char kind) {
  runtime.caller.call.function = "lab::input";
  LessonArray shown = read_array(runtime, name, address, count, size, kind);
  let_hook_change(runtime, runtime.options.hooks.input, shown);
  if (shown.allocation != nullptr) {
    runtime.repeats.changed(shown.place.buffer);
    runtime.analyses.set_bytes(shown.place.buffer)
        .insert({shown.place.offset, shown.place.offset + shown.bytes.size()});
  }
  runtime.caller.call.target = shown.place;
  take_snapshot(runtime, shown, runtime.record());
}

void result(Runtime& runtime, Remote<char> name, Address address, std::uint64_t count, std::uint32_t size,
            char kind) {
  // Checks that supply the inputs know the right values themselves. They would take lab::expect for one more
  // result, which ends a part of the run and may be overwritten.
  const bool is_expectation = is_expected(runtime.load_string(name));
  if (is_expectation && runtime.options.hooks.input) return;
  runtime.caller.call.function = is_expectation ? "lab::expect" : "lab::result";
  LessonArray shown = read_array(runtime, name, address, count, size, kind);
  if (!shown.bytes.empty()) judge_host_read(runtime, {address, address + shown.bytes.size()});
  runtime.caller.call.source = shown.place;
  const CallId call = runtime.record();
  take_snapshot(runtime, shown, call);
  // Only the last under each name is kept, so that a loop cannot fill the lab's memory.
  std::erase_if(runtime.recording.results, [&](const HandedResult& old) { return old.name == shown.name; });
  runtime.recording.results.push_back({shown.name, call, shown.type, shown.bytes});
  let_hook_change(runtime, runtime.options.hooks.result, shown);
}

void verdict(Runtime& runtime, int right) {
  runtime.caller.call.function = "lab::verdict";
  runtime.record();
  runtime.recording.verdict = right != 0;
}

}  // namespace

std::span<const ApiFunction> lesson_functions() {
  static constexpr std::array functions = {
      api_without_device<param>("stridelab_param"),
      api_without_device<input>("stridelab_input", CallKind::input),
      api_without_device<result>("stridelab_result", CallKind::result),
      api_without_device<verdict>("stridelab_verdict", CallKind::verdict),
  };
  return functions;
}

}  // namespace stridelab::runtime
