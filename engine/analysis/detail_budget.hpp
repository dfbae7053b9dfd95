#pragma once

#include <cstdint>

namespace stridelab {

/// How many bytes of detail a run may keep. Findings and counters cover the whole run whatever these are.
struct DetailBudget {
  std::uint64_t accesses = std::uint64_t{192} << 20;
  std::uint64_t values = std::uint64_t{32} << 20;
  std::uint64_t assignments = std::uint64_t{8} << 20;
  std::uint64_t snapshots = std::uint64_t{64} << 20;
  std::uint64_t one_snapshot = std::uint64_t{4} << 20;
};

}  // namespace stridelab
