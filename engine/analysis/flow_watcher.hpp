#pragma once

#include "analysis/touched_bytes.hpp"
#include "analysis/tree_check.hpp"

namespace stridelab::analysis {

/// Gathers from one launch what DataFlow needs to know. Nothing in it depends on the order of the blocks, so
/// a fork has its own and merges it at the commit, and no access has to be logged for its sake.
class FlowWatcher {
 public:
  FlowWatcher(const LaunchScope& scope, TouchedBytes::Wanted wanted, bool follows_trees)
      : touched_(scope, std::move(wanted)), trees_(scope), follows_trees_(follows_trees) {}

  /// Makes an empty watcher with the same interests, for a fork that has `scope`.
  FlowWatcher fork(const LaunchScope& scope) const { return {scope, touched_.wanted(), follows_trees_}; }
  void take_from(FlowWatcher& fork) {
    touched_.take_from(fork.touched_);
    trees_.take_from(fork.trees_);
    has_synchronized_ |= fork.has_synchronized_;
  }

  void block_started(std::uint64_t block, std::uint32_t slot) {
    if (follows_trees_) trees_.block_started(block, slot);
  }
  void block_ended(std::uint32_t slot) {
    touched_.block_ended();
    trees_.block_ended(slot);
  }
  /// The access's lanes must be in bounds and aligned.
  [[gnu::always_inline]] void accessed(const ResolvedAccess& resolved) {
    if (resolved.access.space == Space::local) return;
    if (resolved.access.space != Space::shared) touched_.accessed(resolved);
    trees_.accessed(resolved);
  }
  /// Whether every access must be shown to `accessed`, for the present.
  bool wants_everything() const { return trees_.is_following(); }
  /// Whether, apart from those times, the reads of a buffer that has just been read are of no use here.
  bool ignores_reads(const ResolvedAccess& resolved) const {
    return resolved.access.space == Space::shared || touched_.ignores_reads(resolved.site.use);
  }
  void barrier_passed(std::uint32_t slot, std::span<const LaneMask> lanes) {
    has_synchronized_ = true;
    trees_.barrier_passed(slot, lanes);
  }
  void warp_synced(WarpId warp, std::uint32_t slot) {
    has_synchronized_ = true;
    trees_.warp_synced(warp, slot);
  }

  const TouchedBytes& touched() const { return touched_; }
  const std::optional<BlockLeftovers>& leftovers() const { return trees_.found(); }
  /// Whether threads may have handed values to one another within the launch.
  bool has_synchronized() const { return has_synchronized_; }

 private:
  TouchedBytes touched_;
  TreeCheck trees_;
  bool follows_trees_;
  bool has_synchronized_ = false;
};

}  // namespace stridelab::analysis
