#pragma once

#include <driver_types.h>

#include <optional>

#include "device/properties.hpp"

// A device's properties, in the two forms in which CUDA gives them.
namespace stridelab::runtime {

cudaDeviceProp cuda_properties(const DeviceProperties& device);
/// `attribute` is a cudaDeviceAttr. Features that the lab lacks read as 0; numbers that are no attribute, as
/// absent.
std::optional<int> cuda_attribute(const DeviceProperties& device, int attribute);

}  // namespace stridelab::runtime
