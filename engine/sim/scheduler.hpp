#pragma once

#include "device/simt/launch_state.hpp"
#include "ir/decode.hpp"
#include "sim/heap.hpp"
#include "sim/simulator.hpp"
#include "sim/worker_threads.hpp"

namespace stridelab::sim {

/// Runs all of a launch's blocks, and leaves the outcome in `launch.result`.
/// `options.threads` is not 0.
void run_launch(simt::LaunchState& launch, const ir::DecodedKernel& decoded, Heap& heap,
                WorkerThreads& threads, const SimulatorOptions& options);

}  // namespace stridelab::sim
