#pragma once

#include "gpu/card_device.hpp"

namespace stridelab::gpu::testing {

struct SimulatedModel {
  /// How long an untouched kernel takes. Without it, each one faults.
  std::optional<std::uint64_t> untouched_ns;
  std::uint64_t memory_bytes = 128 << 20;
  bool has_watchdog = false;
};

/// Makes GPU devices whose card is the simulator, so that the rewriter, the probe and the replay run
/// anywhere. Each checked kernel must also get through ptxas. The log starts small, so that it has to grow.
/// The card's memory lies far from the program's addresses, so a pointer that is not translated faults.
DeviceMaker simulated_gpu_maker(GpuOptions options = {}, LaunchLimits limits = {}, SimulatedModel model = {});

}  // namespace stridelab::gpu::testing
