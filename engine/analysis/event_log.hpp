#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "analysis/launch_checks.hpp"
#include "support/overloaded.hpp"

namespace stridelab::analysis {

/// A log of speculative blocks' accesses to allocations, and of the events that order them. They are checked
/// when the blocks commit.
class EventLog {
 public:
  struct BlockStarted {
    std::uint64_t block = 0;
    std::uint32_t slot = 0;
  };
  struct BlockEnded {
    std::uint32_t slot = 0;
  };
  struct WarpSynced {
    WarpId warp;
    std::uint32_t slot = 0;
    LaneMask lanes = 0;
  };

  void add(const OneOf<BlockStarted, BlockEnded, WarpSynced, SuspectFetch> auto& event) {
    events_.emplace_back(event);
  }
  void add_barrier(std::uint32_t slot, SourceLine line, std::span<const LaneMask> lanes);
  /// Logs an access, without its values.
  void add(const ResolvedAccess& resolved);

  std::size_t bytes() const {
    return events_.size() * sizeof(Event) + patterns_.size() * sizeof(LanePattern);
  }
  /// Hands all the events to `checks`, and empties the log. `sites` maps the sites that were logged to those
  /// of `checks`, and `unchanged` is as for ObserverFork::commit.
  void play(LaunchChecks& checks, std::span<const SiteId> sites, std::span<const LaneMask> unchanged);

 private:
  struct Barrier {
    std::uint32_t slot = 0;
    SourceLine line;
    std::uint32_t first_mask = 0;
    std::uint32_t warps = 0;
  };
  struct Accessed {
    WarpId warp;
    std::int64_t start = 0;
    std::uint32_t slot = 0;
    SiteId site = 0;
    std::uint32_t pattern = 0;
    LaneMask unchanged = 0;
    Space space = Space::global;
    Ordering ordering = Ordering::weak;
    Scope scope = Scope::device;
    AtomicKind atomic = AtomicKind::other;
    ValueUse use = ValueUse::other;
    bool is_deferred = false;
  };
  using Event = std::variant<Accessed, Barrier, WarpSynced, BlockStarted, BlockEnded, SuspectFetch>;

  std::uint32_t keep(const LanePattern& pattern);
  void play(const Accessed& event, const Site& site, LaunchChecks& checks);

  Access played_;  ///< It is reused, since few of its fields are logged.
  std::vector<Event> events_;
  std::vector<LaneMask> masks_;
  std::vector<LanePattern> patterns_;
  /// A cache of indices into `patterns_`, by fingerprint.
  std::array<std::uint32_t, 256> recent_patterns_{};
};

}  // namespace stridelab::analysis
