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
  /// Lanes that follow straight on from one another make a run. Repeats are in none.
  LaneMask run_starts = 0;
  LaneMask run_ends = 0;
  std::uint64_t fingerprint = 0;  ///< Of the lanes, width and deltas. Never 0.
  std::int64_t low = 0;           ///< The bytes touched lie from `low` up to `high`.
  std::int64_t high = 0;
  bool dense = false;     ///< Every byte between them is touched.
  bool in_order = false;  ///< All 32 lanes take part, and each follows straight on from the one before.
  bool has_gaps = false;  ///< An idle lane lies between two that take part.
  bool evenly_spaced = false;
  std::int64_t stride = 0;  ///< Has meaning only if evenly spaced.
  PerLane<std::int64_t> deltas{};

  /// What the counters found, by the first lane's place in its sector or bank. Zero until then.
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
  void insert_into(ByteSet& set) const;
  bool lies_in(const ByteSet& set) const;
};

/// Those of `lanes` whose key a lower lane has too.
LaneMask repeated_lanes(const PerLane<std::int64_t>& keys, LaneMask lanes);

class PatternCache {
 public:
  /// `lanes` are some of the access's, and not none. The pattern lasts until the next call.
  PlacedPattern find(const Access& access, LaneMask lanes);

 private:
  static constexpr std::uint32_t index_bits = 9;

  /// Patterns are large, so a short run makes only those that it meets. Places count from 1.
  std::array<std::uint16_t, 1 << index_bits> places_{};
  std::vector<LanePattern> patterns_;
};

}  // namespace stridelab::analysis
