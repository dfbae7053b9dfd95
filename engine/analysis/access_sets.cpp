#include "analysis/access_sets.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "support/error.hpp"

namespace stridelab::analysis {

StampId AccessSets::intern(const Stamp& stamp) {
  // A warp runs for a while, and goes round a few sites.
  constexpr std::size_t looked_at = 8;
  const std::size_t oldest = stamps_.size() - std::min(stamps_.size(), looked_at);
  for (std::size_t id = stamps_.size(); id > oldest && stamps_[id - 1].warp() == stamp.warp(); --id) {
    if (stamps_[id - 1] == stamp) return id;
  }
  if (stamps_.size() + 1 == first_list / warp_size) {
    throw Error("This launch is too large to check for races. Try it with a smaller size.");
  }
  stamps_.push_back(stamp);
  return stamps_.size();
}

Cell AccessSets::push(StampId id, LaneMask lanes, Cell rest) {
  if (rest == 0 && std::has_single_bit(lanes)) return single(id, first_lane(lanes));
  const Member member{id, lanes, rest, rest == 0 ? 1 : head(rest).length + 1};
  if (spare_ == 0) {
    members_.push_back(member);
    return first_list + members_.size() - 1;
  }
  const Cell cell = spare_;
  spare_ = std::exchange(members_[cell - first_list], member).rest;
  return cell;
}

void AccessSets::pop(Cell& cell) {
  if (cell < first_list) {
    cell = 0;
    return;
  }
  const Cell rest = std::exchange(members_[cell - first_list].rest, spare_);
  spare_ = std::exchange(cell, rest);
}

int AccessSets::distance(StampId a, StampId b) const {
  if (stamp(a).block != stamp(b).block) return 2;
  return stamp(a).warp_in_block != stamp(b).warp_in_block ? 1 : 0;
}

void AccessSets::add(Cell& cell, StampId id, std::uint32_t lane, Time barrier_time) {
  const Stamp& added = stamp(id);
  LaneMask lanes = LaneMask{1} << lane;
  while (cell != 0) {
    const Member newest = head(cell);
    const Stamp& older = stamp(newest.stamp);
    if (older.block != added.block) break;
    if (newest.stamp == id) {
      lanes |= newest.lanes;
    } else if (older.time >= barrier_time && (older.warp() != added.warp() || (newest.lanes & ~lanes) != 0)) {
      break;
    }
    pop(cell);
  }
  if (cell != 0 && head(cell).length >= longest_list) {
    Member newest = head(cell);
    pop(cell);
    if (const StampId next = head(cell).stamp; distance(newest.stamp, next) > distance(id, next)) {
      pop(cell);
      cell = push(newest.stamp, newest.lanes, cell);
    }
  }
  cell = push(id, lanes, cell);
}

void AccessSets::keep_head_only(Cell& cell) {
  const Member newest = head(cell);
  clear(cell);
  cell = single(newest.stamp, first_lane(newest.lanes));
}

Cell AccessSets::copy(Cell cell) {
  if (cell < first_list) return cell;
  const Member newest = head(cell);
  return push(newest.stamp, newest.lanes, copy(newest.rest));
}

void AccessSets::reset() {
  stamps_.clear();
  members_.clear();
  spare_ = 0;
}

StampId AccessSets::Collection::moved(StampId id) {
  if (new_ids_[id] == 0) {
    kept_.push_back(sets_.stamp(id));
    new_ids_[id] = kept_.size();
  }
  return new_ids_[id];
}

void AccessSets::Collection::move(Cell& cell) {
  ++cells_;
  Cell* place = &cell;
  while (*place >= first_list) {
    Member& member = sets_.members_[*place - first_list];
    member.stamp = moved(member.stamp);
    place = &member.rest;
  }
  if (*place != 0) *place = single(moved(*place / warp_size), *place % warp_size);
}

void AccessSets::Collection::finish() {
  sets_.stamps_ = std::move(kept_);
  sets_.next_collection_ = std::max(first_collection, 2 * sets_.stamps_.size() + cells_ / 8);
}

}  // namespace stridelab::analysis
