#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "analysis/race_check.hpp"

namespace stridelab::analysis {

/// Finds shared memory that is used while an asynchronous copy into it may still be in flight.
///
/// Both devices make a copy's store at once, but on a GPU it may land at any time up to the wait. So no
/// thread may touch those bytes until then, not even the one that started the copy. The store is also shown
/// to the race check a second time, at the wait, since other threads need a barrier after that.
class CopyCheck {
 public:
  CopyCheck(LaunchScope& scope, RaceCheck& races) : scope_(scope), races_(races) {}

  void block_started(std::uint32_t slot) {
    if (slot < blocks_.size()) blocks_[slot] = {};
  }
  bool minds(const Access& access) const {
    return access.space == Space::shared && (access.is_asynchronous || !blocks_.empty());
  }
  void accessed(const ResolvedAccess& resolved) {
    if (minds(resolved.access)) check(resolved);
  }
  void progressed(const CopyProgress& progress);
  void finish();

 private:
  /// One warp's store, for as long as any of its lanes is in flight.
  struct Copy {
    Access access;  ///< With none of its pointers.
    SiteId site = 0;
    PerLane<std::int64_t> offsets{};
    LaneMask lanes = 0;      ///< Those that are in flight.
    LaneMask committed = 0;  ///< Those that belong to a group.
    PerLane<std::uint32_t> groups{};
    std::uint64_t barrier = 0;  ///< The address of the barrier object that it is attached to, if any.
    std::uint32_t stage = 0;    ///< Its warp's count of stages when it started.
  };
  struct Warp {
    std::deque<Copy> copies;
    PerLane<std::uint32_t> groups{};  ///< How many each lane has committed.
    std::uint32_t stages = 0;         ///< How often it has committed copies, or attached them to a barrier.
    SourceLine last_wait;
  };
  struct Block {
    std::vector<Warp> warps;
    /// For each buffer by its UseId, and each of its words, how many copies are on their way there.
    std::vector<std::vector<std::uint32_t>> in_flight;
  };
  /// A use that came too early.
  struct EarlyUse {
    SequenceNumber sequence = 0;
    ThreadId user;
    ThreadId copier;
    std::int64_t offset = 0;
    bool is_committed = false;
    bool is_attached = false;
    bool is_overtaken = false;  ///< The user has yet to come to the stage that the copy belongs to.
    SourceLine last_wait;       ///< The copier's, if it had made one.
    std::uint64_t count = 0;
  };

  void check(const ResolvedAccess& resolved);
  void start(const ResolvedAccess& resolved, Block& block);
  void note_early_use(const ResolvedAccess& resolved, const Block& block, LaneMask lanes);
  /// Adds `change` to the count of each word that these lanes of the copy go to.
  void count(Block& block, const Copy& copy, LaneMask lanes, int change) const;
  void land(Block& block, Copy& copy, LaneMask lanes) const;
  void store_again(const Copy& copy, LaneMask lanes);
  void wait(const CopyProgress& progress, Block& block);
  void attach(const CopyProgress& progress, Warp& warp);
  std::string hint_for(const Site& use, const Site& copy, const EarlyUse& early) const;
  Finding describe(const Site& use, const Site& copy, const EarlyUse& early) const;

  LaunchScope& scope_;
  RaceCheck& races_;
  PatternCache patterns_;
  std::vector<Block> blocks_;  ///< By slot. It stays empty in a launch that has no such copies.
  std::map<std::pair<SiteId, SiteId>, EarlyUse> early_uses_;  ///< By the sites of the use and of the copy.
};

}  // namespace stridelab::analysis
