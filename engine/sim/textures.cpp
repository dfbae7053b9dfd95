#include "sim/textures.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "device/simt/speculation.hpp"

namespace stridelab::sim {
namespace {

/// Visits each texture with the lanes that name it. A lane whose handle is no texture gets zeros for its
/// results.
template <class Visit>
void for_each_texture(simt::LaunchState& launch, const ir::Action& action, const simt::Lanes& lanes,
                      Visit visit) {
  simt::RegisterFile& registers = lanes.registers();
  const auto handle_of = [&](std::uint32_t lane) { return registers.get(action.sources[0], lane); };
  for_each_lane_group(lanes.mask, handle_of, [&](std::uint64_t handle, LaneMask group) {
    const auto found = launch.device.textures.find(handle);
    if (found != launch.device.textures.end()) return visit(group, found->second);
    for (const ir::Slot result : action.results) registers.fill(result, group, 0);
    launch.set_error(LaunchResult::Error::illegal_address);
    launch.fault(
        action, lanes.warp, group,
        fault::StrayAccess{.address = handle, .threads = static_cast<std::uint32_t>(std::popcount(group))});
  });
}

std::span<const std::byte> texels_of(const simt::LaunchState& launch, const Texture& texture) {
  const Allocation* allocation = launch.device.memory.holding(texture.address, 0);
  if (allocation == nullptr) return {};
  launch.device.memory.touch(*allocation);
  if (launch.speculation != nullptr) launch.speculation->require_unwritten(*allocation);
  return std::span(allocation->data, allocation->size).subspan(texture.address - allocation->address);
}

/// Reports the fetches that met freed memory or poison. The points in `poisoned` are numbered in the order of
/// the lanes of `group`.
void report_suspect_fetches(const simt::LaunchState& launch, const ir::Action& action, const simt::Warp& warp,
                            LaneMask group, const Texture& texture,
                            std::span<const isa::PoisonedTexel> poisoned) {
  const Allocation* allocation = launch.device.memory.nearest(texture.address);
  if (allocation == nullptr) return;
  SuspectFetch fetch{.line = launch.line_of(action, warp, group),
                     .buffer = allocation->buffer,
                     .freed = allocation->freed(),
                     .width = static_cast<std::uint8_t>(texture.texel_bytes())};
  std::uint32_t point = 0;
  for_each_lane(group, [&](std::uint32_t lane) {
    fetch.thread = warp.id.thread(lane);
    if (fetch.freed) launch.observer.fetched(fetch);
    for (; !poisoned.empty() && poisoned.front().point == point; poisoned = poisoned.subspan(1)) {
      fetch.offset = texture.address - allocation->address + poisoned.front().offset;
      launch.observer.fetched(fetch);
    }
    ++point;
  });
}

void locate(simt::LaunchState& launch, const ir::Action& action, const simt::Lanes& lanes, std::uint32_t lane,
            const Texture& texture) {
  using Boundary = action::SurfaceAddress::Boundary;
  const auto& surface = std::get<action::SurfaceAddress>(action.what);

  const std::array lasts{texture.row_bytes() - surface.width, texture.height - 1, texture.depth - 1};
  const std::array strides{std::uint64_t{1}, texture.pitch, texture.pitch * texture.height};
  std::uint64_t address = texture.address;
  bool inside = true;
  for (std::size_t axis = 0; axis < lasts.size(); ++axis) {
    const std::int64_t given =
        static_cast<std::int32_t>(lanes.registers().get(action.sources[axis + 1], lane));
    const std::int64_t clamped = std::max<std::int64_t>(0, std::min<std::int64_t>(given, lasts[axis]));
    inside &= clamped == given || surface.boundary == Boundary::clamp;
    address += clamped * strides[axis];
  }
  // An access that should trap is sent just past the end of the array, so that it is reported as an overrun.
  const bool traps = !inside && surface.boundary == Boundary::trap;
  if (traps) {
    address = texture.address + texels_of(launch, texture).size();
    launch.set_error(LaunchResult::Error::illegal_address);
  }
  lanes.registers().set(action.results[0], lane, address);
  lanes.registers().set(action.results[1], lane, inside || traps ? 1 : 0);
}

}  // namespace

void sample_texture(simt::LaunchState& launch, const ir::Action& action, const simt::Lanes& lanes) {
  simt::RegisterFile& registers = lanes.registers();
  for_each_texture(launch, action, lanes, [&](LaneMask group, const Texture& texture) {
    PerLane<isa::Coordinates> points{};
    for (std::size_t i = 1; i < action.sources.size(); ++i) {
      const PerLane<std::uint32_t>& coordinates = registers.lanes<std::uint32_t>(action.sources[i].offset);
      auto* point = points.data();
      for_each_lane(group, [&](std::uint32_t lane) { (*point++)[i - 1] = coordinates[lane]; });
    }
    const std::span<const std::byte> texels = texels_of(launch, texture);
    const std::vector<isa::PoisonedTexel> poisoned =
        isa::sample(texture, texels, std::get<action::Sample>(action.what).lookup,
                    std::span(points).first(std::popcount(group)));
    if (texels.empty() || !poisoned.empty())
      report_suspect_fetches(launch, action, lanes.warp, group, texture, poisoned);
    for (std::size_t i = 0; i < action.results.size(); ++i) {
      PerLane<std::uint32_t>& channels = registers.lanes<std::uint32_t>(action.results[i].offset);
      const auto* texel = points.data();
      for_each_lane(group, [&](std::uint32_t lane) { channels[lane] = (*texel++)[i]; });
    }
  });
}

void measure_texture(simt::LaunchState& launch, const ir::Action& action, const simt::Lanes& lanes) {
  for_each_texture(launch, action, lanes, [&](LaneMask group, const Texture& texture) {
    const std::array extents{texture.width, texture.height, texture.depth};
    lanes.registers().fill(action.results[0], group, extents[std::get<action::Extent>(action.what).axis]);
  });
}

void locate_in_surface(simt::LaunchState& launch, const ir::Action& action, const simt::Lanes& lanes) {
  for_each_texture(launch, action, lanes, [&](LaneMask group, const Texture& texture) {
    for_each_lane(group, [&](std::uint32_t lane) { locate(launch, action, lanes, lane, texture); });
  });
}

}  // namespace stridelab::sim
