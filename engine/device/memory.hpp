#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "device/address_space.h"
#include "recording/buffer.hpp"
#include "support/unique_fd.hpp"

namespace stridelab {

/// Whether an address lies in the range from which the lab allocates.
constexpr bool is_device_address(std::uint64_t address) {
  return address >= STRIDELAB_DEVICE_BEGIN && address < STRIDELAB_DEVICE_END;
}
/// Whether host code can use an allocation in this space directly. The lab sees none of those accesses.
constexpr bool is_host_visible(Space space) { return space == Space::pinned || space == Space::managed; }
/// Whether a buffer in this space is common to all blocks, and lasts from one launch to the next.
constexpr bool outlives_launch(Space space) { return space != Space::shared && space != Space::local; }

/// A buffer that both the host code and kernels can name by address.
struct Allocation {
  BufferId buffer = 0;
  Space space = Space::global;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::byte* data = nullptr;  ///< Where the lab itself can reach the bytes. Null once they are freed.

  bool freed() const { return data == nullptr; }
  /// Whether its bytes are poisoned only on first use, so that a vast allocation costs nothing until then.
  /// Pinned memory is not, since it is resident on a real machine too.
  bool is_lazy() const { return size >= (std::uint64_t{128} << 20) && space != Space::pinned; }
  bool holds(std::uint64_t first, std::uint64_t bytes) const {
    return first - address <= size && bytes <= size - (first - address);
  }
};

/// The memory of one run, and the list of its buffers. Allocations lie far apart and addresses are never
/// reused, so an overrun or a stale pointer is always traced to the buffer that it came from.
class Memory {
 public:
  /// Buffers are added to `buffers`, which must outlive this.
  explicit Memory(std::vector<Buffer>& buffers);
  /// Copies `original`, with the same addresses. Its list of buffers is copied into `buffers`.
  Memory(const Memory& original, std::vector<Buffer>& buffers);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  /// Gives `buffer` an address and poisoned storage. Null if the machine has no room for it.
  Allocation* allocate(Buffer buffer);
  /// Makes a mirror of registered host memory: storage of the lab's that kernels reach at the host memory's
  /// own address. The runtime copies between the two around each launch.
  Allocation* mirror(Buffer buffer);
  void release(Allocation& allocation);
  /// Call this before using an allocation's `data`, on any thread. It poisons whatever part of `bytes` is
  /// lazy and has not been used yet.
  void touch(const Allocation& allocation, ByteRange bytes) const {
    if (allocation.is_lazy()) poison_untouched(allocation, bytes);
  }
  void touch(const Allocation& allocation) const { touch(allocation, {0, allocation.size}); }
  /// Lists a buffer that has no storage here: a shared, local or host array.
  BufferId declare(Buffer buffer);

  /// The allocation, live or freed, that an address lies in or is nearest to. Null for an address that is
  /// nowhere near one, such as a host pointer. Allocations keep their place in memory for the whole run.
  const Allocation* nearest(std::uint64_t address) const;
  Allocation* nearest(std::uint64_t address);
  /// The live allocation that holds all of these bytes, or null if there is none.
  const Allocation* holding(std::uint64_t address, std::uint64_t bytes = 1) const {
    const Allocation* found = nearest(address);
    return found != nullptr && !found->freed() && found->holds(address, bytes) ? found : nullptr;
  }
  const std::deque<Allocation>& allocations() const { return allocations_; }
  const std::deque<Allocation>& mirrors() const { return mirrors_; }

  /// The reference lasts until the next buffer is added.
  Buffer& buffer(BufferId id) { return buffers_[id]; }
  const Buffer& buffer(BufferId id) const { return buffers_[id]; }

  /// The file that holds pinned and managed memory, which the program maps too. An allocation's offset in the
  /// file is its distance from STRIDELAB_DEVICE_BEGIN.
  int shared_file() const { return shared_file_.get(); }

 private:
  bool map_storage(Allocation& allocation);
  void poison_untouched(const Allocation& allocation, ByteRange bytes) const;
  void poison_holes(const Allocation& allocation, ByteRange bytes) const;
  Allocation copy_of(const Allocation& original);
  std::uint64_t gap() const;

  std::vector<Buffer>& buffers_;
  std::deque<Allocation> allocations_;  ///< In order of address.
  std::deque<Allocation> mirrors_;
  std::uint64_t end_of_last_;
  UniqueFd shared_file_;
  mutable std::mutex untouched_mutex_;
  mutable std::map<BufferId, std::vector<bool>> untouched_;  ///< By huge page, for lazy allocations.
};

}  // namespace stridelab
