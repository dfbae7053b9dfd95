#include "sim/interpreter.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

#include "device/simt/barriers.hpp"
#include "device/simt/exchanges.hpp"
#include "device/simt/fragments.hpp"
#include "device/simt/printing.hpp"
#include "device/simt/runtime_calls.hpp"
#include "sim/calls.hpp"
#include "sim/loop_monitor.hpp"
#include "sim/textures.hpp"
#include "support/overloaded.hpp"

namespace stridelab::sim {
namespace {

struct Choice {
  simt::Path path;  ///< With no lanes if none is ready.
  std::uint32_t next_ready = ir::none;
};

Choice take_furthest_behind(simt::Warp& warp) {
  if (warp.paths.size() == 1 && warp.paths[0].state == simt::Path::State::ready) {
    const Choice only{warp.paths[0]};
    warp.paths.clear();
    return only;
  }
  Choice choice{{.step = ir::none}};
  for (const simt::Path& path : warp.paths) {
    if (path.state != simt::Path::State::ready || path.step == choice.path.step) continue;
    choice.next_ready = std::min(choice.next_ready, std::max(path.step, choice.path.step));
    choice.path.step = std::min(choice.path.step, path.step);
  }
  std::erase_if(warp.paths, [&](const simt::Path& path) {
    const bool is_chosen = path.state == simt::Path::State::ready && path.step == choice.path.step;
    if (is_chosen) choice.path.lanes |= path.lanes;
    return is_chosen;
  });
  return choice;
}

/// Makes the paths that have yielded ready again. Returns whether there were any.
bool wake_yielded(simt::Warp& warp) {
  bool found = false;
  for (simt::Path& path : warp.paths) {
    if (path.state != simt::Path::State::yielded) continue;
    path.state = simt::Path::State::ready;
    found = true;
  }
  return found;
}

void read_clock(simt::LaunchState& launch, const ir::Action& action, const simt::Lanes& lanes,
                bool in_nanoseconds) {
  launch.require_serial();
  const std::uint64_t cycle = ++launch.result.instructions;
  std::optional<LaunchResult::ClockUse>& use = launch.result.clock_use;
  if (!use) use = {.warp = lanes.warp.id, .first_cycle = cycle};
  if (use->warp == lanes.warp.id) {
    use->last_cycle = cycle;
    ++use->reads;
  }
  const double rate = launch.request.cycles_per_ns;
  const std::uint64_t now = static_cast<std::uint64_t>(launch.request.start_ns * rate) + cycle;
  lanes.registers().fill(action.results[0], lanes.mask,
                         in_nanoseconds ? static_cast<std::uint64_t>(now / rate) : now);
}

/// A change to the heap cannot be undone, so neither speculation nor a trial may make one.
void require_real_heap(const simt::LaunchState& launch) {
  if (launch.speculation != nullptr) throw simt::SpeculationFailed{};
}

void allocate(simt::LaunchState& launch, Heap& heap, const ir::Action& action, const simt::Lanes& lanes) {
  require_real_heap(launch);
  // An allocation is slow, so it is charged to the instruction budget. That count also decides how soon a
  // stop request is noticed.
  constexpr std::uint64_t instructions_for_each_block = 1000;
  launch.result.instructions += instructions_for_each_block * std::popcount(lanes.mask);
  const SourceLine line = launch.line_of(action, lanes.warp, lanes.mask);
  for_each_lane(lanes.mask, [&](std::uint32_t lane) {
    const std::uint64_t bytes = lanes.registers().get(action.sources[0], lane);
    const std::optional<std::uint64_t> address = heap.allocate(bytes, launch.request.heap_bytes, line);
    if (!address) launch.unsupported(action, lanes, "this many blocks from malloc() in kernels");
    if (*address == 0 && !launch.result.refused_malloc) launch.result.refused_malloc = {line, bytes};
    lanes.registers().set(action.results[0], lane, *address);
  });
}

void release(simt::LaunchState& launch, Heap& heap, const ir::Action& action, const simt::Lanes& lanes) {
  require_real_heap(launch);
  for_each_lane(lanes.mask, [&](std::uint32_t lane) {
    const std::uint64_t address = lanes.registers().get(action.sources[0], lane);
    if (address != 0 && !heap.release(address)) {
      launch.fault(action, lanes.warp, 1U << lane, fault::BadFree{address});
    }
  });
}

void check_set(const simt::LaunchState& launch, const ir::Action& action, const simt::Lanes& lanes,
               std::string_view variable) {
  const LaneMask unset = lanes.registers().predicate(action.sources[0].offset) & lanes.mask;
  if (unset == 0) return;
  if (!variable.empty()) {
    launch.fault(
        action, lanes.warp, unset,
        fault::UnsetVariable{std::string(variable), static_cast<std::uint32_t>(std::popcount(unset))});
  } else if (!launch.has_lost_threads) {
    launch.fault(action, lanes.warp, unset, lanes.warp.context->absent_reads[first_lane(unset)]);
  }
}

void choose_target(const ir::Action& action, const simt::Lanes& lanes) {
  for_each_lane(lanes.mask, [&](std::uint32_t lane) {
    const std::uint64_t index = lanes.registers().get(action.sources[0], lane);
    lanes.warp.add_ready(action.targets[std::min<std::uint64_t>(index, action.targets.size() - 1)],
                         1U << lane);
  });
}

}  // namespace

Interpreter::Interpreter(simt::LaunchState& launch, Heap& heap)
    : launch_(launch), heap_(heap), memory_(launch) {
  runs_.reserve(launch.kernel.straight_runs.size());
  for (const ir::StraightLineRun& run : launch.kernel.straight_runs)
    runs_.push_back({run.weight, run.next, run.taken, run.condition, run.loop});
  if (HistoryRecorder* recorder = launch.observer.history())
    history_ = std::make_unique<simt::HistoryTracker>(launch, *recorder);
  launch.history = history_.get();
}

Interpreter::Turn Interpreter::run(simt::Block& block, simt::Warp& warp, Allowance allowance) {
  allowance_ = allowance;
  while (true) {
    if (warp.paths.empty()) return Turn::blocked;
    const Choice choice = take_furthest_behind(warp);
    if (choice.path.lanes == 0) return wake_yielded(warp) ? Turn::waiting : Turn::blocked;
    if (keeps_history() || paths_ != nullptr || allowance_.accesses != UINT64_MAX) [[unlikely]] {
      follow<true>(block, warp, choice.path.lanes, choice.path.step, choice.next_ready);
    } else {
      follow<false>(block, warp, choice.path.lanes, choice.path.step, choice.next_ready);
    }
    if (launch_.result.instructions >= allowance_.until_instruction || allowance_.accesses == 0) {
      return Turn::interrupted;
    }
  }
}

template <bool IsWatched>
void Interpreter::follow(simt::Block& block, simt::Warp& warp, LaneMask mask, std::uint32_t step,
                         std::uint32_t next_ready) {
  using Kind = ir::KernelStep::Kind;
  const ir::Kernel& kernel = launch_.kernel;
  simt::Lanes lanes{block, warp, mask};
  std::byte* const registers = warp.registers().data();
  const ir::KernelStep* const steps = kernel.steps.data();
  const bool records = IsWatched && keeps_history();
  const bool reports_paths = IsWatched && paths_ != nullptr;

  memory_.begin_stretch();
  for (const ir::KernelStep* next = &steps[step];;) {
    for (; next->run != nullptr; ++next) {
      if (records) history_->compute(*next, lanes);
      next->run(registers, next->slots, lanes.mask, next->mode);
    }
    const ir::KernelStep& current = *next++;
    const Kind kind = current.kind;
    if (records) history_->begin(current, lanes);

    if (kind == Kind::access) {
      if (reports_paths && !paths_->wants_access(warp.id.warp, current.index)) continue;
      memory_.access(current.index, lanes, registers);
      if (records) history_->end_access(kernel.actions[current.index], lanes);
      if (IsWatched && --allowance_.accesses == 0) return warp.add_ready(next - steps, lanes.mask);
      continue;
    }
    if (kind == Kind::assign) {
      if (block.reports_assignments) launch_.assigned(kernel.actions[current.index], lanes);
      continue;
    }
    if (kind == Kind::other) {
      if (!perform(kernel.actions[current.index], lanes, &current - steps)) return;
      continue;
    }

    RunState& run = runs_[current.index];
    run.count(lanes);
    if (reports_paths) paths_->ran(warp.id.warp, current.index, std::popcount(lanes.mask));
    const std::uint64_t instructions = launch_.result.instructions += run.weight;
    step = run.next;
    if (kind == Kind::branch) {
      const LaneMask taken = *reinterpret_cast<const LaneMask*>(registers + run.condition) & lanes.mask;
      if (taken == lanes.mask) {
        step = run.taken;
      } else if (taken != 0) [[unlikely]] {
        const bool taken_first = run.taken < run.next;
        const std::uint32_t later = std::max(run.taken, run.next);
        warp.add_ready(later, taken_first ? lanes.mask & ~taken : taken);
        next_ready = std::min(next_ready, later);
        step = std::min(run.taken, run.next);
        lanes.mask &= taken_first ? taken : ~taken;
      }
    } else if (kind == Kind::repeat) {
      if (repeat_loop(lanes, run.loop))
        return warp.paths.push_back({step, lanes.mask, simt::Path::State::yielded});
    } else if (kind == Kind::leave) {
      continue;
    } else if (kind == Kind::enter_loop) {
      enter_loop(lanes, run.loop);
    }
    if (step >= next_ready || instructions >= allowance_.until_instruction)
      return warp.add_ready(step, lanes.mask);
    next = &steps[step];
  }
}

void Interpreter::enter_loop(const simt::Lanes& lanes, std::uint32_t loop) {
  memory_.begin_stretch();
  simt::LoopState& state = lanes.warp.context->loops[loop];
  state.trips = state.quiet_since = 0;
  state.changes = launch_.changes;
  state.remembered = 0;
  const std::uint32_t passes = launch_.kernel.loops[loop].passes;
  if (lanes.block.counts_passes && passes != ir::none) lanes.registers().fill({passes}, lanes.mask, 0);
}

inline bool Interpreter::repeat_loop(const simt::Lanes& lanes, std::uint32_t loop) {
  const ir::Loop& facts = launch_.kernel.loops[loop];
  if (lanes.block.counts_passes && facts.passes != ir::none) {
    PerLane<std::uint32_t>& passes = lanes.registers().lanes<std::uint32_t>(facts.passes);
    if (lanes.mask == all_lanes) {
      for (std::uint32_t& pass : passes) ++pass;
    } else {
      for_each_lane(lanes.mask, [&](std::uint32_t lane) { ++passes[lane]; });
    }
  }
  simt::LoopState& state = lanes.warp.context->loops[loop];
  ++state.trips;
  return is_due_for_check(facts, state) && check_loop(launch_, lanes, loop);
}

inline bool Interpreter::perform(const ir::Action& action, const simt::Lanes& lanes, std::uint32_t step) {
  if (std::holds_alternative<action::Exit>(action.what)) {
    exit(lanes);
  } else if (std::holds_alternative<action::Barrier>(action.what)) {
    arrive_at_barrier(launch_, lanes, step);
  } else {
    return perform_rare(action, lanes, step);
  }
  return false;
}

bool Interpreter::perform_rare(const ir::Action& action, const simt::Lanes& lanes, std::uint32_t step) {
  using namespace action;
  // Lanes do not simply go on to the next step after a call, or the end of a basic block.
  bool continues = std::visit([]<class What>(const What&) { return !Terminator<What> && !OneOf<What, Call>; },
                              action.what);
  const Overloaded visitor{
      [&](const Exchange&) { continues = exchange(launch_, lanes, step); },
      [&](const MultiplyMatrices& multiply) { multiply_matrices(launch_, multiply.product, action, lanes); },
      [&](const CopySync& sync) {
        launch_.sync_copies(sync, action, lanes);
        if (sync.step == CopyStep::pass) note_barrier_test(launch_, action, lanes);
      },
      [&](const Fence& fence) {
        launch_.observer.fenced(lanes.warp.id, lanes.block.slot, lanes.mask, fence.scope);
      },
      [&](const ActiveMask&) { lanes.registers().fill(action.results[0], lanes.mask, lanes.mask); },
      [&](const ReadClock& clock) { read_clock(launch_, action, lanes, clock.in_nanoseconds); },
      [&](const Sample&) { sample_texture(launch_, action, lanes); },
      [&](const Extent&) { measure_texture(launch_, action, lanes); },
      [&](const SurfaceAddress&) { locate_in_surface(launch_, action, lanes); },
      [&](const Print&) { print(launch_, regions(), action, lanes); },
      [&](const Allocate&) { allocate(launch_, heap_, action, lanes); },
      [&](const Free&) { release(launch_, heap_, action, lanes); },
      [&](const RuntimeCall&) { call_runtime(launch_, regions(), action, lanes); },
      [&](const CheckSet& check) { check_set(launch_, action, lanes, check.variable); },
      [&](const CreateLocal&) { memory_.create_local(action, lanes); },
      [&](const CheckStack&) { check_stack(launch_, action, lanes); },
      [&](const Unsupported& unsupported) { launch_.unsupported(action, lanes, unsupported.what); },
      // No time passes in the simulator. Sleeping only marks a loop as one that polls.
      [](const Sleep&) {},
      [&](const Call&) { call(launch_, lanes, step); },
      [&](const Return&) { return_from_call(launch_, lanes); },
      [&](const Switch&) { choose_target(action, lanes); },
      [&](const Fail&) {
        report_failure(launch_, regions(), action, lanes);
        exit(lanes);
      },
      [](const OneOf<Compute, Move, Receive, MemoryAccess, Assign, Jump, Branch, EnterLoop, Repeat, Barrier,
                     Exit> auto&) { throw std::logic_error("This action has a path of its own"); },
  };
  std::visit(visitor, action.what);
  return continues;
}

void Interpreter::exit(const simt::Lanes& lanes) {
  lanes.warp.live &= ~lanes.mask;
  lanes.block.live_threads -= std::popcount(lanes.mask);
  if (!lanes.warp.paths.empty()) complete_exchanges(launch_, lanes.block, lanes.warp);
  if (lanes.block.live_threads != 0 && lanes.block.barriers_in_use != 0)
    open_full_barriers(launch_, lanes.block);
}

inline void Interpreter::RunState::count(const simt::Lanes& lanes) {
  if (lanes.mask == all_lanes) [[likely]] {
    ++whole_warps;
  } else {
    partial_warps.add(1, std::popcount(lanes.mask), std::popcount(lanes.warp.launched));
  }
}

std::vector<LineActivity> Interpreter::tallies() const {
  std::vector<LineActivity> tallies;
  tallies.reserve(runs_.size());
  for (const RunState& run : runs_) {
    const std::uint64_t lanes = run.whole_warps * warp_size;
    tallies.emplace_back(run.partial_warps).add(run.whole_warps, lanes, lanes);
  }
  return tallies;
}

void Interpreter::take_tallies(Interpreter& other) {
  for (std::size_t i = 0; i < runs_.size(); ++i) {
    const LineActivity more = std::exchange(other.runs_[i].partial_warps, {});
    runs_[i].partial_warps.add(more.warp_steps, more.active_lanes, more.live_lanes);
    runs_[i].whole_warps += std::exchange(other.runs_[i].whole_warps, 0);
  }
}

void Interpreter::count_as_run(std::uint32_t run, std::uint64_t warps, std::uint64_t threads) {
  runs_[run].partial_warps.add(warps, threads, threads);
  launch_.result.instructions += warps * runs_[run].weight;
}

}  // namespace stridelab::sim
