#pragma once

#include <bit>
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

    std::array<std::int64_t, 3> offsets{};  ///< The offsets of its first three lanes.

    /// Whether another request makes a better example: it costs more, or as much in a lower warp.
    bool is_outranked_by(std::uint32_t other_cost, WarpId by) const {
      return other_cost > cost || (by.warp < warp.warp && other_cost == cost);
    }
  };

  Space space = Space::host;  ///< Stays `host` until the site's first access.
  bool has_cost = false;
  std::uint64_t address = 0;  ///< The address of the buffer.
  std::uint64_t requests = 0;
  std::uint64_t lanes = 0;
  std::uint64_t outside = 0;
  std::uint64_t cost = 0;
  std::uint64_t least = 0;            ///< What the same bytes would cost if they were laid out well.
  std::uint64_t gapped_requests = 0;  ///< Those with an idle lane between two busy ones.
  Example worst;
  bool moves_fragments = false;  ///< Its accesses are a matrix instruction's, whose pattern is fixed.
};

/// Counts requests, sectors and wavefronts as Nsight Compute does.
class AccessCounter {
 public:
  explicit AccessCounter(const LaunchScope& scope) : scope_(scope) {}

  /// Counts one request. Its pattern must include the lanes that are out of bounds, since a GPU serves those
  /// too.
  void accessed(const ResolvedAccess& resolved);
  /// Counts more requests like one that `accessed` has had, at the same offset within a sector.
  void add_repeats(const Site& site, const PlacedPattern& place, std::uint64_t count);
  /// Moves a fork's counts here. `own_sites` gives this counter's site for each of the fork's.
  void take_from(AccessCounter& fork, std::span<const SiteId> own_sites);
  /// Fills in the launch's counters, lines and uses.
  void finish(std::span<const LineActivity> activity, Launch& launch) const;

  /// By SiteId.
  const std::vector<SiteCost>& sites() const { return sites_; }

 private:
  void open(SiteCost& site, const Access& access) const;
  static RequestCost& cached_cost(const SiteCost& site, const PlacedPattern& place, Op op) {
    const std::uint64_t address = site.address + place.start;
    return site.space == Space::shared
               ? place.pattern->shared_costs[static_cast<std::size_t>(op)][address % bank_bytes]
               : place.pattern->global_costs[address % sector_bytes];
  }
  /// Computes the pattern's cost if that is not known yet, and keeps the request if it is the site's worst.
  static void update_cost(SiteCost& site, const ResolvedAccess& resolved, RequestCost& cost);

  const LaunchScope& scope_;
  std::vector<SiteCost> sites_;
};

/// Whether loads and stores of this space count as global ones.
constexpr bool is_global(Space space) {
  return space == Space::global || space == Space::managed || space == Space::pinned;
}

[[gnu::always_inline]] inline void AccessCounter::accessed(const ResolvedAccess& resolved) {
  const Access& access = resolved.access;
  const LanePattern& pattern = *resolved.place.pattern;
  SiteCost& site = grown_to(sites_, resolved.site.id);
  if (site.space == Space::host) open(site, access);
  site.requests += access.continues_request ? 0 : 1;
  site.lanes += pattern.lane_count;
  site.gapped_requests += pattern.has_gaps ? 1 : 0;
  if (access.outside != 0) site.outside += std::popcount(access.outside);
  if (!site.has_cost) return;
  RequestCost& cost = cached_cost(site, resolved.place, access.op);
  if (cost.actual == 0 || site.worst.is_outranked_by(cost.actual, access.warp))
    update_cost(site, resolved, cost);
  site.cost += cost.actual;
  site.least += cost.least;
}

}  // namespace stridelab::analysis
