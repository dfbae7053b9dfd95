#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/execute/launch.hpp"

namespace stridelab::sim {

/// The piece of memory that an address is meant for, whether or not it lies inside.
struct Region {
  enum class Kind : std::uint8_t { nowhere, allocation, shared, local, parameters };

  Kind kind = Kind::nowhere;
  Space space = Space::global;
  bool observed = false;  ///< Accesses within its bounds are reported.
  bool freed = false;
  BufferId buffer = 0;  ///< Set if it is observed.
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::byte* data = nullptr;  ///< Null if it is local.
  std::uint64_t start = 0;    ///< Within a thread's stack, or a block's shared memory.
};

/// Resolves the generic addresses of one launch.
class Regions {
 public:
  explicit Regions(Launch& launch);

  std::uint64_t shared_bytes() const { return shared_bytes_; }
  /// `recent` is a guess, which is brought up to date.
  Region find(std::uint64_t address, Block& block, const Allocation*& recent) const;
  /// The buffer of a local object, which is listed only once there is something to say about it.
  BufferId local_buffer(std::uint32_t object) const;
  /// One byte for a thread, with no event. None if there is nothing at that address.
  std::optional<std::byte> peek(const Lanes& lanes, std::uint32_t lane, std::uint64_t address) const;

 private:
  Region find_local(std::uint64_t address) const;

  Launch& launch_;
  std::vector<Region> shared_;
  std::uint64_t shared_bytes_ = 0;
};

}  // namespace stridelab::sim
