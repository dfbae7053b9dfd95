#include "sim/scheduler.hpp"

#include <algorithm>

#include "sim/block_runner.hpp"
#include "sim/loop_monitor.hpp"
#include "sim/worker_pool.hpp"

namespace stridelab::sim {
namespace {

constexpr std::size_t blocks_shuffled_together = 8;
constexpr std::uint64_t most_resident_blocks = 1024;
constexpr std::uint64_t most_resident_bytes = 512 << 20;
/// If resident blocks wait for this many rounds while memory keeps changing, they are assumed to be waiting
/// for a block that has not started.
constexpr std::uint64_t rounds_before_admitting = 1024;

// These are counts of instructions.
constexpr std::uint64_t stall_budget_after_an_error = 20'000'000;
constexpr std::uint64_t first_progress = 1 << 16;
constexpr std::uint64_t shortest_serial_period = 1 << 13;
constexpr std::uint64_t least_work_for_a_thread = 1 << 16;

void tell_what_may_be_written(const simt::LaunchState& launch, const ir::StoreRoots& roots,
                              ForkingObserver& observer) {
  const Memory& memory = launch.device.memory;
  std::vector<BufferId> buffers;
  const auto add = [&](std::uint64_t address) {
    if (const Allocation* allocation = memory.nearest(address)) buffers.push_back(allocation->buffer);
  };
  std::ranges::for_each(roots.addresses, add);
  for (const std::uint64_t offset : roots.parameters) {
    add(launch.parameter({ir::Constant::Kind::parameter, ir::Width::b64, sizeof(std::uint64_t), offset}));
  }
  // Registered host memory is always counted as writable. It lies among the host's own memory, so a pointer
  // near one such buffer may be meant for another.
  for (const Allocation& mirror : memory.mirrors()) buffers.push_back(mirror.buffer);
  observer.may_write_only(buffers);
}

/// Idle blocks cannot be skipped while their variables are being recorded, or where skipping would change the
/// order that a seed gives.
bool may_count_idle_blocks(const simt::LaunchState& launch) {
  return launch.request.seed == 0 && !launch.request.cooperative && !launch.observer.wants_assignments();
}

/// Gives each resident block a turn, round after round. With no seed, one block is resident at a time, and
/// more are admitted only while the resident ones wait for something. Between blocks, a large launch is
/// handed to a pool of worker threads for as long as speculation succeeds.
class Scheduler {
 public:
  Scheduler(simt::LaunchState& launch, const ir::DecodedKernel& decoded, Heap& heap, WorkerThreads& threads,
            const SimulatorOptions& options)
      : launch_(launch),
        request_(launch.request),
        options_(options),
        threads_(threads),
        forking_(dynamic_cast<ForkingObserver*>(&launch.observer)),
        runner_(launch, heap, [this](const simt::Warp& warp) { return poll(warp); }),
        idle_(may_count_idle_blocks(launch) ? find_idle_blocks(launch, decoded) : std::nullopt),
        blocks_(idle_ ? idle_->first : request_.grid.count()),
        most_resident_(request_.cooperative
                           ? blocks_
                           : std::clamp<std::uint64_t>(most_resident_bytes / runner_.bytes_for_each_block(),
                                                       1, most_resident_blocks)) {}

  void run() {
    if (forking_ != nullptr && launch_.kernel.store_roots)
      tell_what_may_be_written(launch_, *launch_.kernel.store_roots, *forking_);
    try {
      const std::size_t usual = request_.seed != 0 ? blocks_shuffled_together : 1;
      while (ended_ < blocks_) {
        if (may_try_in_parallel()) try_in_parallel();
        while (resident_.size() < usual && admit()) {
        }
        run_round();
      }
      if (idle_) runner_.count_as_run(*idle_);
    } catch (const simt::LaunchEnded&) {  // NOLINT(bugprone-empty-catch): the result says why
    }
    launch_.finish(runner_.interpreter().tallies());
  }

 private:
  bool may_try_in_parallel() const {
    return launch_.result.instructions >= serial_until_ && ended_ >= end_of_failed_batch_ &&
           resident_.empty() && forking_ != nullptr && request_.seed == 0 && options_.threads > 1;
  }

