#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "analysis/dropped_values.hpp"
#include "analysis/launch_scope.hpp"

namespace stridelab::analysis {

/// Values that one block left behind in one array.
struct BlockLeftovers {
  std::uint64_t block = 0;
  BufferId buffer = 0;
  std::uint64_t element_bytes = 0;
  DroppedValues values;
};

/// Looks for partial results that a block drops. It lists accesses thread by thread, which is slow, so it
/// follows only the first block and the last, which may have less data than the others.
class TreeCheck {
 public:
  explicit TreeCheck(const LaunchScope& scope) : scope_(scope) {}

  void block_started(std::uint64_t block, std::uint32_t slot);
  void block_ended(std::uint32_t slot);
  /// Whether one of the running blocks is being followed.
  bool is_following() const { return !blocks_.empty(); }
  void accessed(const ResolvedAccess& resolved) {
    if (is_following()) list(resolved);
  }
  void barrier_passed(std::uint32_t slot, std::span<const LaneMask> lanes);
  void warp_synced(WarpId warp, std::uint32_t slot);
  /// Moves what a fork has found here.
  void take_from(TreeCheck& fork);

  /// What the lowest block that dropped anything left behind.
  const std::optional<BlockLeftovers>& found() const { return found_; }

 private:
  struct Array {
    std::uint64_t element_bytes = 0;
    bool given_up = false;
    std::vector<ElementAccess> accesses;
  };
  struct Warp {
    std::uint32_t phase = 0;
    LaneMask have_loaded = 0;
  };
  struct Block {
    std::uint64_t number = 0;
    std::vector<Warp> warps;
    std::map<BufferId, Array> arrays;
    std::map<std::uint32_t, BufferId> first_read;  ///< By phase.
    std::set<std::uint32_t> mixed_phases;
    std::size_t accesses = 0;
    bool has_synchronized = false;
  };

  void list(const ResolvedAccess& resolved);
  void keep(BlockLeftovers leftovers);

  const LaunchScope& scope_;
  std::map<std::uint32_t, Block> blocks_;  ///< By slot.
  std::optional<BlockLeftovers> found_;
};

}  // namespace stridelab::analysis
