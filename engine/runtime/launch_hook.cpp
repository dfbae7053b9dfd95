#include "runtime/launch_hook.hpp"

#include <algorithm>

#include "runtime/kernel_parameters.hpp"

namespace stridelab::runtime {

void call_launch_hook(Runtime& runtime, const LessonHooks::LaunchHook& hook, const Launch& launch,
                      std::span<const std::byte> parameters, CallId as_of) {
  if (!hook) return;
  Launching shown{.launch = launch, .buffers = runtime.recording.buffers, .parameters = parameters};
  for (const std::uint64_t word : possible_pointers(parameters)) {
    if (const Allocation* allocation = runtime.memory.holding(word))
      shown.pointers.push_back({allocation->buffer, word - allocation->address});
  }
  for (const auto* all : {&runtime.memory.allocations(), &runtime.memory.mirrors()}) {
    for (const Allocation& allocation : *all) {
      if (allocation.freed()) continue;
      runtime.memory.touch(allocation);
      shown.allocations.push_back(&allocation);
    }
  }
  std::set<const Allocation*> changed;
  shown.write = [&](Place place, std::span<const std::byte> bytes) {
    const Allocation* allocation =
        runtime.memory.holding(runtime.memory.buffer(place.buffer).address + place.offset, bytes.size());
    if (allocation == nullptr) return;
    std::ranges::copy(bytes, allocation->data + place.offset);
    runtime.analyses.set_bytes(place.buffer).insert({place.offset, place.offset + bytes.size()});
    runtime.repeats.changed(place.buffer);
    changed.insert(allocation);
  };
  hook(shown);
  for (const Allocation* allocation : shown.allocations) {
    if (changed.contains(allocation)) runtime.snapshots.take(*allocation, as_of);
  }
}

}  // namespace stridelab::runtime
