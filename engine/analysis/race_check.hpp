#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "analysis/happens_before.hpp"
#include "analysis/race.hpp"
#include "analysis/shadow.hpp"

namespace stridelab::analysis {

/// Finds two threads of a launch that touch one byte, one of them writing, with nothing to order them.
class RaceCheck {
 public:
  /// One warp's loop over a buffer, whose reads only lengthen the last entry among the deferred accesses. Any
  /// other access to the buffer ends it, and so does any synchronisation.
  struct Walk {
    static constexpr std::int64_t ended = -1;

    std::int64_t next = ended;  ///< Where its next access will start.
    std::int64_t step = 0;
    WarpId warp;
    Time clock = 0;
    std::uint32_t* count = nullptr;  ///< That of the entry.
  };

  explicit RaceCheck(LaunchScope& scope);

  /// Says which allocations the kernel can write. Reads of any other cannot race, and so need not be
  /// remembered.
  void may_write_only(std::span<const BufferId> buffers) {
    writable_.emplace(buffers.begin(), buffers.end());
  }
  void block_started(std::uint64_t block, std::uint32_t slot);
  void block_ended(std::uint32_t slot) { order_.block_ended(slot); }
  /// The lanes of the access must be in bounds and aligned.
  void accessed(const ResolvedAccess& resolved);
  /// Makes the last access, which was a plain read with a form, a step of `walk` if it can be. No other check
  /// may need to see the later steps. The walk must last as long as this check.
  void expect_walk(const ResolvedAccess& resolved, Walk& walk);
  /// Takes an access of the walk's form in place of `accessed`, if it is the next step. Returns whether it
  /// is.
  [[gnu::always_inline]] bool continue_walk(const Access& access, Walk& walk) const {
    if (walk.next != access.start || walk.warp != access.warp || walk.clock != order_.clock()) return false;
    walk.next += walk.step;
    *walk.count += walk.step != 0 ? 1 : 0;
    return true;
  }
  void barrier_passed(std::uint32_t slot, SourceLine line, std::span<const LaneMask> lanes);
  /// After a mismatch, every barrier counts as one that the whole block passed. The threads that miss it have
  /// exited or have been reported already.
  void barrier_mismatched() { trusts_barriers_ = true; }
  void warp_synced(WarpId warp, std::uint32_t slot, LaneMask lanes) {
    order_.warp_synced(slot, warp.warp, lanes);
  }
  void fenced(WarpId warp, std::uint32_t slot, LaneMask lanes, Scope scope) {
    order_.fenced(slot, warp.warp, lanes, scope);
  }
  void finish();

  bool trusts_barriers() const { return trusts_barriers_; }
  bool has_seen_fences() const { return order_.has_fences(); }
  /// Whether plain reads of a buffer that the launch has used can change anything here.
  bool checks_reads(UseId use) const {
    return use >= buffers_.size() || !buffers_[use].opened || buffers_[use].watches_reads;
  }
  /// Merges in what a fork has learned, if it found no race. `own_sites` maps the fork's sites to this
  /// check's.
  void learn_from(const RaceCheck& fork, std::span<const SiteId> own_sites);

 private:
  /// Global memory, or the shared memory of one block.
  struct Region {
    AccessSets sets;
    std::vector<Shadow> shadows;  ///< By UseId.

    void reset();
  };
  struct BufferState {
    DeferredAccesses::Entry* deferred = nullptr;  ///< The entry of the buffer's last access, if it has one.
    Walk* walk = nullptr;                         ///< The walk that lengthens that entry, if any.
    bool opened = false;
    bool watches_reads = false;
    bool watches_writes = false;
  };
  /// One access that is being checked, with the shadow memory that it is checked against.
  struct Query {
    const ResolvedAccess& resolved;
    TimedAccess timed;
    Shadow& shadow;
    AccessSets& sets;
    std::uint32_t shift = 0;

    /// Whether the buffer has had accesses of a kind that could race with this one.
    bool may_conflict_with(AccessKind kind) const {
      return (conflicting_kinds(timed.kind) & bit_of(kind)) != 0 && shadow.has(kind);
    }
  };
  /// An earlier access that is not ordered before the present one.
  struct Conflict {
    SiteId site = 0;
    ThreadId thread;
  };

