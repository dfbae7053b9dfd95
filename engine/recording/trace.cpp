#include "recording/trace.hpp"

#include <bit>
#include <optional>

namespace stridelab {
namespace {

std::optional<LaneSeries> evenly_spaced(const PerLane<std::int64_t>& numbers, LaneMask lanes) {
  const auto number = [&](std::uint32_t lane) { return static_cast<std::uint64_t>(numbers[lane]); };
  const std::uint32_t first = first_lane(lanes);
  const LaneMask others = lanes & (lanes - 1);
  std::int32_t stride = 0;
  if (others != 0) {
    const std::uint32_t second = first_lane(others);
    const auto distance = static_cast<std::int64_t>(number(second) - number(first));
    stride =
        static_cast<std::int32_t>(second == first + 1 ? distance : distance / std::int64_t{second - first});
  }
  const auto step = static_cast<std::uint64_t>(std::int64_t{stride});
  const std::uint64_t base = number(first) - step * first;
  std::uint64_t uneven = 0;
  if (lanes == all_lanes) {
    std::uint64_t expected = base;
    for (std::uint32_t lane = 0; lane < warp_size; ++lane, expected += step)
      uneven |= number(lane) ^ expected;
  } else {
    for_each_lane(lanes, [&](std::uint32_t lane) { uneven |= number(lane) ^ (base + step * lane); });
  }
  if (uneven != 0) return std::nullopt;
  return LaneSeries{.base = static_cast<std::int64_t>(base), .stride = stride};
}

}  // namespace

std::string_view to_string(Op op) {
  constexpr std::array names = {"read", "write", "atomic"};
  return names.at(static_cast<std::size_t>(op));
}

std::int64_t Origin::code() const {
  const std::int64_t piece = std::int64_t{index} * 8 + parts - 1 + part;
  return (piece * 4 + static_cast<std::int64_t>(kind)) * warp_size + lane;
}

Origin Origin::from(std::int64_t code) {
  const auto bits = static_cast<std::uint64_t>(code);
  const auto piece = static_cast<std::uint32_t>(bits / warp_size / 4 % 8);
  const std::uint32_t parts = std::bit_floor(piece + 1);
  return {.kind = static_cast<Kind>(bits / warp_size % 4),
          .index = static_cast<std::uint32_t>(bits / warp_size / 4 / 8),
          .lane = static_cast<std::uint32_t>(bits % warp_size),
          .parts = parts,
          .part = piece + 1 - parts};
}

LaneSeries Trace::pack(const PerLane<std::int64_t>& numbers, LaneMask lanes) {
  if (const auto series = evenly_spaced(numbers, lanes)) return *series;
  const auto start = static_cast<std::int64_t>(listed_numbers.size());
  // Idle lanes hold whatever an earlier warp left, which would make equal runs give different traces.
  listed_numbers.resize(listed_numbers.size() + warp_size);
  for_each_lane(lanes, [&](std::uint32_t lane) { listed_numbers[start + lane] = numbers[lane]; });
  return {.base = start, .listed = true};
}

// A handle counts in units of 32 bytes, so that 32 bits reach past any budget.
std::uint32_t Trace::keep_values(const std::byte* values, std::uint32_t width) {
  const auto handle = static_cast<std::uint32_t>(value_bytes.size() / warp_size);
  value_bytes.insert(value_bytes.end(), values, values + std::size_t{width} * warp_size);
  return handle;
}

const std::byte* Trace::value(const TracedAccess& access, std::uint32_t lane) const {
  if (access.values == TracedAccess::no_values) return nullptr;
  return &value_bytes[std::size_t{access.values} * warp_size + std::size_t{lane} * access.width];
}

}  // namespace stridelab
