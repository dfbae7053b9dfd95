#include "device/simt/regions.hpp"

#include <algorithm>

#include "ir/addresses.hpp"
#include "support/round_up.hpp"

namespace stridelab::simt {

Regions::Regions(LaunchState& launch) : launch_(launch) {
  const std::uint64_t dynamic_start = round_up(launch.kernel.fixed_shared_bytes, 16);
  shared_bytes_ = dynamic_start + launch.request.dynamic_shared_bytes;
  for (ir::SharedArray& array : launch.kernel.shared_arrays) {
    const std::uint64_t size =
        array.is_dynamic ? launch.request.dynamic_shared_bytes : array.description.bytes;
    const auto [buffer, is_new] = array.buffers.try_emplace(size);
    if (is_new) {
      array.description.bytes = size;
      buffer->second = launch.device.memory.declare(array.description);
    }
    shared_.push_back({.kind = Region::Kind::shared,
                       .space = Space::shared,
                       .observed = true,
                       .buffer = buffer->second,
                       .address = array.description.address,
                       .size = size,
                       .start = array.is_dynamic ? dynamic_start : array.offset});
  }
}

Region Regions::find(std::uint64_t address) const {
  if (ir::shared_address::is_near(address) && !shared_.empty()) {
    const auto window = static_cast<std::int64_t>(address - ir::shared_address::generic_base) /
                        static_cast<std::int64_t>(ir::shared_address::window);
    return shared_[std::clamp<std::int64_t>(window - 1, 0, std::ssize(shared_) - 1)];
  }
  if (ir::local_address::is_local(address)) return find_local(address);
  if (const Allocation* nearest = launch_.device.memory.nearest(address)) {
    launch_.device.memory.touch(*nearest);
    return {Region::Kind::allocation, nearest->space, true,   nearest->buffer,
            nearest->address,         nearest->size,  nearest};
  }
  const std::uint64_t size = launch_.request.parameters.size();
  if (address - ir::parameter_address >= size) return {};
  return {.kind = Region::Kind::parameters, .address = ir::parameter_address, .size = size};
}

Region Regions::find_local(std::uint64_t address) const {
  using namespace ir::local_address;
  const std::uint32_t index = object(address);
  if (index >= launch_.kernel.local_objects.size() || frame(address) >= stack_limit) return {};
  const ir::LocalObject& local = launch_.kernel.local_objects[index];
  const std::uint64_t start = frame(address) + local.offset;
  const std::uint64_t room = stack_limit - std::min(start, stack_limit);
  return {.kind = Region::Kind::local,
          .space = Space::local,
          .observed = local.observed,
          .buffer = local.observed ? local_buffer(index) : 0,
          .address = origin(address) + local.offset,
          .size = index == 0 ? room : std::min(room, local.description.bytes),
          .start = start};
}

BufferId Regions::local_buffer(std::uint32_t object) const {
  ir::LocalObject& local = launch_.kernel.local_objects[object];
  if (!local.buffer) {
    launch_.require_serial();
    local.buffer = launch_.device.memory.declare(local.description);
  }
  return *local.buffer;
}

std::optional<std::byte> Regions::peek(const Lanes& lanes, std::uint32_t lane, std::uint64_t address) const {
  const Region region = find(address);
  const std::uint64_t offset = address - region.address;
  if (region.freed() || offset >= region.size) return std::nullopt;
  if (region.kind != Region::Kind::local) return data(region, lanes.block)[offset];
  LocalMemory& local = lanes.warp.context->local;
  return region.start + offset < local.size() ? *local.at(region.start + offset, lane) : poison;
}

}  // namespace stridelab::simt
