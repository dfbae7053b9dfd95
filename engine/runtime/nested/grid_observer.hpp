#pragma once

#include <set>

#include "device/forwarding_observer.hpp"
#include "runtime/nested/launch_family.hpp"

namespace stridelab::runtime {

/// Tells a family of the accesses of its running grid, and of how the grid's threads synchronise. It also
/// explains the faults that come from launching in a kernel.
class GridObserver final : public ForwardingObserver {
 public:
  GridObserver(Observer& next, Runtime& runtime, LaunchFamily::Grid& grid)
      : ForwardingObserver(next), runtime_(runtime), grid_(grid) {}

  void block_started(std::uint64_t block, std::uint32_t slot) override;
  void block_ended(std::uint64_t block, std::uint32_t slot) override;
  void accessed(const Access& access) override;
  void barrier_passed(std::uint64_t block, std::uint32_t slot, SourceLine line,
                      std::span<const LaneMask> lanes) override;
  void warp_synced(WarpId warp, std::uint32_t slot, LaneMask lanes) override;
  void fenced(WarpId warp, std::uint32_t slot, LaneMask lanes, Scope scope) override;
  void faulted(const Fault& fault) override;

 private:
  void check(const Access& access, LaneMask lanes);
  std::optional<Finding> explain(const Fault& fault) const;

  Runtime& runtime_;
  LaunchFamily::Grid& grid_;
  analysis::PatternCache patterns_;
  bool has_fenced_ = false;
  bool trusts_barriers_ = false;        ///< As in the race check, after a mismatch.
  std::set<SourceLine> reading_lines_;  ///< Those that read memory which a child could write.
  std::set<SourceLine>
      polling_lines_;  ///< Those of them that test the result of an atomic or a volatile load.
};

}  // namespace stridelab::runtime
