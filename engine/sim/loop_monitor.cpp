#include "sim/loop_monitor.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "ir/barrier_state.hpp"

namespace stridelab::sim {
namespace {

// How many iterations a loop makes before it yields to other threads. A polling loop yields as soon as memory
// has stopped changing. The other two limits are for waits that look like work. They are long because
// yielding lets the lanes that have left the loop run ahead of the rest.
constexpr std::uint64_t quiet_trips_before_yield = 4;
constexpr std::uint64_t polling_trips_before_yield = 256;
constexpr std::uint64_t working_trips_before_yield = 1 << 16;

constexpr std::uint64_t largest_fingerprinted_stack = 1024;
constexpr std::uint64_t instructions_in_longest_stall = 10'000'000;

std::uint64_t mix(std::uint64_t fingerprint, std::uint64_t value) {
  const std::uint64_t product = (fingerprint ^ value) * 0x9E37'79B9'7F4A'7C15;
  return (product ^ product >> 32) * 0xD6E8'FEB8'6659'FD93 + 1;
}

std::uint64_t fingerprint(const ir::Loop& loop, simt::WarpContext& context, std::uint32_t lane) {
  std::uint64_t sum = 0;
  for (const ir::Slot slot : loop.state) sum = mix(sum, context.registers.get(slot, lane));
  if (loop.exit == ir::Loop::Exit::registers || !loop.stores) return sum;
  for (std::uint64_t offset = 0; offset < context.local.size(); offset += simt::LocalMemory::word) {
    std::uint32_t word = 0;
    std::memcpy(&word, context.local.at(offset, lane), sizeof word);
    sum = mix(sum, word);
  }
  return sum;
}

/// Returns the lanes whose state is the same as on an earlier iteration. This is Brent's cycle detection:
/// each saved state is kept twice as long as the last, so a cycle of any length is found.
LaneMask repeating_lanes(const ir::Loop& loop, simt::LoopState& state, const simt::Lanes& lanes) {
  simt::WarpContext& context = *lanes.warp.context;
  if (loop.exit == ir::Loop::Exit::memory && loop.stores &&
      context.local.size() > largest_fingerprinted_stack)
    return 0;
  LaneMask repeating = 0;
  for_each_lane(lanes.mask, [&](std::uint32_t lane) {
    const std::uint64_t now = fingerprint(loop, context, lane);
    const bool is_remembered = has_lane(state.remembered, lane);
    if (is_remembered && now == state.fingerprints[lane]) repeating |= 1U << lane;
    if (!is_remembered || std::has_single_bit(state.trips)) state.fingerprints[lane] = now;
  });
  state.remembered |= lanes.mask;
  return repeating;
}

LaneMask cycling_lanes(const simt::LaunchState& launch, const simt::Warp& warp) {
  return warp.cycling_since == launch.changes ? warp.cycling : 0;
}

/// Whether the block can neither change memory nor end, unless another block changes memory first. Lanes
/// that poll in a library's loop are assumed to stay there only if `counts_polling` is set.
bool is_stuck(const simt::LaunchState& launch, const simt::Block& block, bool counts_polling) {
  bool has_blocked_lanes = false;
  bool may_release_them = false;
  for (const simt::Warp& warp : block.warps) {
    const LaneMask cycling = cycling_lanes(launch, warp);
    may_release_them |= cycling != 0 && warp.cycles_through_barrier;
    const LaneMask staying = cycling | (counts_polling ? warp.polling : 0);
    for (const simt::Path& path : warp.paths) {
      if ((path.lanes & ~staying) == 0) continue;
      if (path.state == simt::Path::State::ready || path.state == simt::Path::State::yielded) return false;
      has_blocked_lanes = true;
    }
  }
  return !(has_blocked_lanes && may_release_them);
}

/// Ends the launch with a timeout, which is blamed on `loop` or, if that is `none`, on `line`.
[[noreturn]] void report_timeout(simt::LaunchState& launch, const simt::Warp& warp, LaneMask lanes,
                                 std::uint32_t loop, fault::Timeout timeout, SourceLine line = {}) {
  // The threads may be waiting for one that failed, and a GPU would have ended the launch at that failure.
  if (launch.has_lost_threads) throw simt::LaunchEnded{};
  timeout.instructions = launch.result.instructions;
  if ((timeout.certain || timeout.is_stalled) && warp.barrier_wait_since == launch.changes)
    timeout.barrier = warp.barrier_wait;
  if (loop != ir::none) timeout.loop = launch.kernel.loops[loop].lines;
  if (!timeout.loop.empty()) line = timeout.loop.front();
  if (!line.known()) line = launch.callers_line(warp, lanes);
  launch.observer.faulted({warp.id.thread(first_lane(lanes)), line, std::move(timeout)});
  launch.abandon();
}

}  // namespace

bool check_loop(simt::LaunchState& launch, const simt::Lanes& lanes, std::uint32_t index) {
  const ir::Loop& loop = launch.kernel.loops[index];
  simt::Warp& warp = lanes.warp;
  simt::LoopState& state = warp.context->loops[index];
  if (loop.exit == ir::Loop::Exit::registers) {
    if (const LaneMask endless = repeating_lanes(loop, state, lanes))
      report_timeout(launch, warp, endless, index, {.certain = true});
    return false;
  }
  if (!loop.may_wait) return false;
  if (std::exchange(state.changes, launch.changes) != launch.changes) {
    state.quiet_since = state.trips;
    state.remembered = 0;
  } else if (loop.exit == ir::Loop::Exit::memory && state.trips % check_interval == 0) {
    const LaneMask before = cycling_lanes(launch, warp);
    const LaneMask repeating = repeating_lanes(loop, state, lanes);
    warp.cycles_through_barrier =
        (before != 0 && warp.cycles_through_barrier) || (repeating != 0 && loop.synchronizes);
    warp.cycling = before | repeating;
    warp.cycling_since = launch.changes;
  }
  if ((cycling_lanes(launch, warp) & lanes.mask) != 0) return true;
  if (!loop.polls) return state.trips % working_trips_before_yield == 0;
  if (state.trips - state.quiet_since < quiet_trips_before_yield)
    return state.trips % polling_trips_before_yield == 0;
  if (loop.in_library) {
    warp.polling |= lanes.mask;
    warp.polling_loop = index;
  }
  return true;
}

void note_barrier_test(const simt::LaunchState& launch, const ir::Action& action, const simt::Lanes& lanes) {
  constexpr std::uint64_t unset_state = 0x0101'0101'0101'0101 * std::to_integer<std::uint64_t>(poison);
  const std::uint32_t lane = first_lane(lanes.mask);
  const bool has_passed = lanes.registers().get(action.sources[0], lane) != 0;
  const std::uint64_t state = lanes.registers().get(action.sources[1], lane);
  const std::uint32_t expected = ir::barrier_state::expected_arrivals(state);
  lanes.warp.barrier_wait_since = has_passed ? 0 : launch.changes;
  lanes.warp.barrier_wait = {.line = launch.line_of(action, lanes.warp, lanes.mask),
                             .is_initialized = expected != ir::barrier_state::expected_arrivals(unset_state),
                             .expected_arrivals = expected,
                             .missing_arrivals = ir::barrier_state::missing_arrivals(state)};
}

void check_for_deadlock(simt::LaunchState& launch, std::span<simt::Block* const> blocks, Stall& stall) {
  const auto all_are_stuck = [&](bool counts_polling) {
    return std::ranges::all_of(
        blocks, [&](const simt::Block* block) { return is_stuck(launch, *block, counts_polling); });
  };
  const bool is_stalled = all_are_stuck(true);
  if (!is_stalled || stall.changes != launch.changes)
    stall = {is_stalled ? launch.changes : 0, launch.result.instructions};
  const bool is_certain = is_stalled && all_are_stuck(false);
  const bool has_lasted =
      launch.result.instructions - stall.first_instruction >= instructions_in_longest_stall;
  for (simt::Block* block : blocks) {
    for (simt::Warp& warp : block->warps) {
      for (const simt::Path& path : warp.paths) {
        if (is_certain && (path.lanes & cycling_lanes(launch, warp)) != 0) time_out(launch, warp, path, true);
      }
      const LaneMask polling = std::exchange(warp.polling, 0) & warp.live;
      if (has_lasted && polling != 0)
        report_timeout(launch, warp, polling, warp.polling_loop, {.is_stalled = true});
    }
  }
}

void time_out(simt::LaunchState& launch, const simt::Warp& warp, const simt::Path& path, bool certain) {
  const ir::Kernel& kernel = launch.kernel;
  std::vector<std::uint32_t> steps = warp.context->stacks[first_lane(path.lanes)].calls;
  steps.push_back(path.step);
  std::uint32_t busiest = ir::none;
  SourceLine line = kernel.info.line;
  const auto rank = [&](std::uint32_t loop) {
    return std::pair(!kernel.loops[loop].lines.empty(), warp.context->loops[loop].trips);
  };
  for (std::uint32_t step : steps) {
    while (kernel.steps[step].kind < ir::KernelStep::Kind::jump) ++step;
    const ir::StraightLineRun& run = kernel.straight_runs[kernel.steps[step].index];
    if (!run.lines.empty()) line = run.lines.back();
    const bool enters = kernel.steps[step].kind == ir::KernelStep::Kind::enter_loop;
    for (std::uint32_t loop = enters ? kernel.loops[run.loop].parent : run.loop; loop != ir::none;
         loop = kernel.loops[loop].parent) {
      if (busiest == ir::none || rank(loop) > rank(busiest)) busiest = loop;
    }
  }
  report_timeout(launch, warp, path.lanes, busiest, {.certain = certain}, line);
}

}  // namespace stridelab::sim
