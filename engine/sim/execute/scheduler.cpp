#include "sim/execute/scheduler.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <utility>

#include "sim/execute/barriers.hpp"
#include "sim/execute/exchanges.hpp"
#include "sim/execute/interpreter.hpp"
#include "sim/execute/loop_watch.hpp"
#include "sim/execute/residents.hpp"

namespace stridelab::sim {
namespace {

using Turn = Interpreter::Turn;

constexpr std::uint64_t instructions_between_polls = 1 << 16;
constexpr std::uint64_t longest_turn = 1 << 24;
constexpr std::uint64_t instructions_to_start_a_warp = 16;

constexpr std::size_t blocks_shuffled_together = 8;
constexpr std::uint64_t most_resident_blocks = 1024;
constexpr std::uint64_t most_resident_bytes = 512 << 20;
/// How many rounds blocks may wait on busy memory before it is supposed that they wait for a later block.
constexpr std::uint64_t patience_in_rounds = 1024;

WarpFacts completed(WarpFacts facts, const Launch& launch, const Regions& regions) {
  facts.grid = launch.request.grid;
  facts.block = launch.request.block;
  facts.grid_workspace = launch.request.cooperative ? launch.kernel.grid_workspace : 0;
  facts.dynamic_shared_bytes = launch.request.dynamic_shared_bytes;
  facts.shared_bytes = regions.shared_bytes();
  return facts;
}

bool is_ready(const Warp& warp) {
  return std::ranges::any_of(warp.paths, [](const Path& path) { return path.state <= Path::State::resting; });
}

/// Gives the resident blocks a turn each, round after round. With no seed one block is resident at a time,
/// and more are let in only while those that are there wait for something.
class Scheduler {
 public:
  Scheduler(Launch& launch, const WarpFacts& facts, const SimulatorOptions& options)
      : launch_(launch),
        options_(options),
        request_(launch.request),
        interpreter_(launch),
        residents_(launch, completed(facts, launch, interpreter_.regions())),
        blocks_(request_.grid.count()),
        most_resident_(request_.cooperative ? blocks_
                                            : std::clamp<std::uint64_t>(
                                                  most_resident_bytes / residents_.bytes_for_each_block(), 1,
                                                  most_resident_blocks)),
        warp_order_((request_.block.count() + warp_size - 1) / warp_size) {
    std::iota(warp_order_.begin(), warp_order_.end(), 0);
    if (request_.seed != 0) random_.emplace(request_.seed + facts.launch * 0x9E37'79B9);
  }

  void run() {
    try {
      const std::size_t usual = random_ ? blocks_shuffled_together : 1;
      while (ended_ < blocks_) {
        while (resident_.size() < usual && admit()) {
        }
        run_round();
      }
    } catch (const LaunchEnded&) {  // NOLINT(bugprone-empty-catch): the result says why
    }
    launch_.observer.finished(interpreter_.activity());
  }

 private:
  bool admit() {
    if (residents_.blocks_started() == blocks_ || resident_.size() == most_resident_) return false;
    resident_.push_back(&residents_.start_block());
    return true;
  }

  /// Not std::shuffle, which differs from one standard library to another.
  template <class T>
  void shuffle(std::vector<T>& items) {
    if (!random_) return;
    for (std::size_t left = items.size(); left > 1; --left)
      std::swap(items[left - 1], items[(*random_)() % left]);
  }

  void run_round() {
    const std::uint64_t changes = launch_.changes;
    bool is_any_waiting = false;
    shuffle(resident_);
    for (Block* block : resident_) is_any_waiting |= run_block(*block);
    if (std::erase_if(resident_, [](const Block* block) { return block->live_threads == 0; }) != 0) {
      rounds_waited_ = 0;
    } else if (is_any_waiting && (launch_.changes == changes || ++rounds_waited_ % patience_in_rounds == 0)) {
      if (!admit()) return check_for_deadlock();
      // Every round polls all that wait, so letting them in one by one would take quadratic time.
      for (std::size_t more = resident_.size() / 4; more > 0 && admit();) --more;
    }
  }

  void check_for_deadlock() {
    if (!std::ranges::all_of(resident_, [&](const Block* block) { return is_stuck(launch_, *block); }))
      return;
    for (const Block* block : resident_) {
      for (const Warp& warp : block->warps) {
        const LaneMask cycling = warp.cycling_since == launch_.changes ? warp.cycling : 0;
        for (const Path& path : warp.paths) {
          if ((path.lanes & cycling) != 0) time_out(launch_, warp, path, true);
        }
      }
    }
  }

  /// Whether it seems to be waiting. When it returns, the block has ended or has a warp that can run.
  bool run_block(Block& block) {
    bool is_waiting = false;
    bool is_interrupted = false;
    while (block.live_threads != 0) {
      if (std::ranges::none_of(block.warps, is_ready) && !force_exchanges(launch_, block)) {
        force_barriers(launch_, block);
      }
      if (is_waiting || is_interrupted) return is_waiting;
      shuffle(warp_order_);
      for (const std::uint32_t index : warp_order_) {
        if (!is_ready(block.warps[index])) continue;
        const Turn turn = run_warp(block, block.warps[index]);
        is_waiting |= turn == Turn::waiting;
        is_interrupted |= turn == Turn::interrupted;
      }
    }
    residents_.end_block(block);
    ++ended_;
    last_ending_ = launch_.result.instructions;
    return false;
  }

  Turn run_warp(Block& block, Warp& warp) {
    std::uint64_t& instructions = launch_.result.instructions;
    if (warp.workspace == nullptr) {
      residents_.start_warp(block, warp);
      instructions += instructions_to_start_a_warp;
    }
    // Turns of very different lengths, so that a seed finds both close interleavings and distant ones.
    const std::uint64_t accesses = random_ ? std::uint64_t{1} << (*random_)() % 6 : UINT64_MAX;
    const std::uint64_t end_of_turn = instructions + longest_turn;
    Turn turn = Turn::interrupted;
    do {
      if (instructions >= next_poll_) poll(warp);
      turn = interpreter_.run(block, warp, {next_poll_, accesses});
    } while (turn == Turn::interrupted && instructions >= next_poll_ && instructions < end_of_turn &&
             is_ready(warp));
    if (warp.live == 0) residents_.end_warp(warp);
    return turn == Turn::interrupted && instructions >= end_of_turn ? Turn::waiting : turn;
  }

  void poll(const Warp& warp) {
    const std::uint64_t instructions = launch_.result.instructions;
    if (request_.stop.stop_requested()) launch_.abandon();
    if (instructions >= deadline()) {
      time_out(launch_, warp, *std::ranges::min_element(warp.paths, {}, &Path::step), false);
    }
    if (request_.progress && instructions >= instructions_between_polls) request_.progress(ended_);
    next_poll_ = std::min(instructions + instructions_between_polls, deadline());
  }

  /// The count of instructions at which the launch is given up, unless a block ends first.
  std::uint64_t deadline() const {
    const bool is_bounded = request_.instruction_budget != UINT64_MAX;
    return is_bounded ? request_.instruction_budget : last_ending_ + options_.stall_budget;
  }

  Launch& launch_;
  const SimulatorOptions& options_;
  const LaunchRequest& request_;
  Interpreter interpreter_;
  Residents residents_;
  std::uint64_t blocks_;
  std::uint64_t most_resident_;
  std::vector<std::uint32_t> warp_order_;
  std::optional<std::mt19937_64> random_;
  std::vector<Block*> resident_;
  std::uint64_t ended_ = 0;
  std::uint64_t last_ending_ = 0;  ///< The count of instructions when a block last ended.
  std::uint64_t rounds_waited_ = 0;
  std::uint64_t next_poll_ = 0;
};

}  // namespace

void run_launch(Launch& launch, WarpFacts facts, const SimulatorOptions& options) {
  Scheduler(launch, facts, options).run();
}

}  // namespace stridelab::sim
