#pragma once

#include "runtime/runtime.hpp"

namespace stridelab::runtime {

/// What a launch yields beside its changes to memory.
struct LaunchOutcome {
  std::shared_ptr<const analysis::LaunchReport> report;
  std::shared_ptr<timing::Basis> basis;  ///< Null if the launch has no estimate.
};

/// Decides whether one launch, which is already listed, repeats an earlier one. If it does not, this
/// remembers it for those that follow.
class LaunchRepeat {
 public:
  /// `is_eligible` is false for a launch that must be run whatever memory holds.
  LaunchRepeat(Runtime& runtime, LaunchId launch, const LaunchRequest& request, bool is_eligible);

  /// Does all that running the launch would, and returns its footprint. It returns nothing if it cannot.
  std::optional<Footprint> replay();
  /// Call this just before running it. It returns whether the analyses are to keep their report.
  bool watch();
  /// Call this after any launch that was run, before anything else can change memory.
  void finish(const LaunchResult& result, const Footprint& footprint, bool may_wait_for_host);
  /// Call this once the launch has its estimate.
  void estimated();

 private:
  Runtime& runtime_;
  LaunchId launch_;
  std::optional<Repeats::Attempt> attempt_;
  bool is_watched_ = false;
  std::shared_ptr<LaunchOutcome> outcome_;
};

}  // namespace stridelab::runtime
