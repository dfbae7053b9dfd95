#include "analysis/race_check.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "analysis/phrases.hpp"

namespace stridelab::analysis {
namespace {

/// Whether a lane stores what the write before it left there, be that another lane's or an earlier one.
bool repeats_value(const Touch& touch, std::uint32_t lane) {
  const Access& access = touch.access;
  const LanePattern& pattern = *touch.place.pattern;
  if (!has_lane(pattern.repeats, lane)) return has_lane(access.unchanged, lane);
  std::uint32_t before = lane - 1;
  while (!has_lane(pattern.lanes, before) || pattern.deltas[before] != pattern.deltas[lane]) --before;
  return access.values != nullptr &&
         std::memcmp(access.values + std::size_t{lane} * access.width,
                     access.values + std::size_t{before} * access.width, access.width) == 0;
}

}  // namespace

void RaceCheck::Region::reset() {
  sets.reset();
  for (Shadow& shadow : shadows) shadow.reset();
}

RaceCheck::RaceCheck(LaunchScope& scope) : scope_(scope), order_(scope.launch().block.count()) {}

void RaceCheck::block_started(std::uint64_t block, std::uint32_t slot) {
  order_.block_started(block, slot);
  grown_to(shared_, slot).reset();
}

void RaceCheck::barrier_passed(std::uint32_t slot, SourceLine line, std::span<const LaneMask> lanes) {
  add_once(clues_.barriers, line);
  if (trusts_barriers_ || order_.is_whole_block(lanes)) {
    order_.whole_block_met(slot);
    shared_[slot].reset();
  } else {
    order_.part_of_block_met(slot, lanes);
  }
}

// A library's own memory is no concern of the student's.
void RaceCheck::open(BufferState& state, const Access& access) const {
  const Buffer& buffer = scope_.buffer(access.buffer);
  const bool is_scratch = buffer.in_library || (access.space == Space::shared && scope_.launch().in_library);
  const bool is_fixed = access.space == Space::constant || access.space == Space::texture;
  state.opened = true;
  state.watches_writes = !is_scratch && !is_fixed && access.space != Space::local;
  const bool may_be_written =
      !writable_ || access.space == Space::shared || std::ranges::count(*writable_, access.buffer) > 0;
  state.watches_reads = state.watches_writes && may_be_written;
}

void RaceCheck::learn_from(const RaceCheck& fork, std::span<const SiteId> own_sites) {
  for (const SiteId site : fork.peeks_) peeks_.insert(own_sites[site]);
  for (const SiteId site : fork.adds_) adds_.insert(own_sites[site]);
}

// As in `old = *p; do { ... } while (atomicCAS(p, ...))`, or `if (x > *top) atomicMax(top, x)`.
void RaceCheck::note_peek(const BufferState& state, const Touch& touch) {
  const Access& access = touch.access;
  if (access.op == Op::read) {
    peeks_.insert(touch.site.id);
  } else if (access.op == Op::atomic && access.atomic == AtomicKind::add) {
    adds_.insert(touch.site.id);
  } else if (access.op == Op::atomic && state.last_read && state.last_reader == access.warp) {
    peeks_.insert(*state.last_read);
  }
}

void RaceCheck::check(const Touch& touch, const Visit& visit, Region& region, Shadow& shadow) {
  if (region.sets.wants_collection()) {
    region.sets.collect([&](auto move) {
      for (Shadow& each : region.shadows) {
        for (const AccessKind kind : access_kinds) each.plane(kind).for_each_cell(move);
      }
    });
  }
  shadow.catch_up(region.sets, order_, visit.kind);
  Probe probe{touch, visit, shadow, region.sets, shadow.fit(touch.place, region.sets)};
  LaneMask lanes = touch.place.pattern->lanes;
  if (visit.kind == AccessKind::write) {
    // A thread that stores back what it has just read changes nothing, as in x = min(x, y): it only reads.
    const LaneMask rewriting = rewriting_lanes(probe);
    if (rewriting != lanes) write(probe, lanes & ~rewriting);
    if (rewriting == 0) return;
    lanes = rewriting;
    probe.visit.kind = AccessKind::read;
  }
  if (shadow.has_rivals(probe.visit.kind) && (lanes != all_lanes || !is_ordered_tile(probe)))
    check_lanes(probe, lanes);
  shadow.add(probe.visit, touch.place, lanes, region.sets, order_);
}

/// Whether the access is one tile, whose rivals are whole tiles too, and come before it lane by lane.
bool RaceCheck::is_ordered_tile(const Probe& probe) const {
  if (!probe.shadow.is_one_tile(probe.touch.place)) return false;
  const std::uint64_t tile = (probe.touch.place.start >> probe.shift) / warp_size;
  Glance glance(probe.visit, probe.sets);
  for (const AccessKind kind : access_kinds) {
    if (probe.faces(kind) && !glance.is_behind_tile(probe.shadow.plane(kind).tile_stamp(tile))) return false;
  }
  return true;
}

void RaceCheck::check_lanes(const Probe& probe, LaneMask lanes) {
  for (const AccessKind kind : access_kinds) {
    if (!probe.faces(kind)) continue;
    const ShadowPlane& cells = probe.shadow.plane(kind);
    Glance glance(probe.visit, probe.sets);
    for_each_granule(probe.touch.place, lanes, probe.shift, [&](std::uint32_t lane, std::uint64_t granule) {
      if (!glance.is_behind(cells.get(granule), lane)) check_granule(probe, kind, lane, granule);
    });
  }
}

LaneMask RaceCheck::rewriting_lanes(const Probe& probe) const {
  const Access& access = probe.touch.access;
  const LanePattern& pattern = *probe.touch.place.pattern;
  if (access.unchanged == 0 || !probe.shadow.has(AccessKind::read)) return 0;
  LaneMask lanes = 0;
  for_each_lane(access.unchanged & pattern.lanes & ~pattern.repeats, [&](std::uint32_t lane) {
    Cell cell = probe.shadow.plane(AccessKind::read).get(probe.touch.place.offset(lane) >> probe.shift);
    while (cell != 0 && !has_lane(lanes, lane)) {
      const AccessSets::Member member = probe.sets.head(cell);
      const Stamp& stamp = probe.sets.stamp(member.stamp);
      // A read on a later line belongs to the last pass of a loop, and the values agree only by chance.
      const bool just_before =
          stamp.time == probe.visit.stamp.time && scope_.sites()[stamp.site].line <= access.line;
      if (stamp.warp() == access.warp && just_before) lanes |= member.lanes & LaneMask{1} << lane;
      cell = member.rest;
    }
  });
  return lanes;
}

StampId RaceCheck::write_stamp(const Probe& probe, std::uint32_t lane, Cell reads) {
  Stamp stamp = probe.visit.stamp;
  if (reads != 0 && !has_lane(probe.touch.access.unchanged, lane)) {
    const AccessSets::Member newest = probe.sets.head(reads);
    const Stamp& read = probe.sets.stamp(newest.stamp);
    if (read.warp() == stamp.warp() && read.time == stamp.time && has_lane(newest.lanes, lane))
      stamp.changed_read = read.site + 1;
  }
  return probe.sets.intern(stamp);
}

void RaceCheck::write(const Probe& probe, LaneMask lanes) {
  ShadowPlane& writes = probe.shadow.plane(AccessKind::write);
  const ShadowPlane& reads = probe.shadow.plane(AccessKind::read);
  const LaneMask unchanged = probe.touch.access.unchanged;
  if (lanes == all_lanes && is_ordered_tile(probe)) {
    const std::uint64_t granule = probe.touch.place.start >> probe.shift;
    const StampId id = write_stamp(probe, 0, unchanged == 0 ? reads.get(granule) : 0);
    for (const AccessKind kind : access_kinds) {
      if (probe.shadow.has(kind))
        probe.shadow.plane(kind).set_tile_stamp(granule / warp_size, kind == AccessKind::write ? id : 0);
    }
    return;
  }
  const bool all_plain = !probe.faces(AccessKind::strong_read) && !probe.faces(AccessKind::strong_write);
  Glance at_writes(probe.visit, probe.sets);
  Glance at_reads(probe.visit, probe.sets);
  // Neighbouring lanes mostly follow one read, and so get one stamp.
  StampId id = 0;
  StampId read_id = ShadowPlane::split;
  for_each_granule(probe.touch.place, lanes, probe.shift, [&](std::uint32_t lane, std::uint64_t granule) {
    Cell& cell = writes.at(granule);
    const Cell read = reads.get(granule);
    if (!all_plain || !at_writes.is_behind(cell, lane) || !at_reads.is_behind(read, lane))
      return write_granule(probe, lane, granule);
    const Cell changed = has_lane(unchanged, lane) ? 0 : read;
    if (std::exchange(read_id, changed / warp_size) != changed / warp_size)
      id = write_stamp(probe, lane, changed);
    cell = AccessSets::single(id, lane);
  });
}

// The write plane holds the last write, along with any others that raced with it to store the same value.
void RaceCheck::write_granule(const Probe& probe, std::uint32_t lane, std::uint64_t granule) {
  Cell& writes = probe.shadow.plane(AccessKind::write).at(granule);
  if (const std::optional<Rival> rival = find_rival(probe, lane, writes)) {
    const bool same_value = repeats_value(probe.touch, lane);
    report(probe, lane, granule, *rival, same_value);
    if (same_value) {
      check_changed_reads(probe, lane, granule, writes);
      check_granule(probe, AccessKind::strong_write, lane, granule);
      probe.sets.add(writes, probe.sets.intern(probe.visit.stamp), lane, 0);
      return;
    }
  }
  probe.sets.clear(writes);
  writes =
      AccessSets::single(write_stamp(probe, lane, probe.shadow.plane(AccessKind::read).get(granule)), lane);
  for (const AccessKind kind : {AccessKind::read, AccessKind::strong_write, AccessKind::strong_read}) {
    if (probe.shadow.has(kind) && check_granule(probe, kind, lane, granule)) {
      probe.sets.clear(probe.shadow.plane(kind).at(granule));
    }
  }
}

// Agreeing with an earlier write is harmless, but its thread may have read the old value, or this one.
void RaceCheck::check_changed_reads(const Probe& probe, std::uint32_t lane, std::uint64_t granule,
                                    Cell writes) {
  for (; writes != 0; writes = probe.sets.head(writes).rest) {
    const AccessSets::Member member = probe.sets.head(writes);
    const Stamp stamp = probe.sets.stamp(member.stamp);
    if (stamp.changed_read == 0) continue;
    if (const LaneMask unordered = member.lanes & ~ordered_lanes(probe, lane, member); unordered != 0) {
      report(probe, lane, granule, {stamp.changed_read - 1U, stamp.warp().thread(first_lane(unordered))},
             false);
    }
  }
}

/// Reports a race with the earlier accesses of one kind. False if there are no such accesses.
bool RaceCheck::check_granule(const Probe& probe, AccessKind kind, std::uint32_t lane,
                              std::uint64_t granule) {
  const Cell cell = probe.shadow.plane(kind).get(granule);
  if (cell == 0) return false;
  const std::optional<Rival> rival = find_rival(probe, lane, cell);
  if (!rival) return true;
  const bool reads = probe.touch.access.op == Op::read;
  // Several writes stored one value, and a reader that follows any of them gets it.
  if (kind == AccessKind::write && reads && follows_any(probe, lane, cell)) return true;
  // Whoever drew the last ticket from a counter has seen all the others drawn, and may reset it.
  if (kind == AccessKind::strong_write && (!reads || order_.is_channel(probe.touch, lane)) &&
      scope_.sites()[rival->site].op == Op::atomic &&
      ordered_lanes(probe, lane, probe.sets.head(cell)) != 0) {
    return true;
  }
  report(probe, lane, granule, *rival, false);
  return true;
}

LaneMask RaceCheck::ordered_lanes(const Probe& probe, std::uint32_t lane, const AccessSets::Member& member) {
  const Access& access = probe.touch.access;
  const Stamp& stamp = probe.sets.stamp(member.stamp);
  const LaneMask met = member.lanes & order_.met_lanes(access, lane, stamp.warp(), stamp.time);
  if (met == member.lanes || !order_.was_told_anything(access)) return met;
  // A search that fails is slow, and would only find again what has been reported.
  if (races_.contains({stamp.site, probe.visit.stamp.site, false})) return member.lanes;
  return met |
         (member.lanes & order_.told_lanes(access, lane, stamp.warp(), stamp.time, member.lanes & ~met));
}

std::optional<RaceCheck::Rival> RaceCheck::find_rival(const Probe& probe, std::uint32_t lane, Cell cell) {
  while (cell != 0) {
    const AccessSets::Member member = probe.sets.head(cell);
    if (const LaneMask unordered = member.lanes & ~ordered_lanes(probe, lane, member); unordered != 0) {
      const Stamp& stamp = probe.sets.stamp(member.stamp);
      return Rival{stamp.site, stamp.warp().thread(first_lane(unordered))};
    }
    cell = member.rest;
  }
  return std::nullopt;
}

bool RaceCheck::follows_any(const Probe& probe, std::uint32_t lane, Cell cell) {
  for (; cell != 0; cell = probe.sets.head(cell).rest) {
    if (ordered_lanes(probe, lane, probe.sets.head(cell)) != 0) return true;
  }
  return false;
}

void RaceCheck::report(const Probe& probe, std::uint32_t lane, std::uint64_t granule, const Rival& rival,
                       bool same_value) {
  const Touch& touch = probe.touch;
  const auto offset = static_cast<std::int64_t>(granule << probe.shift);
  Race& race = races_[{rival.site, touch.site.id, same_value}];
  if (race.count == 0) {
    race = {.earlier = {scope_.sites()[rival.site], rival.thread},
            .later = {touch.site, touch.access.warp.thread(lane)},
            .offset = offset,
            .same_value = same_value,
            .moment = scope_.now(),
            .count = 1};
  } else if (offset == touch.place.offset(lane)) {
    ++race.count;
  }
}

bool RaceCheck::is_excused(const Race& race) const {
  const auto is_guess = [&](const Site& read, const Site& atomic) {
    return peeks_.contains(read.id) && atomic.op == Op::atomic && !adds_.contains(atomic.id);
  };
  return is_guess(race.earlier.site, race.later.site) || is_guess(race.later.site, race.earlier.site);
}

void RaceCheck::finish() {
  std::map<BufferId, std::vector<Race>> by_buffer;
  for (const auto& [key, race] : races_) {
    const bool is_library_habit = race.same_value && !race.later.site.line.known();
    if (!is_excused(race) && !is_library_habit) by_buffer[race.later.site.buffer].push_back(race);
  }
  clues_.has_releases = order_.has_releases();
  for (auto& [buffer, races] : by_buffer) {
    std::ranges::sort(races, {}, &Race::moment);
    scope_.add(races.front().moment, describe_races(scope_, races, clues_));
  }
}

}  // namespace stridelab::analysis
