#pragma once

#include "gpu/gpu.hpp"

namespace stridelab::gpu::testing {

/// Makes GPU devices whose card is the simulator, so that the rewriter, the probe and the replay run
/// anywhere. Each checked kernel must also get through ptxas. The log starts small, so that it has to grow.
DeviceMaker simulated_gpu_maker();

}  // namespace stridelab::gpu::testing
