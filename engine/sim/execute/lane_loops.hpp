#pragma once

#include <cstddef>
#include <cstdint>

#include "recording/trace.hpp"
#include "sim/actions.hpp"

// The loops over a warp's lanes that every memory access needs. Each is built for several instruction sets,
// and the best is chosen when the program starts.
namespace stridelab::sim {

using Offsets = PerLane<std::int64_t>;

struct Survey {
  bool fits = false;  ///< Every lane is aligned, and from 0 to the last offset.
  bool evenly_spaced = false;
  std::int64_t base = 0;
  std::int64_t stride = 0;
};

/// Gives each lane's address, less `origin`.
void compute_offsets(const action::Access& access, const PerLane<std::uint64_t>& bases,
                     const PerLane<std::uint32_t>& indices, std::uint64_t origin, Offsets& offsets);
Survey survey(const Offsets& offsets, LaneMask lanes, std::int64_t last_offset, std::uint32_t width);

/// `values` has `width` bytes for each lane. Those of other lanes are left alone.
void gather(const std::byte* memory, const Offsets& offsets, const Survey& pattern, LaneMask lanes,
            std::uint32_t width, std::byte* values);
/// Gives the lanes that changed nothing.
LaneMask scatter(std::byte* memory, const Offsets& offsets, const Survey& pattern, LaneMask lanes,
                 std::uint32_t width, const std::byte* values);

}  // namespace stridelab::sim
