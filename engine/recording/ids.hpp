#pragma once

#include <cstdint>

namespace stridelab {

// Positions in a Recording's lists.
using BufferId = std::uint32_t;
using CallId = std::uint32_t;
using LaunchId = std::uint32_t;
using VariableId = std::uint32_t;

}  // namespace stridelab
