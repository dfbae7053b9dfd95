#pragma once

#include <cstdint>
#include <vector>

#include "analysis/access_sets.hpp"

namespace stridelab::analysis {

/// Strong accesses do not race with one another: they are atomics, most volatile accesses, and loads whose
/// value an atomic checks again.
enum class AccessKind : std::uint8_t { read, write, strong_read, strong_write };

/// One warp's access, as the race check remembers it.
struct TimedAccess {
  Epoch epoch;
  Time barrier_time = 0;
  AccessKind kind = AccessKind::read;
};

/// Accesses that have not been put in shadow memory, because no conflicting access has come yet. A walk
/// through a buffer with a fixed step takes only one entry, whether one warp makes it in a loop or a block's
/// warps take one step each.
class DeferredAccesses {
 public:
  struct Entry {
    TimedAccess timed;  ///< Of the first access.
    std::int64_t start = 0;
    std::int64_t step = 0;
    std::uint32_t count = 1;
    std::uint32_t shape = 0;
    std::uint32_t warp_step = 0;  ///< 0 or 1.
  };

  /// Adds an access to the last entry if it continues that entry's walk, as most do. Returns whether it did.
  [[gnu::always_inline]] bool extend(const TimedAccess& timed, const PlacedPattern& place) {
    if (last_fingerprint_ != place.pattern->fingerprint) return false;
    Entry& last = entries_.back();
    const Epoch& first = last.timed.epoch;
    if (first.block != timed.epoch.block || first.time != timed.epoch.time ||
        first.site != timed.epoch.site || last.timed.kind != timed.kind)
      return false;
    const std::uint32_t warps = timed.epoch.warp_in_block - first.warp_in_block;
    if (last.count == 1) {
      last.step = place.start - last.start;
      last.warp_step = warps == 1 ? 1 : 0;
    }
    if (place.start != last.start + last.step * last.count || warps != last.warp_step * last.count)
      return false;
    last.count += last.step != 0 || warps != 0 ? 1 : 0;
    return true;
  }
  /// The entry of the last access. It stays where it is until `add` or `clear` is called.
  Entry& last() { return entries_.back(); }
  [[gnu::always_inline]] void add(const TimedAccess& timed, const PlacedPattern& place) {
    if (last_fingerprint_ != place.pattern->fingerprint) choose_shape(*place.pattern);
    // A copy of the whole would go through the stack, and stall on the fields that were stored there singly.
    Entry& entry = entries_.emplace_back();
    entry.timed.epoch.block = timed.epoch.block;
    entry.timed.epoch.time = timed.epoch.time;
    entry.timed.epoch.site = timed.epoch.site;
    entry.timed.epoch.warp_in_block = timed.epoch.warp_in_block;
    entry.timed.barrier_time = timed.barrier_time;
    entry.timed.kind = timed.kind;
    entry.start = place.start;
    entry.shape = last_shape_;
  }

  bool empty() const { return entries_.empty(); }
  std::size_t bytes() const { return entries_.size() * sizeof(Entry) + shapes_.size() * sizeof(Shape); }
  void clear();

  /// Calls `visit(const TimedAccess&, const PlacedPattern&)` for each access, in order.
  template <class Visitor>
  void for_each(Visitor visit) const {
    LanePattern pattern;
    for (const Entry& entry : entries_) {
      if (pattern.fingerprint != shapes_[entry.shape].fingerprint) unpack(shapes_[entry.shape], pattern);
      TimedAccess timed = entry.timed;
      for (std::int64_t pass = 0; pass < entry.count; ++pass) {
        visit(timed, PlacedPattern{&pattern, entry.start + pass * entry.step});
        timed.epoch.warp_in_block += entry.warp_step;
      }
    }
  }

  /// Whether a pattern is narrow enough to be kept here.
  static bool can_hold(const LanePattern& pattern) {
    return pattern.high - pattern.low < std::int64_t{1} << 31;
  }

 private:
  static constexpr std::size_t recent_shapes = 4;  ///< How many are searched before another is added.

  /// As much of a LanePattern as a Shadow needs.
  struct Shape {
    std::uint64_t fingerprint = 0;
    LaneMask lanes = 0;
    LaneMask repeats = 0;
    std::uint8_t width = 0;
    bool in_order = false;
    PerLane<std::int32_t> deltas{};
  };

  void choose_shape(const LanePattern& pattern);
  static void unpack(const Shape& shape, LanePattern& pattern);

  std::uint64_t last_fingerprint_ = 0;
  std::uint32_t last_shape_ = 0;
  std::vector<Entry> entries_;
  std::vector<Shape> shapes_;
};

}  // namespace stridelab::analysis
