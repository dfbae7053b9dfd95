#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "device/device.hpp"

namespace stridelab::testing {

/// What a simulator did in turn, which leaves out the blocks that it ran ahead.
struct SeenInTurn {
  std::uint64_t blocks = 0;
  std::uint64_t accesses = 0;
  std::uint64_t accesses_in_form = 0;
};

/// The fast paths that a simulator may take. With these defaults it takes none.
struct FastPaths {
  unsigned threads = 1;
  bool forms = false;
};

std::function<std::unique_ptr<Device>(DeviceContext)> counting_simulator(FastPaths paths, SeenInTurn& seen);

}  // namespace stridelab::testing
