#include "analysis/access_counter.hpp"

#include <algorithm>
#include <bit>

#include "analysis/memory_costs.hpp"

namespace stridelab::analysis {
namespace {

PerLane<std::int64_t> addresses_from(const LanePattern& pattern, std::uint32_t start) {
  PerLane<std::int64_t> addresses;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) addresses[lane] = start + pattern.deltas[lane];
  return addresses;
}

std::uint32_t sectors_of(const LanePattern& pattern, std::uint64_t address) {
  const std::uint32_t start = address % sector_bytes;
  std::uint8_t& sectors = pattern.sectors[start];
  if (sectors == 0) sectors = count_sectors(addresses_from(pattern, start), pattern.lanes);
  return sectors;
}

SharedCost wavefronts_of(const LanePattern& pattern, std::uint64_t address, Op op) {
  const std::uint32_t start = address % bank_bytes;
  // Wide loads and stores differ in cost but start on a word, which leaves a place free for the stores.
  const std::uint32_t place = pattern.width > bank_bytes ? static_cast<std::uint32_t>(op) : start;
  SharedCost& cost = pattern.shared_costs[place];
  if (cost.wavefronts == 0)
    cost = shared_cost(addresses_from(pattern, start), pattern.lanes, pattern.width, op);
  return cost;
}

bool has_gaps(LaneMask lanes) {
  const LaneMask packed = lanes >> first_lane(lanes);
  return (packed & (packed + 1)) != 0;
}

void keep_example(SiteCost::Example& example, const Touch& touch, std::uint32_t cost, std::uint32_t least) {
  const Access& access = touch.access;
  example = {.warp = access.warp, .lanes = access.lanes, .cost = cost, .least = least, .width = access.width};
  std::size_t kept = 0;
  for_each_lane(access.lanes, [&](std::uint32_t lane) {
    if (kept < example.offsets.size()) example.offsets[kept++] = touch.place.offset(lane);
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

void AccessCounter::accessed(const Touch& touch) {
  const Access& access = touch.access;
  const LanePattern& pattern = *touch.place.pattern;
  SiteCost& site = grown_to(sites_, touch.site.id);
  if (site.space == Space::host) [[unlikely]] {
    site.space = access.space;
    site.address = scope_.buffer(access.buffer).address;
  }
  site.requests += access.continues_request ? 0 : 1;
  site.lanes += pattern.lane_count;
  if (access.outside != 0) site.outside += std::popcount(access.outside);
  site.gapped_requests += has_gaps(access.lanes) ? 1 : 0;
  if (access.op == Op::atomic) return;

  const std::uint64_t address = site.address + static_cast<std::uint64_t>(touch.place.start);
  std::uint32_t cost = 0;
  std::uint32_t least = 0;
  if (site.space == Space::shared) {
    const SharedCost shared = wavefronts_of(pattern, address, access.op);
    cost = shared.wavefronts;
    least = shared.least;
  } else if (is_global(site.space)) {
    cost = sectors_of(pattern, address);
    least = std::min(cost, (pattern.lane_count * pattern.width + sector_bytes - 1) / sector_bytes);
  }
  site.cost += cost;
  site.least += least;
  if (cost > site.worst.cost) keep_example(site.worst, touch, cost, least);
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
