#pragma once

#include <functional>
#include <memory>

#include "gpu/card.hpp"
#include "gpu/checked_launch.hpp"
#include "gpu/gpu.hpp"

namespace stridelab::gpu {

/// Gives a card that nobody else is using.
using CardSource = std::function<std::shared_ptr<Card>()>;

/// A device that runs checked kernels on a card. It takes another if timing a kernel spoils the one it has.
std::unique_ptr<Device> make_card_device(CardSource cards, DeviceContext context, GpuOptions options,
                                         LaunchLimits limits = {});

}  // namespace stridelab::gpu
