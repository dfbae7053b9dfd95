#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "device/device.hpp"
#include "recording/recording.hpp"

// Estimates how long each launch of a run would take on a card. docs/timing.md describes the model.
namespace stridelab {
struct Card;
}

namespace stridelab::timing {

/// A kernel as nvcc's optimiser builds it. Its text must outlive the estimator.
struct KernelBuild {
  std::string_view ptx;   ///< Its whole module.
  std::string_view name;  ///< Mangled.
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;  ///< Static.
  /// How many of this launch's blocks fit on a multiprocessor.
  std::function<std::uint32_t()> resident_blocks;
  /// Where the run keeps one of the module's variables.
  std::function<std::optional<std::uint64_t>(std::string_view name)> variable_address;
};

/// What the run's device counted in a launch.
struct LaunchOutcome {
  const Launch& launch;
  std::uint64_t instructions = 0;
};

/// What a launch's estimate was made from.
struct Basis;

/// It changes nothing in the run, and gives the same answers on every machine.
class Estimator {
 public:
  /// The card and the recording must outlive this.
  Estimator(const Card& card, DeviceContext context, const Recording& recording);
  ~Estimator();

  /// Call this just before the device runs the launch, while memory is as the launch will find it.
  void before_launch(const KernelBuild& build, const LaunchRequest& request);
  /// Call this afterwards, with the same request. There is no estimate if the build has no such kernel.
  std::optional<LaunchEstimate> after_launch(const LaunchRequest& request, const LaunchOutcome& outcome);
  /// Returns the basis of the estimate that `after_launch` has just given.
  std::shared_ptr<Basis> last_basis() const;
  /// Estimates a launch that does just what the basis's did. Only what it finds in L2 may differ.
  LaunchEstimate repeat_launch(Basis& basis, const Launch& launch);
  /// Notes what a copy or a fill leaves in L2.
  void after_transfer(const Call& call);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace stridelab::timing
