#pragma once

#include <cstdint>

#include "recording/trace.hpp"

// What one warp's request costs the memory system. `lanes` is never empty.
namespace stridelab::analysis {

inline constexpr std::uint32_t sector_bytes = 32;
inline constexpr std::uint32_t bank_count = 32;
inline constexpr std::uint32_t bank_bytes = 4;

/// How many 32-byte sectors of global memory the lanes touch.
std::uint32_t count_sectors(const PerLane<std::int64_t>& addresses, LaneMask lanes);

struct SharedCost {
  std::uint32_t wavefronts = 0;
  std::uint32_t least = 0;  ///< What it would take with no bank conflicts.
};

SharedCost shared_cost(const PerLane<std::int64_t>& addresses, LaneMask lanes, std::uint32_t width, Op op);

}  // namespace stridelab::analysis
