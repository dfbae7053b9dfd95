#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "device/forwarding_observer.hpp"
#include "device/memory.hpp"
#include "support/byte_set.hpp"

namespace stridelab::gpu {

/// Passes a replayed launch's events on to the run's observer, and notes what the launch did to memory.
class AccessMonitor final : public ForwardingObserver {
 public:
  struct Use {
    const Allocation* allocation = nullptr;
    bool is_read = false;
    bool is_written = false;
    bool may_hold_pointers = false;  ///< The launch read or swapped 64-bit values in it.
    ByteSet read;                    ///< `read` and `written` are filled in only if bytes are measured.
    ByteSet written;
  };

  AccessMonitor(Observer& next, const Memory& memory, bool measures_bytes)
      : ForwardingObserver(next), memory_(memory), measures_bytes_(measures_bytes) {}

  /// Sets the values that the GPU really read, which the next loads report in place of those that the replay
  /// finds in memory. Null turns that off.
  void set_loaded_values(const std::byte* values) { loaded_ = values; }
  /// Sets the size of each value of the next accesses, which for a vector is less than their width.
  void set_element_bytes(std::uint32_t bytes) { element_bytes_ = bytes; }
  void accessed(const Access& access) override;
  void faulted(const Fault& fault) override;

  /// Whether the kernel did nothing that would be unsafe without the checks.
  bool is_clean() const { return is_clean_; }
  const std::map<BufferId, Use>& uses() const { return uses_; }
  std::uint64_t distinct_bytes() const;

 private:
  const Memory& memory_;
  bool measures_bytes_;
  const std::byte* loaded_ = nullptr;
  std::uint32_t element_bytes_ = 0;
  bool is_clean_ = true;
  std::map<BufferId, Use> uses_;
};

}  // namespace stridelab::gpu
