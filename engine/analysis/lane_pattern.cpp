#include "analysis/lane_pattern.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "device/lane_vectors.hpp"
#include "support/vectorized.hpp"

namespace stridelab::analysis {
namespace {

constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

/// A pattern's fingerprint is the sum of its deltas, each times one of these.
constexpr auto lane_factors = [] {
  PerLane<std::uint64_t> factors{};
  std::uint64_t state = golden_ratio;
  for (std::uint64_t& factor : factors) factor = state = ((state ^ state >> 29) * golden_ratio) | 1;
  return factors;
}();

// A wild offset may be any 64 bits, so differences wrap.
std::int64_t difference(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

STRIDELAB_VECTORIZED bool all_fit(const PerLane<std::int64_t>& deltas, const PerLane<std::int64_t>& offsets,
                                  std::int64_t start) {
  std::int64_t misfit = 0;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane)
    misfit |= difference(offsets[lane], start) ^ deltas[lane];
  return misfit == 0;
}

bool fits(const LanePattern& pattern, const PerLane<std::int64_t>& offsets, std::int64_t start) {
  if (pattern.lanes == all_lanes) return all_fit(pattern.deltas, offsets, start);
  std::int64_t misfit = 0;
  for_each_lane(pattern.lanes, [&](std::uint32_t lane) {
    misfit |= difference(offsets[lane], start) ^ pattern.deltas[lane];
  });
  return misfit == 0;
}

/// Compares every pair of lanes, as numbers of 32 bits. Gives nothing if the keys are too far apart for that.
STRIDELAB_VECTORIZED std::optional<LaneMask> repeated_near_keys(const PerLane<std::int64_t>& keys,
                                                                LaneMask lanes) {
  using namespace simd;
  constexpr std::uint32_t reach = 1U << 30;
  const std::uint64_t origin = static_cast<std::uint64_t>(keys[first_lane(lanes) % warp_size]) - reach;
  // Idle lanes, and the padding before lane 0, get numbers that no key has.
  alignas(32) std::array<std::uint32_t, 8 + warp_size> padded;
  auto* const narrow = reinterpret_cast<Octet*>(padded.data());
  narrow[0] = ~Octet{};
  Quad all_bits{};
#pragma GCC unroll 4
  for (std::size_t octet = 0; octet < octets; ++octet) {
    const Quad low = quad_at(keys.data(), 2 * octet) - origin;
    const Quad high = quad_at(keys.data(), 2 * octet + 1) - origin;
    all_bits |= (low & selection(lanes, 2 * octet)) | (high & selection(lanes, 2 * octet + 1));
    narrow[octet + 1] = __builtin_shufflevector(Octet(low), Octet(high), 0, 2, 4, 6, 8, 10, 12, 14) |
                        Octet((octet_at(own_bits.data(), octet) & lanes) == 0);
  }
  if (union_of(all_bits) >= 2 * std::uint64_t{reach}) return std::nullopt;
  Octet repeated{};
#pragma GCC unroll 4
  for (std::size_t octet = 0; octet < octets; ++octet) {
    Octet same{};
#pragma GCC unroll 32
    for (std::size_t lower = 1; lower < 8 * octet + 8; ++lower)
      same |= Octet(narrow[octet + 1] == octet_at(&padded[lower], 0));
    repeated |= same & octet_at(own_bits.data(), octet);
  }
  return union_of(repeated) & lanes;
}

void find_runs(LanePattern& pattern) {
  const LaneMask lanes = pattern.lanes & ~pattern.repeats;
  LaneMask following = 0;
  for (std::uint32_t lane = 1; lane < warp_size; ++lane) {
    following |= LaneMask{difference(pattern.deltas[lane], pattern.deltas[lane - 1]) == pattern.width}
                 << lane;
  }
  following &= lanes & lanes << 1;
  pattern.run_starts = lanes & ~following;
  pattern.run_ends = lanes & ~(following >> 1);
}

[[gnu::noinline]] void measure(LanePattern& pattern, const Access& access, LaneMask lanes,
                               std::int64_t start) {
  std::int64_t low = 0;
  std::int64_t high = 0;
  std::int64_t phases = 0;
  std::uint64_t sum = (std::uint64_t{lanes} << 8 | access.width) * golden_ratio;
  bool in_order = lanes == all_lanes;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const std::int64_t delta = difference((*access.offsets)[lane], start);
    pattern.deltas[lane] = delta;
    low = std::min(low, delta);
    high = std::max(high, delta);
    phases |= delta;
    sum += static_cast<std::uint64_t>(delta) * lane_factors[lane];
    in_order &= delta == std::int64_t{lane} * access.width;
  });
  pattern.lanes = lanes;
  pattern.lane_count = std::popcount(lanes);
  pattern.width = access.width;
  pattern.low = low;
  pattern.high = high + access.width;
  pattern.in_order = in_order;
  pattern.evenly_spaced = access.evenly_spaced;
  pattern.stride = access.stride;
  pattern.repeats = in_order ? 0 : repeated_lanes(pattern.deltas, lanes);
  pattern.dense = phases % access.width == 0 &&
                  pattern.high - low == std::int64_t{std::popcount(lanes & ~pattern.repeats)} * access.width;
  pattern.has_gaps = std::countl_zero(lanes) + pattern.lane_count + std::countr_zero(lanes) < warp_size;
  pattern.fingerprint = std::max<std::uint64_t>(sum, 1);
  find_runs(pattern);
  pattern.global_costs = {};
  pattern.shared_costs = {};
}

}  // namespace

