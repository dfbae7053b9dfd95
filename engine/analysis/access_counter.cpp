#include "analysis/access_counter.hpp"

#include <algorithm>

#include "analysis/memory_costs.hpp"

namespace stridelab::analysis {
namespace {

PerLane<std::int64_t> addresses_from(const LanePattern& pattern, std::uint32_t start) {
  PerLane<std::int64_t> addresses;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) addresses[lane] = start + pattern.deltas[lane];
  return addresses;
}

RequestCost cost_of(const LanePattern& pattern, Space space, std::uint32_t start, Op op) {
  const PerLane<std::int64_t> addresses = addresses_from(pattern, start);
  if (space == Space::shared) return shared_cost(addresses, pattern.lanes, pattern.width, op);
  return global_cost(addresses, pattern.lanes, pattern.width);
}

void keep_example(SiteCost::Example& example, const ResolvedAccess& resolved, RequestCost cost) {
  const Access& access = resolved.access;
  example = {.warp = access.warp, .lanes = access.lanes, .cost = cost.actual, .least = cost.least};
  std::size_t kept = 0;
  for_each_lane(access.lanes, [&](std::uint32_t lane) {
    if (kept < example.offsets.size()) example.offsets[kept++] = resolved.place.offset(lane);
  });
}

Counters as_counters(const SiteCost& site, Op op) {
  if (is_global(site.space)) {
    if (op == Op::read) return {.global_load_requests = site.requests, .global_load_sectors = site.cost};
    if (op == Op::write) return {.global_store_requests = site.requests, .global_store_sectors = site.cost};
    return {.global_atomic_requests = site.requests, .global_atomic_lanes = site.lanes};
  }
  if (site.space != Space::shared) return {};
  if (op == Op::read) {
    return {.shared_load_requests = site.requests,
            .shared_load_wavefronts = site.cost,
            .shared_load_bank_conflicts = site.cost - site.least};
  }
  if (op == Op::write) {
    return {.shared_store_requests = site.requests,
            .shared_store_wavefronts = site.cost,
            .shared_store_bank_conflicts = site.cost - site.least};
  }
  return {.shared_atomic_requests = site.requests};
}

void add_counters(Launch& launch, SourceLine line, const Counters& counters) {
  launch.counters += counters;
  if (!line.known()) return;
  auto place = std::ranges::lower_bound(launch.lines, line, {}, &LineCounters::line);
  if (place == launch.lines.end() || place->line != line) place = launch.lines.insert(place, {.line = line});
  place->counters += counters;
}

}  // namespace

void AccessCounter::open(SiteCost& site, const Access& access) const {
  site.space = access.space;
  site.moves_fragments = access.fragment != nullptr;
  site.address = scope_.buffer(access.buffer).address;
  site.has_cost = access.op != Op::atomic && (site.space == Space::shared || is_global(site.space));
}

void AccessCounter::update_cost(SiteCost& site, const ResolvedAccess& resolved, RequestCost& cost) {
  const std::uint32_t start = (site.address + resolved.place.start) % sector_bytes;
  if (cost.actual == 0) cost = cost_of(*resolved.place.pattern, site.space, start, resolved.access.op);
  if (site.worst.is_outranked_by(cost.actual, resolved.access.warp)) keep_example(site.worst, resolved, cost);
}

void AccessCounter::add_repeats(const Site& site, const PlacedPattern& place, std::uint64_t count) {
  SiteCost& total = sites_[site.id];
  total.requests += count;
  total.lanes += count * place.pattern->lane_count;
  total.gapped_requests += place.pattern->has_gaps ? count : 0;
  if (!total.has_cost) return;
  const RequestCost cost = cached_cost(total, place, site.op);
  total.cost += count * cost.actual;
  total.least += count * cost.least;
}

void AccessCounter::take_from(AccessCounter& fork, std::span<const SiteId> own_sites) {
  for (SiteId id = 0; id < fork.sites_.size(); ++id) {
    SiteCost& more = fork.sites_[id];
    const SiteCost empty{.space = more.space,
                         .has_cost = more.has_cost,
                         .address = more.address,
                         .moves_fragments = more.moves_fragments};
    SiteCost& site = grown_to(sites_, own_sites[id]);
    if (site.space == Space::host) site = empty;
    site.requests += more.requests;
    site.lanes += more.lanes;
    site.cost += more.cost;
    site.least += more.least;
    site.gapped_requests += more.gapped_requests;
    if (site.worst.is_outranked_by(more.worst.cost, more.worst.warp)) site.worst = more.worst;
    more = empty;
  }
}

void AccessCounter::finish(std::span<const LineActivity> activity, Launch& launch) const {
  launch.lines.reserve(activity.size());
  for (const LineActivity& line : activity) {
    add_counters(launch, line.line, {.warp_steps = line.warp_steps, .active_lanes = line.active_lanes});
  }
  launch.uses.reserve(scope_.used_buffers().size());
  for (const BufferId buffer : scope_.used_buffers()) launch.uses.push_back({.buffer = buffer});
  for (const Site& site : scope_.sites()) {
    const SiteCost& cost = sites_[site.id];
    add_counters(launch, site.line, as_counters(cost, site.op));
    BufferUse& use = launch.uses[site.use];
    use.reads += site.op == Op::read ? cost.lanes : 0;
    use.writes += site.op == Op::write ? cost.lanes : 0;
    use.atomics += site.op == Op::atomic ? cost.lanes : 0;
    use.outside += cost.outside;
  }
}

}  // namespace stridelab::analysis