  static bool is_plain(const Access& access) {
    return access.op != Op::atomic && access.ordering == Ordering::weak;
  }
  bool is_weak_volatile(const Access& access) const;
  AccessKind kind_of(const Access& access) const;
  TimedAccess timed_access(const ResolvedAccess& resolved) const;
  void open(BufferState& state, const Access& access) const;
  void check(const ResolvedAccess& resolved, const TimedAccess& timed, Region& region, Shadow& shadow);
  bool is_ordered_tile(const Query& query) const;
  void check_lanes(const Query& query, LaneMask lanes);
  void write(const Query& query, LaneMask lanes);
  /// Returns the epoch to record for a lane's write to a granule that has had these reads.
  static EpochId write_epoch(const Query& query, std::uint32_t lane, Cell reads);
  void write_granule(const Query& query, std::uint32_t lane, std::uint64_t granule);
  void check_changed_reads(const Query& query, std::uint32_t lane, std::uint64_t granule, Cell writes);
  bool check_granule(const Query& query, AccessKind kind, std::uint32_t lane, std::uint64_t granule);
  LaneMask rewriting_lanes(const Query& query) const;
  LaneMask ordered_lanes(const Query& query, std::uint32_t lane, const AccessSets::Member& member);
  std::optional<Conflict> find_conflict(const Query& query, std::uint32_t lane, Cell cell);
  bool follows_any(const Query& query, std::uint32_t lane, Cell cell);
  void report(const Query& query, std::uint32_t lane, std::uint64_t granule, const Conflict& conflict,
              bool same_value);
  bool is_excused(const Race& race) const;

  LaunchScope& scope_;
  HappensBefore order_;
  Region global_;
  std::vector<Region> shared_;        ///< By slot.
  std::vector<BufferState> buffers_;  ///< By UseId.
  std::optional<std::vector<BufferId>> writable_;
  bool trusts_barriers_ = false;
  RaceClues clues_;
  std::map<std::tuple<SiteId, SiteId, bool>, Race> races_;  ///< By earlier site, later site and same_value.
};

// A plain load whose value an atomic checks again is as good as an atomic load. A stale value only makes a
// compare-and-swap fail, or makes a filter let a needless atomic through.
inline AccessKind RaceCheck::kind_of(const Access& access) const {
  const bool is_weak = is_plain(access)
                           ? access.use != ValueUse::expected && access.use != ValueUse::filter
                           : access.ordering == Ordering::volatile_access && is_weak_volatile(access);
  if (access.op == Op::read) return is_weak ? AccessKind::read : AccessKind::strong_read;
  return is_weak ? AccessKind::write : AccessKind::strong_write;
}

[[gnu::always_inline]] inline TimedAccess RaceCheck::timed_access(const ResolvedAccess& resolved) const {
  const Access& access = resolved.access;
  return {{access.warp.block, order_.time(access.slot, access.warp.warp), resolved.site.id, access.warp.warp},
          order_.barrier_time(access.slot),
          kind_of(access)};
}

[[gnu::always_inline]] inline void RaceCheck::accessed(const ResolvedAccess& resolved) {
  const Access& access = resolved.access;
  BufferState& state = grown_to(buffers_, resolved.site.use);
  if (!state.opened) open(state, access);
  if (state.walk != nullptr) std::exchange(state.walk, nullptr)->next = Walk::ended;
  state.deferred = nullptr;
  if (access.op == Op::read ? state.watches_reads : state.watches_writes) {
    Region& region = access.space == Space::shared ? shared_[access.slot] : global_;
    grown_to(clues_.sites, resolved.site.id).add(access);
    Shadow& shadow = grown_to(region.shadows, resolved.site.use);
    // The access is timed twice so that it can stay in registers in the common case.
    if (shadow.defer(timed_access(resolved), resolved.place)) {
      state.deferred = &shadow.last_deferred();
    } else {
      check(resolved, timed_access(resolved), region, shadow);
    }
  }
  if (!is_plain(access) && access.space != Space::local) order_.synchronized(resolved);
}

inline void RaceCheck::expect_walk(const ResolvedAccess& resolved, Walk& walk) {
  BufferState& state = buffers_[resolved.site.use];
  DeferredAccesses::Entry* const entry = state.deferred;
  if (entry == nullptr || (entry->count > 1 && entry->warp_step != 0)) return;
  // A walk that has only just begun is likely to have the step of the one before it.
  if (entry->count == 1) {
    entry->step = walk.step;
    entry->warp_step = 0;
  }
  walk = {resolved.place.start + entry->step, entry->step, resolved.access.warp, order_.clock(),
          &entry->count};
  state.walk = &walk;
}

}  // namespace stridelab::analysis
