#pragma once

#include <cstdint>
#include <functional>

#include "device/forking_observer.hpp"
#include "sim/block_runner.hpp"
#include "sim/worker_threads.hpp"

// Runs blocks on several threads, with exactly the outcome that they would have had one after another.
//
// Each thread takes the next batch of blocks and runs it speculatively: its writes go to SpeculativeWrites,
// and its events to a fork of the observer. Batches commit in block order. A batch fails if it read something
// that an earlier batch has since changed, or if it did something that depends on the order of blocks. It is
// then thrown away with all those after it, and the pool stops.
namespace stridelab::sim {

/// The intended length of a batch in a large launch, which takes a millisecond or two.
inline constexpr std::uint64_t instructions_in_a_batch = 1 << 19;

struct ParallelRequest {
  unsigned threads = 0;
  std::uint64_t first_block = 0;
  std::uint64_t end_block = 0;
  std::uint64_t instructions_in_a_block = 0;  ///< The average over the blocks that have ended.
  std::uint64_t longest_block = 0;            ///< See Batch::Common.
  /// Is called now and then on the calling thread, with the number of blocks that have ended.
  std::function<void(std::uint64_t)> progress;
};

struct ParallelResult {
  std::uint64_t next_block = 0;  ///< All the blocks before this one have ended.
  /// The end of the batch that failed, or `next_block` if none did.
  std::uint64_t end_of_failed_batch = 0;
};

/// Runs blocks in parallel until they are all done or a batch fails. No block may be running, and the launch
/// must have no seed. `runner` and `observer` are the launch's own.
ParallelResult run_in_parallel(simt::LaunchState& launch, BlockRunner& runner, ForkingObserver& observer,
                               WorkerThreads& threads, const ParallelRequest& request);

}  // namespace stridelab::sim
