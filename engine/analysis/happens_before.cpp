#include "analysis/happens_before.hpp"

#include <algorithm>
#include <utility>

namespace stridelab::analysis {

LaneMask HappensBefore::lanes_of(std::uint32_t warp) const {
  const std::uint32_t threads = block_threads_ - warp * warp_size;
  return threads >= warp_size ? all_lanes : (LaneMask{1} << threads) - 1;
}

void HappensBefore::block_started(std::uint64_t block, std::uint32_t slot) {
  Block& started = grown_to(blocks_, slot);
  started = {.id = block, .warps = std::move(started.warps)};
  started.warps.resize((block_threads_ + warp_size - 1) / warp_size);
  for (Warp& warp : started.warps) warp.restart(clock_);
}

void HappensBefore::block_ended(std::uint32_t slot) {
  const Block& block = blocks_[slot];
  if (block.id >= orphans_.size()) orphans_.resize(2 * block.id + 1);
  orphans_[block.id] = !block.has_released;
}

bool HappensBefore::is_whole_block(std::span<const LaneMask> lanes) const {
  for (std::uint32_t warp = 0; warp < lanes.size(); ++warp) {
    if (lanes[warp] != lanes_of(warp)) return false;
  }
  return true;
}

Knowledge HappensBefore::settle(Thread& thread) {
  thread.known = unite(thread.known, std::exchange(thread.latest, 0));
  return thread.known;
}

Knowledge HappensBefore::with_own(const Fence& fence, WarpId warp, LaneMask lanes) {
  if (fence.time == 0) return fence.known;
  return graph_.with(fence.known, {warp, lanes, fence.time, fence.barrier_time}, clock_);
}

Knowledge HappensBefore::with_meetings(Knowledge known, const Block& block, std::uint32_t warp,
                                       std::uint32_t lane) {
  const Warp& state = block.warps[warp];
  if (state.meetings.empty()) return known;
  const PerLane<Time>& heard = state.meetings[lane];
  for (LaneMask rest = all_lanes; rest != 0;) {
    const Time time = heard[first_lane(rest)];
    LaneMask alike = 0;
    for_each_lane(rest, [&](std::uint32_t other) { alike |= LaneMask{heard[other] == time} << other; });
    if (time != 0) known = graph_.with(known, {{block.id, warp}, alike, time}, clock_);
    rest &= ~alike;
  }
  return known;
}

void HappensBefore::collect(Pool& pool, Block& block, std::uint32_t warp, LaneMask lanes) {
  std::vector<Thread>& threads = block.warps[warp].threads;
  if (threads.empty()) return;
  Knowledge previous = 0;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const Knowledge known = settle(threads[lane]);
    if (std::exchange(previous, known) != known) pool.known = unite(pool.known, known);
  });
  for (const Reach reach : {own_block, all_blocks}) {
    for (LaneMask rest = lanes; rest != 0;) {
      const Fence fence = threads[first_lane(rest)].fences[reach];
      LaneMask alike = 0;
      for_each_lane(
          rest, [&](std::uint32_t lane) { alike |= LaneMask{threads[lane].fences[reach] == fence} << lane; });
      pool.fenced[reach] = unite(pool.fenced[reach], with_own(fence, {block.id, warp}, alike));
      rest &= ~alike;
    }
  }
}

void HappensBefore::share(const Pool& pool, Warp& warp, LaneMask lanes) {
  warp.threads.resize(warp_size);
  for_each_lane(lanes, [&](std::uint32_t lane) {
    warp.threads[lane] = {.known = pool.known,
                          .fences = {Fence{pool.fenced[own_block]}, Fence{pool.fenced[all_blocks]}}};
  });
}

void HappensBefore::whole_block_met(std::uint32_t slot) {
  Block& block = blocks_[slot];
  block.barrier_time = ++clock_;
  Pool pool{block.known, block.fenced};
  for (std::uint32_t index = 0; index < block.warps.size(); ++index) {
    Warp& warp = block.warps[index];
    if (!warp.threads.empty()) collect(pool, block, index, all_lanes);
    warp.restart(clock_);
  }
  block.known = pool.known;
  block.fenced = pool.fenced;
}

void HappensBefore::part_of_block_met(std::uint32_t slot, std::span<const LaneMask> lanes) {
  Block& block = blocks_[slot];
  ++clock_;
  Pool pool;
  for (std::uint32_t warp = 0; warp < lanes.size(); ++warp) {
    if (lanes[warp] == 0) continue;
    collect(pool, block, warp, lanes[warp]);
    pool.known = graph_.with(pool.known, {{block.id, warp}, lanes[warp], clock_}, clock_);
    if (lanes[warp] == lanes_of(warp)) continue;
    pool.known = graph_.with(pool.known, {{block.id, warp}, all_lanes, block.warps[warp].sync_time}, clock_);
    for_each_lane(lanes[warp],
                  [&](std::uint32_t lane) { pool.known = with_meetings(pool.known, block, warp, lane); });
  }
  for (std::uint32_t warp = 0; warp < lanes.size(); ++warp) {
    if (lanes[warp] == 0) continue;
    share(pool, block.warps[warp], lanes[warp]);
    block.warps[warp].time = clock_;
  }
}

void HappensBefore::warp_synced(std::uint32_t slot, std::uint32_t warp, LaneMask lanes) {
  Block& block = blocks_[slot];
  Warp& state = block.warps[warp];
  state.time = ++clock_;
  if (!state.threads.empty()) {
    Pool pool;
    collect(pool, block, warp, lanes);
    share(pool, state, lanes);
  }
  if (lanes == lanes_of(warp)) {
    state.sync_time = clock_;
    state.meetings.clear();
    return;
  }
  state.meetings.resize(warp_size);
  PerLane<Time> heard{};
  for_each_lane(lanes, [&](std::uint32_t lane) {
    for_each_lane(~lanes, [&](std::uint32_t other) {
      heard[other] = std::max(heard[other], state.meetings[lane][other]);
    });
    heard[lane] = clock_;
  });
  for_each_lane(lanes, [&](std::uint32_t lane) { state.meetings[lane] = heard; });
}

