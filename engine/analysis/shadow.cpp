#include "analysis/shadow.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace stridelab::analysis {

bool Shadow::claim(const PlacedPattern& place) {
  constexpr std::uint64_t word = 4;
  constexpr std::uint64_t bits = 64;
  if ((kinds_ & ~bit_of(AccessKind::write)) != 0 || shift_ != no_granules || place.pattern->repeats != 0)
    return false;
  const std::size_t needed = place.span().end / word / bits + 1;
  if (needed > claimed_.size()) claimed_.resize(needed + needed / 4);
  return place.all_ranges([&](ByteRange range) {
    const std::uint64_t last = (range.end - 1) / word;
    std::uint64_t taken = 0;
    std::uint64_t mask = UINT64_MAX << range.begin / word % bits;
    for (std::uint64_t at = range.begin / word / bits; at <= last / bits; ++at, mask = UINT64_MAX) {
      if (at == last / bits) mask &= UINT64_MAX >> (bits - 1 - last % bits);
      taken |= std::exchange(claimed_[at], claimed_[at] | mask) & mask;
    }
    return taken == 0;
  });
}

void Shadow::flush_deferred(AccessSets& sets, const HappensBefore& order, AccessKind next) {
  kinds_ |= bit_of(next);
  if (deferred_.empty()) return;
  deferred_.for_each([&](const TimedAccess& timed, const PlacedPattern& place) {
    fit(place, sets);
    add(timed, place, place.pattern->lanes, sets, order);
  });
  deferred_.clear();
}

std::uint32_t Shadow::fit(const PlacedPattern& place, AccessSets& sets) {
  const std::uint32_t shift =
      std::countr_zero(static_cast<std::uint64_t>(place.start) | place.pattern->width);
  if (shift < shift_) {
    if (shift_ != no_granules) {
      for (ShadowPlane& plane : planes_) plane.refine(shift_ - shift, sets);
    }
    shift_ = shift;
  }
  return shift_;
}

bool Shadow::add_tile(const TimedAccess& timed, std::uint64_t tile, AccessSets& sets,
                      const HappensBefore& order) {
  ShadowPlane& cells = plane(timed.kind);
  const EpochId present = cells.tile_epoch(tile);
  if (present == ShadowPlane::split) return false;
  if (!FastPath(timed, sets).is_tile_ordered(present) && !order.is_isolated(timed.epoch.block)) return false;
  cells.set_tile_epoch(tile, sets.intern(timed.epoch));
  return true;
}

// An access by an isolated block races with every conflicting access that comes later, so one such access can
// stand for the whole set.
void Shadow::add(const TimedAccess& timed, const PlacedPattern& place, LaneMask lanes, AccessSets& sets,
                 const HappensBefore& order) {
  if (lanes == all_lanes && is_one_tile(place) &&
      add_tile(timed, (place.start >> shift_) / warp_size, sets, order)) {
    return;
  }
  ShadowPlane& cells = plane(timed.kind);
  const EpochId id = sets.intern(timed.epoch);
  if (order.is_isolated(timed.epoch.block)) {
    for_each_granule(place, lanes & ~place.pattern->repeats, shift_,
                     [&](std::uint32_t lane, std::uint64_t granule) {
                       Cell& cell = cells.at(granule);
                       sets.clear(cell);
                       cell = AccessSets::single(id, lane);
                     });
    return;
  }
  FastPath fast_path(timed, sets);
  for_each_granule(place, lanes, shift_, [&](std::uint32_t lane, std::uint64_t granule) {
    Cell& cell = cells.at(granule);
    if (fast_path.is_ordered(cell, lane)) {
      cell = AccessSets::single(id, lane);
      return;
    }
    if (order.is_isolated(sets.epoch(sets.head(cell).epoch).block)) sets.keep_head_only(cell);
    sets.add(cell, id, lane, timed.barrier_time);
  });
}

void Shadow::reset() {
  if (kinds_ == 0) return;
  if (has(AccessKind::write)) std::ranges::fill(claimed_, 0);
  kinds_ = 0;
  deferred_.clear();
  if (shift_ == no_granules) return;
  shift_ = no_granules;
  for (ShadowPlane& plane : planes_) plane.reset();
}

}  // namespace stridelab::analysis