  void try_in_parallel() {
    const std::uint64_t before = launch_.result.instructions;
    const std::uint64_t each = before / ended_;
    const std::uint64_t blocks_for_a_thread = (least_work_for_a_thread + each - 1) / each;
    const auto threads = static_cast<unsigned>(
        std::min<std::uint64_t>(options_.threads, (blocks_ - ended_) / blocks_for_a_thread));
    if (threads > 1) {
      const std::uint64_t longest_block = std::min(16 * (each + instructions_in_a_batch), stall_budget());
      const auto progress = [this](std::uint64_t ended) { report_progress(ended); };
      const ParallelResult report = run_in_parallel(
          launch_, runner_, *forking_, threads_, {threads, ended_, blocks_, each, longest_block, progress});
      started_ = ended_ = report.next_block;
      end_of_failed_batch_ = report.end_of_failed_batch;
      last_ending_ = launch_.result.instructions;
    }
    // After an attempt that fails early, the scheduler runs serially for eight times as long before it tries
    // again. Failed attempts therefore cost very little in all.
    const bool was_of_use = launch_.result.instructions - before >= threads * least_work_for_a_thread;
    if (end_of_failed_batch_ > ended_)
      serial_period_ = was_of_use ? shortest_serial_period : 8 * serial_period_;
    serial_until_ = launch_.result.instructions + serial_period_;
  }

  bool admit() {
    if (started_ == blocks_ || resident_.size() == most_resident_) return false;
    resident_.push_back(&runner_.start(started_++));
    return true;
  }

  void run_round() {
    const std::uint64_t changes = launch_.changes;
    bool is_any_waiting = false;
    runner_.shuffle(resident_);
    for (simt::Block* block : resident_) {
      is_any_waiting |= runner_.run(*block);
      if (block->live_threads != 0) continue;
      ++ended_;
      last_ending_ = launch_.result.instructions;
    }
    if (std::erase_if(resident_, [](const simt::Block* block) { return block->live_threads == 0; }) != 0) {
      rounds_waited_ = 0;
    } else if (is_any_waiting &&
               (launch_.changes == changes || ++rounds_waited_ % rounds_before_admitting == 0)) {
      if (!admit()) return check_for_deadlock(launch_, resident_, stall_);
      // Every round runs all the waiting blocks, so admitting new ones singly would take quadratic time.
      for (std::size_t more = resident_.size() / 4; more > 0 && admit();) --more;
    }
  }

  std::uint64_t poll(const simt::Warp& warp) {
    const std::uint64_t instructions = launch_.result.instructions;
    if (request_.stop.stop_requested()) launch_.abandon();
    const std::uint64_t deadline = std::min(request_.instruction_budget, last_ending_ + stall_budget());
    if (instructions >= deadline) {
      // A GPU would have ended the launch at the earlier error, so this endless loop is only a consequence of
      // it.
      if (launch_.result.error != LaunchResult::Error::none) throw simt::LaunchEnded{};
      time_out(launch_, warp, *std::ranges::min_element(warp.paths, {}, &simt::Path::step), false);
    }
    if (instructions >= first_progress) report_progress(ended_);
    return std::min(next_poll_after(instructions), deadline);
  }

  /// The idle blocks count as ended, since they will take no time.
  void report_progress(std::uint64_t ended) const {
    if (request_.progress) request_.progress(ended + request_.grid.count() - blocks_);
  }

  /// How many instructions may go by with no block ending.
  std::uint64_t stall_budget() const {
    const bool is_bounded = request_.instruction_budget != UINT64_MAX;
    const std::uint64_t usual = is_bounded ? UINT64_MAX / 2 : options_.stall_budget;
    return launch_.result.error == LaunchResult::Error::none ? usual
                                                             : std::min(usual, stall_budget_after_an_error);
  }

  simt::LaunchState& launch_;
  const LaunchRequest& request_;
  const SimulatorOptions& options_;
  WorkerThreads& threads_;
  ForkingObserver* forking_;
  BlockRunner runner_;
  std::optional<IdleBlocks> idle_;
  std::uint64_t blocks_;  ///< The number of blocks to run, which leaves out the idle ones.
  std::uint64_t most_resident_;
  std::vector<simt::Block*> resident_;
  std::uint64_t started_ = 0;
  std::uint64_t ended_ = 0;
  std::uint64_t last_ending_ = 0;  ///< The count of instructions when a block last ended.
  std::uint64_t rounds_waited_ = 0;
  Stall stall_;

  // Blocks are not run in parallel again before this count of instructions, nor before this block. The first
  // block always runs alone, to show how long a block is and how it uses each allocation.
  std::uint64_t serial_until_ = 1;
  std::uint64_t end_of_failed_batch_ = 0;
  std::uint64_t serial_period_ = shortest_serial_period;
};

}  // namespace

void run_launch(simt::LaunchState& launch, const ir::DecodedKernel& decoded, Heap& heap,
                WorkerThreads& threads, const SimulatorOptions& options) {
  Scheduler(launch, decoded, heap, threads, options).run();
}

}  // namespace stridelab::sim
