#include "sim/execute/textures.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace stridelab::sim {
namespace {

/// Visits each lane with its texture. A lane whose handle is no texture gets zeros for its results.
template <class Visit>
void for_each_texture(Launch& launch, const Action& action, const Lanes& lanes, Visit visit) {
  for_each_lane(lanes.mask, [&](std::uint32_t lane) {
    const std::uint64_t handle = lanes.registers().get(action.sources[0], lane);
    if (const auto found = launch.device.textures.find(handle); found != launch.device.textures.end()) {
      return visit(lane, found->second);
    }
    for (const Slot result : action.results) lanes.registers().set(result, lane, 0);
    launch.set_error(LaunchResult::Error::illegal_address);
    launch.fault(action, lanes.warp, 1U << lane, fault::StrayAccess{handle});
  });
}

std::span<const std::byte> texels_of(const Memory& memory, const Texture& texture) {
  const Allocation* allocation = memory.nearest(texture.address);
  if (allocation == nullptr || allocation->freed() || !allocation->holds(texture.address, 0)) return {};
  return std::span(allocation->data, allocation->size).subspan(texture.address - allocation->address);
}

}  // namespace

void sample_texture(Launch& launch, const Action& action, const Lanes& lanes) {
  isa::Lookup lookup = std::get<action::Sample>(action.what).lookup;
  const Texture* recent = nullptr;
  std::span<const std::byte> texels;
  for_each_texture(launch, action, lanes, [&](std::uint32_t lane, const Texture& texture) {
    if (&texture != recent) texels = texels_of(launch.device.memory, texture);
    recent = &texture;
    for (std::size_t i = 1; i < action.sources.size(); ++i) {
      lookup.coordinates[i - 1] = lanes.registers().get(action.sources[i], lane);
    }
    const isa::Texel texel = isa::sample(texture, texels, lookup);
    for (std::size_t i = 0; i < texel.size(); ++i) lanes.registers().set(action.results[i], lane, texel[i]);
  });
}

void measure_texture(Launch& launch, const Action& action, const Lanes& lanes) {
  for_each_texture(launch, action, lanes, [&](std::uint32_t lane, const Texture& texture) {
    const std::array extents{texture.width, texture.height, texture.depth};
    lanes.registers().set(action.results[0], lane, extents[std::get<action::Extent>(action.what).axis]);
  });
}

void locate_in_surface(Launch& launch, const Action& action, const Lanes& lanes) {
  using Boundary = action::SurfaceAddress::Boundary;
  const auto& surface = std::get<action::SurfaceAddress>(action.what);
  for_each_texture(launch, action, lanes, [&](std::uint32_t lane, const Texture& texture) {
    const std::uint64_t row_bytes = texture.width * texture.channels * texture.channel_bytes;
    const std::array lasts{row_bytes - surface.width, texture.height - 1, texture.depth - 1};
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
    // A trap goes ahead just past the end of the array, where it is reported as the overrun that it is.
    const bool traps = !inside && surface.boundary == Boundary::trap;
    if (traps) {
      address = texture.address + texels_of(launch.device.memory, texture).size();
      launch.set_error(LaunchResult::Error::illegal_address);
    }
    lanes.registers().set(action.results[0], lane, address);
    lanes.registers().set(action.results[1], lane, inside || traps ? 1 : 0);
  });
}

}  // namespace stridelab::sim
