#include "sim/batch.hpp"

#include <utility>

namespace stridelab::sim {

Batch::Batch(Common& common, std::unique_ptr<ObserverFork> fork)
    : common_(common),
      fork_(std::move(fork)),
      writes_(common.runner.interpreter().usages(), common.locks),
      launch_{.device = common.launch.device,

              .kernel = common.launch.kernel,
              .request = common.launch.request,
              .observer = *fork_,
              .number = common.launch.number,
              .multiprocessors = common.launch.multiprocessors,
              .speculation = &writes_},
      runner_(launch_, common.runner.interpreter().heap(), [this](const simt::Warp&) { return poll(); }) {}

bool Batch::run_speculatively() {
  instructions_before_ = launch_.result.instructions;
  try {
    for (std::uint64_t number = first_block; number < end_block; ++number) {
      block_deadline_ = launch_.result.instructions + common_.longest_block;
      for (simt::Block& block = runner_.start(number); block.live_threads != 0;) runner_.run(block);
      if (!may_go_on()) return false;
    }
    return true;
  } catch (...) {
    // The blocks will be run again in order. A real failure will happen again then, and one that came from
    // reading stale memory will not.
    return false;
  }
}

bool Batch::may_go_on() const { return launch_.result.instructions < block_deadline_ && fork_->can_commit(); }

std::uint64_t Batch::poll() const {
  if (!may_go_on() || !common_.is_still_wanted(*this)) throw simt::SpeculationFailed{};
  return next_poll_after(launch_.result.instructions);
}

bool Batch::commit() {
  simt::LaunchState& launch = common_.launch;
  if (launch.result.instructions + instructions() >= launch.request.instruction_budget || !writes_.commit())
    return false;
  fork_->commit(writes_.unchanged());
  launch.result.instructions += instructions();
  ++launch.changes;
  common_.runner.interpreter().take_tallies(runner_.interpreter());
  return true;
}

}  // namespace stridelab::sim
