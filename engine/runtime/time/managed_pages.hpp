#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "analysis/analyses.hpp"
#include "client/protocol.h"

namespace stridelab::runtime {

/// Which pages of managed memory are on the card, and which on the host. A page moves to whichever side
/// touches it. Those on the card are marked in the program, so that the lab learns when host code does.
class ManagedPages {
 public:
  using Command = std::function<void(const Order&)>;

  ManagedPages(const Memory& memory, Command command) : memory_(memory), command_(std::move(command)) {}

  /// Each of these returns how many bytes had to move.
  std::uint64_t touch_on_device(const Footprint& footprint);
  std::uint64_t touch_on_host(const Allocation& allocation, ByteRange bytes);
  std::uint64_t move(const Allocation& allocation, ByteRange bytes, bool to_device);

  bool is_on_device(BufferId buffer, std::uint64_t offset) const;

 private:
  /// Moves the pages for which `is_wanted` holds.
  std::uint64_t move_if(const Allocation& allocation, ByteRange bytes, bool to_device,
                        const std::function<bool(ByteRange)>& is_wanted);
  void mark(const Allocation& allocation, ByteRange bytes, bool on_device) const;

  const Memory& memory_;
  Command command_;
  std::map<BufferId, std::vector<bool>> on_device_;  ///< By page. An allocation starts on the host.
};

}  // namespace stridelab::runtime
