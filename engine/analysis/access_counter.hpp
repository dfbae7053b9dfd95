#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/launch_scope.hpp"

namespace stridelab::analysis {

/// What the requests of one site cost: in sectors for global memory, and in wavefronts for shared memory.
struct SiteCost {
  /// The costliest request, to show a student.
  struct Example {
    WarpId warp;
    LaneMask lanes = 0;
    std::uint32_t cost = 0;
    std::uint32_t least = 0;
    std::uint32_t width = 0;
    std::array<std::int64_t, 3> offsets{};  ///< Of its first lanes.
  };

  Space space = Space::host;  ///< Stays `host` until the site's first access.
  std::uint64_t address = 0;  ///< Of the buffer.
  std::uint64_t requests = 0;
  std::uint64_t lanes = 0;
  std::uint64_t outside = 0;
  std::uint64_t cost = 0;
  std::uint64_t least = 0;            ///< What the same bytes would cost if they were laid out well.
  std::uint64_t gapped_requests = 0;  ///< Those with an idle lane between two busy ones.
  Example worst;
};

/// Counts requests, sectors and wavefronts as Nsight Compute does.
class AccessCounter {
 public:
  explicit AccessCounter(const LaunchScope& scope) : scope_(scope) {}

  /// The pattern is that of all the access's lanes, since a GPU serves those that are out of bounds too.
  void accessed(const Touch& touch);
  /// Fills in the launch's counters, lines and uses.
  void finish(std::span<const LineActivity> activity, Launch& launch) const;

  /// By SiteId.
  const std::vector<SiteCost>& sites() const { return sites_; }

 private:
  const LaunchScope& scope_;
  std::vector<SiteCost> sites_;
};

/// Whether loads and stores of this space count as global ones.
constexpr bool is_global(Space space) {
  return space == Space::global || space == Space::managed || space == Space::pinned;
}

}  // namespace stridelab::analysis
