#include "analysis/event_log.hpp"

#include <algorithm>
#include <ranges>

namespace stridelab::analysis {

void EventLog::add_barrier(std::uint32_t slot, SourceLine line, std::span<const LaneMask> lanes) {
  // If the same threads have just met, and nothing has been logged since, meeting again orders nothing more.
  // The barrier is then needed only if its line is new.
  for (const Event& event : std::views::reverse(events_)) {
    const auto* const earlier = std::get_if<Barrier>(&event);
    if (earlier == nullptr || earlier->slot != slot ||
        !std::ranges::equal(lanes, std::span(masks_).subspan(earlier->first_mask, earlier->warps)))
      break;
    if (earlier->line == line) return;
  }
  events_.emplace_back(Barrier{slot, line, static_cast<std::uint32_t>(masks_.size()),
                               static_cast<std::uint32_t>(lanes.size())});
  masks_.insert(masks_.end(), lanes.begin(), lanes.end());
}

void EventLog::add(const ResolvedAccess& resolved) {
  const Access& access = resolved.access;
  events_.emplace_back(Accessed{access.warp, resolved.place.start, access.slot, resolved.site.id,
                                keep(*resolved.place.pattern), access.unchanged, access.space,
                                access.ordering, access.scope, access.atomic, access.use,
                                access.is_deferred});
}

std::uint32_t EventLog::keep(const LanePattern& pattern) {
  std::uint32_t& place = recent_patterns_[pattern.fingerprint >> 56];
  if (place >= patterns_.size() || patterns_[place].fingerprint != pattern.fingerprint) {
    place = patterns_.size();
    patterns_.push_back(pattern);
  }
  return place;
}

void EventLog::play(const Accessed& event, const Site& site, LaunchChecks& checks) {
  const LanePattern& pattern = patterns_[event.pattern];
  played_.warp = event.warp;
  played_.slot = event.slot;
  played_.line = site.line;
  played_.buffer = site.buffer;
  played_.space = event.space;
  played_.op = site.op;
  played_.ordering = event.ordering;
  played_.scope = event.scope;
  played_.atomic = event.atomic;
  played_.use = event.use;
  played_.width = pattern.width;
  played_.lanes = pattern.lanes;
  checks.check({played_, site, {&pattern, event.start}});
}

void EventLog::play(LaunchChecks& checks, std::span<const SiteId> sites,
                    std::span<const LaneMask> unchanged) {
  auto next_unchanged = unchanged.begin();
  const Overloaded visitor{
      [&](const Accessed& event) {
        played_.unchanged = event.is_deferred ? *next_unchanged++ : event.unchanged;
        play(event, checks.scope.sites()[sites[event.site]], checks);
      },
      [&](const Barrier& event) {
        checks.races.barrier_passed(event.slot, event.line,
                                    std::span(masks_).subspan(event.first_mask, event.warps));
      },
      [&](const WarpSynced& event) { checks.races.warp_synced(event.warp, event.slot, event.lanes); },
      [&](const BlockStarted& event) { checks.block_started(event.block, event.slot); },
      [&](const BlockEnded& event) { checks.races.block_ended(event.slot); },
      [&](const SuspectFetch& event) { checks.textures.fetched(event); },
  };
  for (const Event& event : events_) std::visit(visitor, event);
  events_.clear();
  masks_.clear();
  patterns_.clear();
}

}  // namespace stridelab::analysis
