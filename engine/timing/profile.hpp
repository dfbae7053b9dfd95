#pragma once

#include <map>

#include "recording/estimate.hpp"
#include "timing/contention.hpp"
#include "timing/traffic.hpp"

// A profile is all that a launch asks of a card, scaled up from a sample. It does not depend on what L2 holds
// when the launch starts, so it can serve for a later launch of the same kind.
namespace stridelab::timing {

/// The part of a profile that decides the time. Advice is priced by changing a copy.
struct Demand {
  LaunchShape shape;
  Work work;
  double heaviest_share = 0;  ///< The largest part of the work that one block has.
  Cycles mean_latency;        ///< Of a block, as is the next.
  Cycles longest_latency;
  Contention contention;
  std::vector<BufferTraffic> buffers;

  /// Makes each block do so many times as much.
  void scale_blocks(double factor);
};

/// A way of writing code that makes needless work.
enum class Cause : std::uint8_t {
  uncoalesced,
  bank_conflicts,
  shared_atomics,
  scattered_constants,
  local_memory,
  divergence,
  doubles,
  division,
};
inline constexpr std::size_t cause_count = static_cast<std::size_t>(Cause::division) + 1;

struct Waste {
  /// What one line adds to it. The ratio of `used` to `needed` says how bad that line is.
  struct Share {
    double cycles = 0;
    double used = 0;
    double needed = 0;
    bool stores = false;
    bool loads = false;
  };

  Work work;
  std::map<SourceLine, Share> lines;
};

struct Profile {
  Demand demand;
  LaunchOccupancy occupancy;
  double flops = 0;
  double tensor_flops = 0;   ///< Those of `flops` that tensor cores do.
  double tensor_cycles = 0;  ///< The multiprocessors' cycles that those need at the tensor cores' peak.
  double requested_bytes = 0;
  double requests = 0;  ///< To global and shared memory.
  double passes = 1;    ///< How often an average warp runs its most frequent instruction.
  std::array<Waste, cause_count> wastes;
  std::map<SourceLine, Work> lines;

  Waste& waste(Cause cause) { return wastes[static_cast<std::size_t>(cause)]; }
  const Waste& waste(Cause cause) const { return wastes[static_cast<std::size_t>(cause)]; }
  /// Makes each block do so many times as much.
  void scale_blocks(double factor);
};

Profile make_profile(const Sample& sample, const MachineKernel& kernel, const LaunchShape& shape,
                     const LaunchOccupancy& occupancy, const Memory& memory, const Card& card);

}  // namespace stridelab::timing
