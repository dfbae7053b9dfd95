#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "device/simt/history_tracker.hpp"
#include "device/simt/launch_state.hpp"
#include "device/simt/memory_unit.hpp"
#include "sim/heap.hpp"

namespace stridelab::sim {

/// Is told what each warp runs, in more detail than events give.
class PathObserver {
 public:
  virtual ~PathObserver() = default;
  /// The block's warp with this number is at a memory access, which is given by its number among the kernel's
  /// actions. The access is made, and its events follow, only if this returns true.
  virtual bool wants_access(std::uint32_t warp, std::uint32_t action) = 0;
  /// Some lanes of the block's warp with this number have reached the end of a straight-line run.
  virtual void ran(std::uint32_t warp, std::uint32_t run, std::uint32_t lanes) = 0;
};

/// Runs a warp's steps. Of its ready paths, the one with the lowest step always goes first, which makes
/// diverged lanes meet again where a GPU's would.
class Interpreter {
 public:
  /// How long a warp may run. Its turn ends when either limit is reached.
  struct Allowance {
    std::uint64_t until_instruction = 0;  ///< Compared with the launch's count.
    std::uint64_t accesses = UINT64_MAX;
  };

  /// Why a warp's turn ended.
  enum class Turn : std::uint8_t {
    blocked,  ///< Every lane has exited, or waits for others to arrive somewhere.
    waiting,  ///< Some lanes are in a loop that seems to wait for another thread.
    interrupted,
  };

  Interpreter(simt::LaunchState& launch, Heap& heap);

  void report_paths_to(PathObserver& observer) { paths_ = &observer; }
  Heap& heap() const { return heap_; }
  const simt::Regions& regions() const { return memory_.regions(); }
  const simt::Usages& usages() const { return memory_.usages(); }
  Turn run(simt::Block& block, simt::Warp& warp, Allowance allowance);
  /// Counts what another interpreter of the same kernel has run as this one's.
  void take_tallies(Interpreter& other);
  /// Counts a straight-line run for warps that are known to go through it with all their threads, without
  /// running them.
  void count_as_run(std::uint32_t run, std::uint64_t warps, std::uint64_t threads);
  /// The counts for each straight-line run.
  std::vector<LineActivity> tallies() const;

 private:
  /// All that the end of a straight-line run needs, in one cache line.
  struct alignas(64) RunState {
    // These are copied from its ir::StraightLineRun.
    std::uint32_t weight = 0;
    std::uint32_t next = 0;
    std::uint32_t taken = 0;
    std::uint32_t condition = 0;
    std::uint32_t loop = 0;
    std::uint64_t whole_warps = 0;  ///< How many times all 32 lanes have run it together.
    LineActivity partial_warps;     ///< The other times.

    void count(const simt::Lanes& lanes);
  };

  bool keeps_history() const { return history_ && history_->is_open(); }
  /// Runs until the lanes exit or wait, reach `next_ready`, or use up the allowance. It is compiled twice, so
  /// that a launch with no history, no PathObserver and no limit on its accesses pays nothing for them.
  template <bool IsWatched>
  void follow(simt::Block& block, simt::Warp& warp, LaneMask mask, std::uint32_t step,
              std::uint32_t next_ready);
  void enter_loop(const simt::Lanes& lanes, std::uint32_t loop);
  /// Counts an iteration. Returns whether the lanes should yield to other threads.
  bool repeat_loop(const simt::Lanes& lanes, std::uint32_t loop);

  /// Carries out an action. Returns whether the lanes go straight on to the next step. If not, they have
  /// exited or joined the warp's paths.
  bool perform(const ir::Action& action, const simt::Lanes& lanes, std::uint32_t step);
  /// The same for all but exits and barriers, which are too common to pay for setting up its visitor.
  bool perform_rare(const ir::Action& action, const simt::Lanes& lanes, std::uint32_t step);
  void exit(const simt::Lanes& lanes);

  simt::LaunchState& launch_;
  Heap& heap_;
  simt::MemoryUnit memory_;
  std::vector<RunState> runs_;
  Allowance allowance_;
  PathObserver* paths_ = nullptr;
  std::unique_ptr<simt::HistoryTracker> history_;
};

}  // namespace stridelab::sim