void PlacedPattern::insert_into(ByteSet& set) const {
  all_ranges([&](ByteRange range) {
    set.insert(range);
    return true;
  });
}

bool PlacedPattern::lies_in(const ByteSet& set) const {
  constexpr std::uint64_t widest_quick_span = 4096;
  if (!pattern->dense && span().size() <= widest_quick_span && set.contains_all(span())) return true;
  return all_ranges([&](ByteRange range) { return set.contains_all(range); });
}

LaneMask repeated_lanes(const PerLane<std::int64_t>& keys, LaneMask lanes) {
  if (const std::optional<LaneMask> repeated = repeated_near_keys(keys, lanes)) return *repeated;
  return lanes_where(lanes, [&](std::uint32_t lane) {
    const auto is_same = [&](std::uint32_t lower) { return keys[lower] == keys[lane]; };
    return lanes_where(lanes & ((1U << lane) - 1), is_same) != 0;
  });
}

PlacedPattern PatternCache::find(const Access& access, LaneMask lanes) {
  const PerLane<std::int64_t>& offsets = *access.offsets;
  const std::int64_t start = offsets[first_lane(lanes) % warp_size];
  const auto last = static_cast<std::uint64_t>(difference(offsets[std::bit_width(lanes | 1) - 1], start));
  const LaneMask others = lanes & (lanes - 1);
  const auto second =
      others == 0 ? 0 : static_cast<std::uint64_t>(difference(offsets[first_lane(others)], start));
  const std::uint64_t key = (std::uint64_t{lanes} << 32) + (last << 16) + (second << 6) + access.width;

  std::uint16_t& place = places_[key * golden_ratio >> (64 - index_bits)];
  if (place == 0) {
    patterns_.emplace_back();
    place = patterns_.size();
  }
  LanePattern& pattern = patterns_[place - 1];
  const bool same_spacing = access.evenly_spaced && pattern.evenly_spaced && access.stride == pattern.stride;
  if (pattern.lanes != lanes || pattern.width != access.width ||
      !(same_spacing || fits(pattern, offsets, start))) {
    measure(pattern, access, lanes, start);
  }
  return {&pattern, start};
}

}  // namespace stridelab::analysis
