#include "analysis/shadow.hpp"

#include <algorithm>
#include <bit>

namespace stridelab::analysis {

bool Shadow::add_waiting(const Visit& visit, const PlacedPattern& place) {
  if (waiting_.bytes() > most_waiting_bytes || !WaitingList::can_hold(*place.pattern)) return false;
  kinds_ |= bit_of(visit.kind);
  waiting_.add(visit, place);
  return true;
}

void Shadow::catch_up(AccessSets& sets, const HappensBefore& order, AccessKind next) {
  kinds_ |= bit_of(next);
  if (waiting_.empty()) return;
  waiting_.for_each([&](const Visit& visit, const PlacedPattern& place) {
    fit(place, sets);
    add(visit, place, place.pattern->lanes, sets, order);
  });
  waiting_.clear();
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

bool Shadow::add_tile(const Visit& visit, std::uint64_t tile, AccessSets& sets, const HappensBefore& order) {
  ShadowPlane& cells = plane(visit.kind);
  const StampId present = cells.tile_stamp(tile);
  if (present == ShadowPlane::split) return false;
  if (!Glance(visit, sets).is_behind_tile(present) && !order.is_orphan(visit.stamp.block)) return false;
  cells.set_tile_stamp(tile, sets.intern(visit.stamp));
  return true;
}

// An orphan's access races with every rival that comes later, so one of them stands for the whole set.
void Shadow::add(const Visit& visit, const PlacedPattern& place, LaneMask lanes, AccessSets& sets,
                 const HappensBefore& order) {
  if (lanes == all_lanes && is_one_tile(place) &&
      add_tile(visit, (place.start >> shift_) / warp_size, sets, order)) {
    return;
  }
  ShadowPlane& cells = plane(visit.kind);
  const StampId id = sets.intern(visit.stamp);
  if (order.is_orphan(visit.stamp.block)) {
    for_each_granule(place, lanes & ~place.pattern->repeats, shift_,
                     [&](std::uint32_t lane, std::uint64_t granule) {
                       Cell& cell = cells.at(granule);
                       sets.clear(cell);
                       cell = AccessSets::single(id, lane);
                     });
    return;
  }
  Glance glance(visit, sets);
  for_each_granule(place, lanes, shift_, [&](std::uint32_t lane, std::uint64_t granule) {
    Cell& cell = cells.at(granule);
    if (glance.is_behind(cell, lane)) {
      cell = AccessSets::single(id, lane);
      return;
    }
    if (order.is_orphan(sets.stamp(sets.head(cell).stamp).block)) sets.keep_head_only(cell);
    sets.add(cell, id, lane, visit.barrier_time);
  });
}

void Shadow::reset() {
  if (kinds_ == 0) return;
  kinds_ = 0;
  waiting_.clear();

  if (shift_ == no_granules) return;
  shift_ = no_granules;
  for (ShadowPlane& plane : planes_) plane.reset();
}

}  // namespace stridelab::analysis
