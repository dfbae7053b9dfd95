#include "runtime/nested/grid_observer.hpp"

#include <algorithm>

#include "runtime/runtime.hpp"

namespace stridelab::runtime {

void GridObserver::block_started(std::uint64_t block, std::uint32_t slot) {
  ForwardingObserver::block_started(block, slot);
  if (grid_.order) grid_.order->block_started(block, slot);
}

void GridObserver::block_ended(std::uint64_t block, std::uint32_t slot) {
  ForwardingObserver::block_ended(block, slot);
  if (grid_.order) grid_.order->block_ended(slot);
}

void GridObserver::check(const Access& access, LaneMask lanes) {
  LaunchFamily& family = *runtime_.family;
  const bool is_ordered = access.op == Op::atomic || access.ordering != Ordering::weak;
  const bool releases = access.ordering == Ordering::release || access.ordering == Ordering::acquire_release;
  if (is_ordered && access.op != Op::write) family.acquired();
  if (is_ordered && access.op != Op::read && (has_fenced_ || releases)) family.released();
  if (access.op != Op::write && grid_.queue.size() > 0) {
    reading_lines_.insert(access.line);
    if (access.use == ValueUse::polled || access.use == ValueUse::tested) polling_lines_.insert(access.line);
  }
  if (runtime_.memory.buffer(access.buffer).in_library) return;
  // As within a grid, a plain load whose value an atomic checks again is as good as an atomic load.
  FamilyShadow::Touch touch{
      .epoch = {grid_.call, access.line, access.warp,
                grid_.order ? grid_.order->time(access.slot, access.warp.warp) : 0},
      .writes = access.op != Op::read,
      .is_strong = is_ordered || access.use == ValueUse::expected || access.use == ValueUse::filter};
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const auto offset = static_cast<std::uint64_t>((*access.offsets)[lane]);
    touch.lane = lane;
    family.check(touch, access.buffer, {offset, offset + access.width}, has_lane(access.unchanged, lane));
  });
}

void GridObserver::accessed(const Access& access) {
  ForwardingObserver::accessed(access);
  const LaneMask lanes = access.lanes & ~(access.outside | access.misaligned);
  if (lanes == 0 || access.space == Space::local) return;
  if (outlives_launch(access.space)) check(access, lanes);
  if (grid_.order && (access.op == Op::atomic || access.ordering != Ordering::weak))
    grid_.order->synchronized({access, analysis::Site{}, patterns_.find(access, lanes)});
}

void GridObserver::barrier_passed(std::uint64_t block, std::uint32_t slot, SourceLine line,
                                  std::span<const LaneMask> lanes) {
  ForwardingObserver::barrier_passed(block, slot, line, lanes);
  if (!grid_.order) return;
  if (trusts_barriers_ || grid_.order->is_whole_block(lanes)) {
    grid_.order->whole_block_synced(slot);
  } else {
    grid_.order->part_of_block_synced(slot, lanes);
  }
}

void GridObserver::warp_synced(WarpId warp, std::uint32_t slot, LaneMask lanes) {
  ForwardingObserver::warp_synced(warp, slot, lanes);
  if (grid_.order) grid_.order->warp_synced(slot, warp.warp, lanes);
}

void GridObserver::fenced(WarpId warp, std::uint32_t slot, LaneMask lanes, Scope scope) {
  ForwardingObserver::fenced(warp, slot, lanes, scope);
  has_fenced_ |= scope != Scope::block;
  if (grid_.order) grid_.order->fenced(slot, warp.warp, lanes, scope);
}

std::optional<Finding> GridObserver::explain(const Fault& fault) const {
  const Recording& recording = runtime_.recording;
  const LaunchId launch = grid_.launch;
  if (const auto* stray = std::get_if<fault::StrayAccess>(&fault.detail)) {
    if (const EscapedPointer* pointer = runtime_.family->escaped_pointer_at(stray->address))
      return escaped_pointer_used(recording, launch, fault, *pointer);
  }
  const auto* timeout = std::get_if<fault::Timeout>(&fault.detail);
  if (timeout == nullptr || timeout->barrier) return std::nullopt;
  // A loop that has only run out of time may be at work, so its own line must be one that polls.
  const auto reads = [&](SourceLine line) { return reading_lines_.contains(line); };
  const bool waits = timeout->certain || timeout->is_stalled
                         ? reads(fault.line) || std::ranges::any_of(timeout->loop, reads)
                         : polling_lines_.contains(fault.line);
  if (!waits) return std::nullopt;
  return waits_for_child(recording, launch, fault, grid_.queue.first().work.call);
}

void GridObserver::faulted(const Fault& fault) {
  trusts_barriers_ |= std::holds_alternative<fault::BarrierMismatch>(fault.detail);
  if (std::optional<Finding> finding = explain(fault)) {
    runtime_.report(std::move(*finding));
  } else {
    ForwardingObserver::faulted(fault);
  }
}

}  // namespace stridelab::runtime
