#pragma once

#include <memory>

#include "device/device.hpp"

namespace stridelab {

/// A device that interprets PTX a warp at a time. Equal seeds give equal runs on every machine.
std::unique_ptr<Device> make_simulator(DeviceContext context);

}  // namespace stridelab
