#include "analysis/shadow.hpp"

#include <algorithm>
#include <bit>

namespace stridelab::analysis {

void Shadow::postpone_other_pattern(const Visit& visit, const PlacedPattern& place) {
  constexpr std::size_t looked_at = 4;
  const std::size_t oldest = patterns_.size() - std::min(patterns_.size(), looked_at);
  std::size_t end = patterns_.size();
  while (end > oldest && patterns_[end - 1].serial != place.pattern->serial) --end;
  if (end == oldest) {
    patterns_.push_back(*place.pattern);
    end = patterns_.size();
  }
  waiting_.push_back({visit, place.start, static_cast<std::uint32_t>(end - 1)});
}

void Shadow::catch_up(AccessSets& sets, const HappensBefore& order, AccessKind next) {
  kinds_ |= bit_of(next);
  if (waiting_.empty()) return;
  for (const Waiting& waiting : waiting_) {
    const PlacedPattern place{&patterns_[waiting.pattern], waiting.start};
    fit(place, sets);
    add(waiting.visit, place, place.pattern->lanes, sets, order);
  }
  waiting_.clear();
  patterns_.clear();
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
  if (present != 0 && !order.is_orphan(visit.stamp.block)) {
    const Stamp& older = sets.stamp(present);
    const bool is_needless = older.warp() == visit.stamp.warp() ||
                             (older.block == visit.stamp.block && older.time < visit.barrier_time);
    if (!is_needless) return false;
  }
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
  const bool is_orphan = order.is_orphan(visit.stamp.block);
  // Once there are rivals, the checks look for a thread's own reads, and for the newest atomic.
  const bool is_optional = is_orphan || (visit.kind == AccessKind::read && !has_rivals(visit.kind));
  StampId id = 0;
  StampId known_orphan = 0;
  const auto add_granule = [&](std::uint64_t granule, std::uint32_t lane) {
    const Cell present = cells.get(granule);
    const AccessSets::Member newest = present == 0 ? AccessSets::Member{} : sets.head(present);
    if (present != 0 && (newest.stamp == known_orphan || order.is_orphan(sets.stamp(newest.stamp).block))) {
      known_orphan = newest.stamp;
      if (newest.rest != 0) sets.keep_head_only(cells.at(granule));
      if (is_optional) return;
    }
    if (id == 0) id = sets.intern(visit.stamp);
    Cell& cell = cells.at(granule);
    if (is_orphan) sets.clear(cell);
    if (cell == 0) {
      cell = AccessSets::single(id, lane);
    } else {
      sets.add(cell, id, lane, visit.barrier_time);
    }
  };
  const std::uint32_t granules = place.pattern->width >> shift_;
  for_each_lane(is_orphan ? lanes & ~place.pattern->repeats : lanes, [&](std::uint32_t lane) {
    const std::uint64_t first = place.offset(lane) >> shift_;
    for (std::uint32_t part = 0; part < granules; ++part) add_granule(first + part, lane);
  });
}

void Shadow::reset() {
  if (kinds_ == 0) return;
  kinds_ = 0;
  waiting_.clear();
  if (patterns_.size() > 1) patterns_.clear();
  if (shift_ == no_granules) return;
  shift_ = no_granules;
  for (ShadowPlane& plane : planes_) plane.reset();
}

}  // namespace stridelab::analysis
