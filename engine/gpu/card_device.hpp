#pragma once

#include <memory>

#include "gpu/card.hpp"
#include "gpu/checked_launch.hpp"
#include "gpu/gpu.hpp"

namespace stridelab::gpu {

/// A device that runs checked kernels on `card`, and has it to itself while it lasts.
std::unique_ptr<Device> make_card_device(std::shared_ptr<Card> card, DeviceContext context,
                                         GpuOptions options, LaunchLimits limits = {});

}  // namespace stridelab::gpu
