#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "analysis/knowledge.hpp"
#include "analysis/launch_scope.hpp"

namespace stridelab::analysis {

/// Which accesses of a launch are ordered before which, whatever order the device ran them in.
///
/// Barriers and __syncwarp order the threads that meet there. A fence, followed by an atomic or volatile
/// write, orders what came before it ahead of whoever reads that write, or a later atomic's result. The
/// reader needs no fence of its own, since NVIDIA's own examples leave that one out.
class HappensBefore {
 public:
  explicit HappensBefore(std::uint32_t block_threads) : block_threads_(block_threads) {}

  void block_started(std::uint64_t block, std::uint32_t slot);
  void block_ended(std::uint32_t slot);
  /// Whether these lanes, one mask for each warp, are all the threads of a block.
  bool is_whole_block(std::span<const LaneMask> lanes) const;
  void whole_block_synced(std::uint32_t slot);
  void part_of_block_synced(std::uint32_t slot, std::span<const LaneMask> lanes);
  void warp_synced(std::uint32_t slot, std::uint32_t warp, LaneMask lanes);
  void fenced(std::uint32_t slot, std::uint32_t warp, LaneMask lanes, Scope scope);
  /// Applies what an atomic or volatile access acquires and releases. Call this after the access has been
  /// checked.
  void synchronized(const ResolvedAccess& resolved);

  /// Returns the accesses that happen before what a thread does next, such as launching a kernel.
  Knowledge knowledge_of(std::uint32_t slot, std::uint32_t warp, std::uint32_t lane);
  /// Whether `known` holds the accesses that a thread made at `time`.
  bool includes(Knowledge known, WarpId warp, std::uint32_t lane, Time time) {
    return has_lane(graph_.known_lanes(known, warp, time, LaneMask{1} << lane), lane);
  }

  /// Rises whenever any threads synchronise, so no warp's time changes while this stays the same.
  Time clock() const { return clock_; }
  /// The time of the warp's present accesses.
  Time time(std::uint32_t slot, std::uint32_t warp) const { return blocks_[slot].warps[warp].time; }
  /// The time of the block's last barrier.
  Time barrier_time(std::uint32_t slot) const { return blocks_[slot].barrier_time; }
  /// Whether the block has ended without releasing anything, so that its accesses are ordered before no other
  /// block's.
  bool is_isolated(std::uint64_t block) const {
    return block < isolated_blocks_.size() && isolated_blocks_[block];
  }
  bool has_fences() const { return has_fences_; }
  /// Whether the first thread of the access has passed a fence since its block's last barrier.
  bool follows_fence(const Access& access) const {
    const std::vector<Thread>& threads = blocks_[access.slot].warps[access.warp.warp].threads;
    return !threads.empty() && threads[first_lane(access.lanes)].fences[own_block] != Fence{};
  }
  /// Whether any block has released anything to the others.
  bool has_releases() const { return has_releases_; }
  /// Whether a thread has released anything through this address.
  bool has_released_through(const ResolvedAccess& resolved, std::uint32_t lane) const;

  /// Returns the lanes of `other` whose accesses at `time` happen before this access by `lane`, through
  /// program order, barriers or __syncwarp.
  LaneMask ordered_by_barriers(const Access& access, std::uint32_t lane, WarpId other, Time time) const;
  /// The same for ordering through fences and flags, which takes a search.
  LaneMask ordered_by_fences(const Access& access, std::uint32_t lane, WarpId other, Time time,
                             LaneMask wanted);
  bool has_acquired_anything(const Access& access) const {
    const Block& block = blocks_[access.slot];
    return block.known != 0 || !block.warps[access.warp.warp].threads.empty();
  }

 private:
  /// Who may see a release: the thread's own block, or all.
  enum Visibility : std::uint8_t { own_block, all_blocks, visibilities };

  /// What a thread's last fence has made ready to release. Most fences are never followed by a release, so
  /// the graph node for the thread's own accesses is made only when it is needed.
  struct Fence {
    Knowledge known = 0;
    Time time = 0;  ///< 0 once `known` includes the thread's own accesses.
    Time barrier_time = 0;
    bool operator==(const Fence&) const = default;
  };
  struct Thread {
    Knowledge known = 0;
    /// What the thread acquired last. It is kept apart from `known`, so that spinning on a lock only replaces
    /// it and adds no nodes to the graph.
    Knowledge latest = 0;
    std::uint64_t latest_generation = 0;
    std::array<Fence, visibilities> fences;
  };
  struct Warp {
    Time time = 0;
    Time sync_time = 0;  ///< When all its lanes last synchronised together.
    std::vector<PerLane<Time>>
        /// [a][b] is the last time that lane a was ordered after lane b. It is empty until only some of the
        /// lanes synchronise.
        partial_syncs;
    std::vector<Thread> threads;  ///< Empty until one of them fences or acquires.

    void restart(Time now) {
      time = now;
      sync_time = 0;
      partial_syncs.clear();
      threads.clear();
    }
  };
  struct Block {
    std::uint64_t id = 0;
    Time barrier_time = 0;
    Knowledge known = 0;
    /// What any of its threads had fenced before the last barrier.
    std::array<Knowledge, visibilities> fenced{};
    bool has_released = false;
    std::vector<Warp> warps;
  };
  /// A release sequence, as in C++: what has been released through one address by a store and the atomics
  /// after it. Within one generation it only grows.
  struct ReleaseSequence {
    Knowledge known = 0;
    std::uint64_t generation = 0;
  };
  /// Buffer, offset, and the block that may acquire it, or `any_block`.
  using ReleaseKey = std::tuple<BufferId, std::int64_t, std::uint64_t>;
  static constexpr std::uint64_t any_block = ~std::uint64_t{0};

  /// The combined knowledge of threads that synchronise with one another.
  struct SyncState {
    Knowledge known = 0;
    std::array<Knowledge, visibilities> fenced{};
  };

  LaneMask lanes_of(std::uint32_t warp) const;
  Knowledge unite(Knowledge a, Knowledge b) { return graph_.united(a, b, clock_); }
  Knowledge settle(Thread& thread);
  Knowledge with_own(const Fence& fence, WarpId warp, LaneMask lanes);
  Knowledge with_partial_syncs(Knowledge known, const Block& block, std::uint32_t warp, std::uint32_t lane);
  void collect(SyncState& merged, Block& block, std::uint32_t warp, LaneMask lanes);
  static void share(const SyncState& merged, Warp& warp, LaneMask lanes);
  void acquire(const ResolvedAccess& resolved, std::uint32_t lane, std::uint64_t audience);
  void release(const ResolvedAccess& resolved, std::uint32_t lane, Visibility visibility);

  std::uint32_t block_threads_;
  Time clock_ = 0;
  std::uint64_t generations_ = 0;
  bool has_fences_ = false;
  bool has_block_fences_ = false;
  bool has_releases_ = false;
  std::vector<Block> blocks_;          ///< By slot.
  std::vector<bool> isolated_blocks_;  ///< By block.
  std::map<ReleaseKey, ReleaseSequence> release_sequences_;
  KnowledgeGraph graph_;
};

}  // namespace stridelab::analysis
