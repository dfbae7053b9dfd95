#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What only a real GPU can tell.
namespace stridelab {

/// Where and when a block ran, in the checked run. Times count from the start of the launch's first block.
struct BlockRun {
  std::uint64_t block = 0;
  std::uint32_t multiprocessor = 0;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
};

/// Of an untouched, optimised kernel or of a copy, warmed up and then repeated.
struct MeasuredTime {
  double median_ms = 0;
  double fastest_ms = 0;
  double slowest_ms = 0;
  std::uint32_t repeats = 0;
  std::uint64_t bytes = 0;   ///< For a kernel, the distinct bytes that it read, plus those that it wrote.
  double peak_gb_per_s = 0;  ///< Of the card's memory. 0 for a copy.

  double gb_per_s() const { return median_ms > 0 ? static_cast<double>(bytes) / median_ms / 1e6 : 0; }
};

/// What one multiprocessor can hold at once. Whichever runs out first decides a launch's occupancy.
struct MultiprocessorLimits {
  std::uint32_t threads = 0;
  std::uint32_t blocks = 0;
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;
};

struct HardwareRun {
  std::uint32_t multiprocessors = 0;
  std::vector<BlockRun> blocks;  ///< In order of their numbers. A large launch keeps only its first.
  double checked_ms = 0;         ///< The kernel with its checks and its log: not the program's own speed.

  std::optional<MeasuredTime> timing;
  std::string why_untimed;  ///< Empty if it was timed, or if timing was not asked for.
  /// Of the untouched, optimised kernel, if timing was asked for. Otherwise these three are 0.
  std::uint32_t registers = 0;
  std::uint32_t blocks_per_multiprocessor = 0;
  double occupancy = 0;  ///< The share of a multiprocessor's warps that those blocks fill.

  std::uint32_t shared_bytes = 0;  ///< For each block: static and dynamic.
  MultiprocessorLimits limits;     ///< All 0 in a recording that was saved without them.
};

}  // namespace stridelab
