#include "analysis/shadow_plane.hpp"

#include <numeric>
#include <utility>

namespace stridelab::analysis {

void ShadowPlane::split_tile(std::uint32_t& tile) {
  PerLane<Cell>& cells = cells_.emplace_back();
  if (tile != 0) std::iota(cells.begin(), cells.end(), tile);
  tile = first_split + cells_.size() - 1;
}

void ShadowPlane::refine(std::uint32_t steps, AccessSets& sets) {
  const ShadowPlane coarse = std::exchange(*this, {});
  for (std::uint64_t granule = 0; granule < coarse.tiles_.size() * warp_size; ++granule) {
    const Cell cell = coarse.get(granule);
    if (cell == 0) continue;
    at(granule << steps) = cell;
    for (std::uint64_t part = 1; part < (1U << steps); ++part)
      at((granule << steps) + part) = sets.copy(cell);
  }
}

}  // namespace stridelab::analysis
