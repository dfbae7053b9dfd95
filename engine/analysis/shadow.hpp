#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "analysis/access_sets.hpp"
#include "analysis/deferred_accesses.hpp"
#include "analysis/shadow_plane.hpp"

namespace stridelab::analysis {

inline constexpr std::array access_kinds = {AccessKind::write, AccessKind::read, AccessKind::strong_write,
                                            AccessKind::strong_read};

constexpr unsigned bit_of(AccessKind kind) { return 1U << static_cast<unsigned>(kind); }

/// Returns the kinds of access that can race with `kind`, as bits.
constexpr unsigned conflicting_kinds(AccessKind kind) {
  using enum AccessKind;
  constexpr std::array<unsigned, 4> conflicts = {
      bit_of(write) | bit_of(strong_write),
      bit_of(read) | bit_of(write) | bit_of(strong_read) | bit_of(strong_write), bit_of(write),
      bit_of(read) | bit_of(write)};
  return conflicts[static_cast<std::size_t>(kind)];
}

/// The race check's quick test for the common case. A cell passes if it is empty, or if its one access was
/// made by the same thread, or by the same block before its last barrier. Such a cell cannot race with the
/// new access, and can simply be overwritten.
class FastPath {
 public:
  FastPath(const TimedAccess& timed, const AccessSets& sets) : timed_(timed), sets_(sets) {}

  bool is_ordered(Cell cell, std::uint32_t lane) {
    if (cell == 0) return true;
    if (AccessSets::is_list(cell)) return false;
    const AccessSets::Member member = sets_.head(cell);
    if (member.epoch != last_) look_at(member.epoch);
    return (member.lanes & (before_barrier_ | (same_warp_ & LaneMask{1} << lane))) != 0;
  }
  /// The same test for a whole tile, which a warp touches with one granule for each lane, in order.
  bool is_tile_ordered(EpochId tile) {
    return tile != ShadowPlane::split && is_ordered(AccessSets::single(tile, 0), 0);
  }

 private:
  void look_at(EpochId id) {
    const Epoch& older = sets_.epoch(id);
    last_ = id;
    same_warp_ = older.warp() == timed_.epoch.warp() ? all_lanes : 0;
    before_barrier_ = older.block == timed_.epoch.block && older.time < timed_.barrier_time ? all_lanes : 0;
  }

  const TimedAccess& timed_;
  const AccessSets& sets_;
  EpochId last_ = 0;
  LaneMask same_warp_ = 0;
  LaneMask before_barrier_ = 0;
};

/// Calls `visit(lane, granule)` for granules of 2^`shift` bytes.
template <class Visitor>
void for_each_granule(const PlacedPattern& place, LaneMask lanes, std::uint32_t shift, Visitor visit) {
  const std::uint32_t granules = place.pattern->width >> shift;
  for (std::uint32_t part = 0; part < granules; ++part) {
    for_each_lane(lanes, [&](std::uint32_t lane) { visit(lane, (place.offset(lane) >> shift) + part); });
  }
}

/// Shadow memory for one copy of a buffer: the earlier accesses that a later one could race with. They are
/// kept for each granule, which is the largest power of two of bytes that no access so far has split.
///
/// Between one barrier and the next, most buffers are only read, or only updated by atomics, or have each
/// word written at most once. Such accesses cannot race with one another, so they are deferred in a list,
/// which is usually thrown away unread.
class Shadow {
 public:
  bool may_conflict(AccessKind kind) const { return (kinds_ & conflicting_kinds(kind)) != 0; }
  bool has(AccessKind kind) const { return (kinds_ & bit_of(kind)) != 0; }

  /// Defers an access. Returns false if it must be checked now, or if the list is too long.
  [[gnu::always_inline]] bool defer(const TimedAccess& timed, const PlacedPattern& place) {
    if (timed.kind == AccessKind::write ? !claim(place) : may_conflict(timed.kind)) return false;
    if (deferred_.extend(timed, place)) return true;
    if (deferred_.bytes() > most_deferred_bytes || !DeferredAccesses::can_hold(*place.pattern)) return false;
    kinds_ |= bit_of(timed.kind);
    deferred_.add(timed, place);
    return true;
  }
  DeferredAccesses::Entry& last_deferred() { return deferred_.last(); }
  /// Moves the deferred accesses into the planes, before an access of the kind `next` is checked against
  /// them.
  void flush_deferred(AccessSets& sets, const HappensBefore& order, AccessKind next);

  /// Splits the granules if an access is finer than they are. Returns the base-2 logarithm of their size.
  std::uint32_t fit(const PlacedPattern& place, AccessSets& sets);
  /// Whether an access that has been fitted is exactly one tile.
  bool is_one_tile(const PlacedPattern& place) const {
    return place.pattern->in_order && place.pattern->width == 1U << shift_ &&
           place.start % (std::int64_t{warp_size} << shift_) == 0;
  }
  /// Records some lanes of an access. It must have been through `fit`. If it is a plain write, it must be the
  /// first access to its bytes.
  void add(const TimedAccess& timed, const PlacedPattern& place, LaneMask lanes, AccessSets& sets,
           const HappensBefore& order);

  ShadowPlane& plane(AccessKind kind) { return planes_[static_cast<std::size_t>(kind)]; }
  void reset();

 private:
  static constexpr std::uint32_t no_granules = 8;
  static constexpr std::size_t most_deferred_bytes = 16 << 20;

  /// Marks the words of a write. Returns whether it is the first access to each, and so can be deferred.
  bool claim(const PlacedPattern& place);
  bool add_tile(const TimedAccess& timed, std::uint64_t tile, AccessSets& sets, const HappensBefore& order);

  unsigned kinds_ = 0;
  std::uint32_t shift_ = no_granules;
  DeferredAccesses deferred_;
  std::vector<std::uint64_t> claimed_;  ///< A bit for each word of 4 bytes that a deferred write has touched.
  std::array<ShadowPlane, access_kinds.size()> planes_;
};

}  // namespace stridelab::analysis
