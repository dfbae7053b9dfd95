#pragma once

#include <cstdint>
#include <future>
#include <map>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "support/byte_set.hpp"
#include "timing/requests.hpp"

// A sample is what some of a launch's blocks did in a trial of the optimised code. The blocks are spread
// evenly over the grid, as are those that the card gives to any one of its multiprocessors.
namespace stridelab::timing {

/// How a launch's blocks are dealt out to a card.
struct LaunchShape {
  std::uint64_t blocks = 1;
  std::uint32_t threads = 1;  ///< In each block.
  std::uint32_t multiprocessors = 1;
  std::uint32_t resident = 1;  ///< How many blocks fit on a multiprocessor at once.

  std::uint32_t warps() const { return (threads + warp_size - 1) / warp_size; }
  /// How many blocks the busiest multiprocessor gets.
  std::uint64_t share() const { return (blocks + multiprocessors - 1) / multiprocessors; }
  std::uint64_t wave() const { return std::uint64_t{multiprocessors} * resident; }
};

/// Only the first iterations of a long loop are kept in detail. Their weights make up for the rest.
struct WarpTrace {
  struct Step {
    std::uint32_t run = 0;
    float weight = 1;
  };

  std::vector<Step> path;
  std::vector<Request> requests;
};

struct SampledBlock {
  std::uint64_t number = 0;
  double weight = 1;  ///< How many of the launch's blocks it stands for.
  std::vector<WarpTrace> warps;
};

/// How often a straight-line run is expected to be made in the whole launch.
struct RunCount {
  double warps = 0;
  double lanes = 0;
  double idle_lanes = 0;  ///< Those of the warps' threads that were elsewhere, or had ended.
};

struct Sample {
  std::vector<SampledBlock> blocks;  ///< In order.
  std::vector<LineAccess> lines;
  std::vector<RunCount> runs;
  std::map<BufferId, ByteRange> extents;  ///< For each allocation, the range that the blocks touched.
  std::uint64_t instructions = 0;         ///< That the trial ran.
  bool is_complete = true;                ///< See sim::TrialResult.

  std::span<const LineAccess> lines_of(const Request& request) const {
    return std::span(lines).subspan(request.first_line, request.line_count);
  }
};

/// Runs a trial, which leaves the run as it was. It must come before the launch itself changes memory.
Sample take_sample(const DeviceContext& context, MachineKernel& kernel, const LaunchRequest& launch,
                   const LaunchShape& shape);

/// Yields the same sample as `take_sample`. The trial of a small grid can take as long as the launch, so a
/// long one runs on another thread, and on a copy of the memory, while the launch goes ahead. Until the
/// future is ready, the kernel must not be used, and the context's textures must not change.
std::future<Sample> start_sample(const DeviceContext& context, MachineKernel& kernel,
                                 const LaunchRequest& launch, const LaunchShape& shape);

}  // namespace stridelab::timing
