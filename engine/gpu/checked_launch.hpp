#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "device/device.hpp"
#include "device/simt/launch_state.hpp"
#include "gpu/access_monitor.hpp"
#include "gpu/card_memory.hpp"
#include "gpu/launch_tables.hpp"
#include "gpu/rewrite/checked_kernel.hpp"

namespace stridelab::gpu {

struct KernelHeap {
  const Allocation* memory = nullptr;  ///< Null until a kernel needs it.
  std::uint64_t used = 0;
};

/// A checked kernel, and its place on the card once it has been launched.
struct CardKernel {
  CheckedKernel checked;
  std::uint64_t function = 0;
  std::uint64_t settings = 0;  ///< The address of its ProbeSettings.
};

struct LaunchLimits {
  /// A kernel that is still in a loop after this long is taken to be endless.
  std::chrono::milliseconds time{20'000};
  /// The log starts this much larger than the run's memory. A launch that needs more is made again, with
  /// more.
  std::uint64_t first_log_bytes = std::uint64_t{256} << 20;

  /// How long the lab waits before it kills the worker. A checked kernel stops itself sooner, so this matters
  /// only for one that runs without checks or whose threads are all blocked.
  std::chrono::milliseconds time_to_answer() const { return time + time / 2; }
};

/// Runs checked kernels on a card, and replays what they logged.
class CheckedLauncher {
 public:
  CheckedLauncher(Card& card, const DeviceContext& context, KernelHeap& heap, LaunchLimits limits,
                  bool has_watchdog);

  /// Whether the card can take the memory that the program has allocated since the last launch.
  bool has_room();
  /// Must come after `has_room`, and before each launch. Gives the card the run's memory.
  std::vector<Mapping> prepare(CardKernel& kernel, const LaunchRequest& request);
  LaunchResult launch(CardKernel& kernel, const LaunchRequest& request, AccessMonitor& monitor);

 private:
  struct Outcome {
    ProbeSettings settings{};
    Status status{};
    double milliseconds = 0;

    bool overflowed() const { return status.chunks > settings.chunk_count; }
    bool ran_out_of_time() const {
      return status.stop == Status::timed_out || status.stop == Status::endless;
    }
  };

  /// Runs the kernel, and again with a larger log if it overflows. Returns nothing if the log cannot be made
  /// large enough.
  std::optional<Outcome> run_until_logged(CardKernel& kernel, const LaunchRequest& request,
                                          bool wants_detail);
  Outcome run(CardKernel& kernel, const LaunchRequest& request, bool wants_detail);
  void replay(CheckedKernel& kernel, const Outcome& outcome, simt::LaunchState& launch,
              AccessMonitor& monitor);
  void report_time_out(const CheckedKernel& kernel, const Status& status, simt::LaunchState& launch) const;
  std::vector<LineActivity> read_activity(const ProbeSettings& settings);

  Card& card_;
  const DeviceContext& context_;
  KernelHeap& heap_;
  LaunchLimits limits_;
  bool has_watchdog_;
  CardMemory memory_;
  LaunchTables tables_;
  Scratch log_;
};

}  // namespace stridelab::gpu