void HappensBefore::fenced(std::uint32_t slot, std::uint32_t warp, LaneMask lanes, Scope scope) {
  Block& block = blocks_[slot];
  Warp& state = block.warps[warp];
  state.time = ++clock_;
  state.threads.resize(warp_size);
  has_fences_ = true;
  has_block_fences_ |= scope == Scope::block;
  Knowledge common = block.known;
  if (state.sync_time != 0)
    common = graph_.with(common, {{block.id, warp}, all_lanes, state.sync_time}, clock_);
  for_each_lane(lanes, [&](std::uint32_t lane) {
    Thread& thread = state.threads[lane];
    const Knowledge known = with_meetings(unite(common, settle(thread)), block, warp, lane);
    thread.fences[own_block] = {known, clock_, block.barrier_time};
    if (scope != Scope::block) thread.fences[all_blocks] = thread.fences[own_block];
  });
}

void HappensBefore::acquire(const Touch& touch, std::uint32_t lane, std::uint64_t audience) {
  const Access& access = touch.access;
  const auto found = channels_.find({access.buffer, touch.place.offset(lane), audience});
  if (found == channels_.end()) return;
  std::vector<Thread>& threads = blocks_[access.slot].warps[access.warp.warp].threads;
  threads.resize(warp_size);
  Thread& thread = threads[lane];
  if (thread.latest_lineage != found->second.lineage) settle(thread);
  thread.latest = found->second.known;
  thread.latest_lineage = found->second.lineage;
}

void HappensBefore::release(const Touch& touch, std::uint32_t lane, Reach reach) {
  const Access& access = touch.access;
  Block& block = blocks_[access.slot];
  std::vector<Thread>& threads = block.warps[access.warp.warp].threads;
  Knowledge known = block.fenced[reach];
  if (!threads.empty()) {
    Fence& fence = threads[lane].fences[reach];
    fence = {with_own(fence, access.warp, LaneMask{1} << lane)};
    known = unite(known, fence.known);
  }
  const ChannelKey key{access.buffer, touch.place.offset(lane), reach == own_block ? block.id : any_block};
  // An atomic passes on what it found, and a store starts afresh.
  if (known == 0) {
    if (access.op == Op::write) channels_.erase(key);
    return;
  }
  Channel& channel = channels_[key];
  if (access.op == Op::write || channel.known == 0) channel = {.lineage = ++lineages_};
  channel.known = unite(channel.known, known);
  block.has_released |= reach == all_blocks;
  has_releases_ |= block.has_released;
}

void HappensBefore::synchronized(const Touch& touch) {
  const Access& access = touch.access;
  const LaneMask lanes = touch.place.pattern->lanes;
  const bool releases = access.ordering == Ordering::release || access.ordering == Ordering::acquire_release;
  const Block& block = blocks_[access.slot];
  const Warp& warp = block.warps[access.warp.warp];
  if (!releases && channels_.empty() && warp.threads.empty() && block.fenced[own_block] == 0) return;
  if (releases && access.op != Op::read) fenced(access.slot, access.warp.warp, lanes, access.scope);
  const bool in_shared = access.space == Space::shared;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    if (access.op != Op::write) {
      acquire(touch, lane, block.id);
      if (!in_shared) acquire(touch, lane, any_block);
    }
    // Nobody can tell that a write has happened if it changed nothing, as when a lock was already taken.
    if (access.op == Op::read || has_lane(access.unchanged, lane)) return;
    if (in_shared || has_block_fences_) release(touch, lane, own_block);
    if (!in_shared) release(touch, lane, all_blocks);
  });
}

bool HappensBefore::is_channel(const Touch& touch, std::uint32_t lane) const {
  const Access& access = touch.access;
  const std::int64_t offset = touch.place.offset(lane);
  return channels_.contains({access.buffer, offset, any_block}) ||
         channels_.contains({access.buffer, offset, access.warp.block});
}

LaneMask HappensBefore::met_lanes(const Access& access, std::uint32_t lane, WarpId other, Time time) const {
  if (other.block != access.warp.block) return 0;
  const Block& block = blocks_[access.slot];
  if (time < block.barrier_time) return all_lanes;
  if (other.warp != access.warp.warp) return 0;
  const Warp& warp = block.warps[other.warp];
  if (time < warp.sync_time) return all_lanes;
  LaneMask lanes = LaneMask{1} << lane;
  if (warp.meetings.empty()) return lanes;
  for (std::uint32_t peer = 0; peer < warp_size; ++peer)
    lanes |= LaneMask{time < warp.meetings[lane][peer]} << peer;
  return lanes;
}

LaneMask HappensBefore::told_lanes(const Access& access, std::uint32_t lane, WarpId other, Time time,
                                   LaneMask wanted) {
  if (is_orphan(other.block)) return 0;
  Block& block = blocks_[access.slot];
  std::vector<Thread>& threads = block.warps[access.warp.warp].threads;
  LaneMask lanes = 0;
  if (!threads.empty()) lanes = graph_.known_lanes(settle(threads[lane]), other, time, wanted);
  if ((wanted & ~lanes) != 0) lanes |= graph_.known_lanes(block.known, other, time, wanted & ~lanes);
  return lanes;
}

}  // namespace stridelab::analysis
