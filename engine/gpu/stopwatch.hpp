#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "gpu/access_monitor.hpp"
#include "gpu/card_memory.hpp"
#include "gpu/rewrite/checked_kernel.hpp"
#include "recording/hardware.hpp"

namespace stridelab::gpu {

/// Times kernels just as nvcc wrote them, and copies. It works on the card's copy of memory, which the next
/// launch replaces, so nothing that it does can reach the program.
class Stopwatch {
 public:
  Stopwatch(Card& card, const Memory& memory, const CardFacts& facts, std::chrono::milliseconds time_limit)
      : card_(card), memory_(memory), facts_(facts), time_limit_(time_limit), backups_(card) {}

  /// The optimised PTX that a launch can be timed with, which is empty if there is none.
  static std::string_view untouched_ptx(const ir::Module& module, const LaunchRequest& request);
  /// Returns why the kernel can never be timed, or an empty string if it may be.
  static std::string obstacle(const ir::Module& module, const CheckedKernel& kernel,
                              const LaunchRequest& request);

  /// Call this before the checked launch. It saves the memory that every timed repeat will start from, and
  /// returns false if the card has no room for that.
  bool remember(const std::vector<Mapping>& mappings);
  /// Call this after the checked launch. It fills in the occupancy. Unless `run` already says why the launch
  /// is not timed, it then fills in the timing, or the reason why there is none.
  void measure_kernel(const ir::Module& module, std::string_view name, const KernelInfo& kernel,
                      const LaunchRequest& request, const AccessMonitor& monitor, HardwareRun& run);
  /// Returns nothing if the card has no room for the copy.
  std::optional<MeasuredTime> time_copy(std::uint64_t bytes, bool to_device, bool pinned);

 private:
  /// Gives real pointers to the arrays from which the launch took the program's, and to their backups.
  void relocate_memory(const AccessMonitor& monitor);
  /// The copies that put memory back as it was.
  std::vector<request::Copy> restorations(const ir::Module& module, std::uint64_t loaded,
                                          const AccessMonitor& monitor);

  Card& card_;
  const Memory& memory_;
  CardFacts facts_;
  std::chrono::milliseconds time_limit_;
  Scratch backups_;
  std::vector<Mapping> mappings_;
  std::vector<Mapping> saved_;  ///< As `mappings_`, but to the backups.
  std::map<ModuleId, std::uint64_t> loaded_;
  std::map<std::tuple<std::uint64_t, bool, bool>, MeasuredTime> copies_;
};

}  // namespace stridelab::gpu
