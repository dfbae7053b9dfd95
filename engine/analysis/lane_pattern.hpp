#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "analysis/memory_costs.hpp"
#include "device/events.hpp"

namespace stridelab::analysis {

/// How the lanes of one access lie relative to the first of them. A kernel makes few patterns and repeats
/// them at many places, so whatever follows from a pattern alone is worked out once.
struct LanePattern {
  LaneMask lanes = 0;
  LaneMask repeats = 0;  ///< Those lanes whose address a lower lane has too.
  std::uint32_t lane_count = 0;
  std::uint32_t width = 0;
  /// The first and last lanes of each run, which is a group of consecutive lanes whose bytes are adjacent.
  /// The lanes in `repeats` are in no run.
  LaneMask run_starts = 0;
  LaneMask run_ends = 0;
  std::uint64_t fingerprint = 0;  ///< A hash of the lanes, the width and the deltas. It is never 0.
  std::int64_t low = 0;           ///< The bytes touched lie from `low` up to `high`.
  std::int64_t high = 0;
  bool dense = false;     ///< Every byte between them is touched.
  bool in_order = false;  ///< All 32 lanes take part, and each follows straight on from the one before.
  bool has_gaps = false;  ///< An idle lane lies between two that take part.
  bool evenly_spaced = false;
  std::int64_t stride = 0;  ///< Has meaning only if evenly spaced.
  PerLane<std::int64_t> deltas{};

  /// The pattern's costs, cached by the offset of its first lane within a sector or a bank. Zero means not
  /// yet computed.
  mutable std::array<RequestCost, sector_bytes> global_costs{};
  mutable std::array<std::array<RequestCost, bank_bytes>, 2> shared_costs{};  ///< Of a read, and of a write.
};

/// A pattern, and the offset in a buffer at which its first lane lies.
struct PlacedPattern {
  const LanePattern* pattern = nullptr;
  std::int64_t start = 0;

  std::int64_t offset(std::uint32_t lane) const { return start + pattern->deltas[lane]; }
  ByteRange span() const {
    return {static_cast<std::uint64_t>(start + pattern->low),
            static_cast<std::uint64_t>(start + pattern->high)};
  }
  ByteRange bytes(std::uint32_t lane) const {
    const auto begin = static_cast<std::uint64_t>(offset(lane));
    return {begin, begin + pattern->width};
  }
  /// Visits ranges that together hold just the bytes that are touched, until `visit` gives false.
  template <class Visit>
  bool all_ranges(Visit visit) const {
    if (pattern->dense) return visit(span());
    LaneMask ends = pattern->run_ends;
    for (LaneMask starts = pattern->run_starts; starts != 0; starts &= starts - 1, ends &= ends - 1) {
      if (!visit(ByteRange{bytes(first_lane(starts)).begin, bytes(first_lane(ends)).end})) return false;
    }
    return true;
  }
  void insert_into(ByteSet& set) const;
  bool lies_in(const ByteSet& set) const;
};

/// Those of `lanes` whose key a lower lane has too.
LaneMask repeated_lanes(const PerLane<std::int64_t>& keys, LaneMask lanes);

class PatternCache {
 public:
  /// Finds the pattern of `lanes`, which must be some of the access's and not empty. It is valid until the
  /// next call.
  PlacedPattern find(const Access& access, LaneMask lanes);

 private:
  static constexpr std::uint32_t index_bits = 9;

  /// A hash table of indices into `patterns_`, counted from 1. Patterns are large, so they are made only as
  /// they are met.
  std::array<std::uint16_t, 1 << index_bits> places_{};
  std::vector<LanePattern> patterns_;
};

}  // namespace stridelab::analysis
