#include "device/memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "support/error.hpp"
#include "support/round_up.hpp"

namespace stridelab {
namespace {

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20;
constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;
constexpr std::uint64_t page_size = 4096;
constexpr std::uint64_t huge_page_size = 2 * mebibyte;
constexpr std::uint64_t widest_gap = 64 * gibibyte;

// Even an empty buffer gets a page, so that it can be told from a freed one.
std::uint64_t storage_size(std::uint64_t size) {
  return round_up(std::max<std::uint64_t>(size, 1), page_size);
}

/// Whether storage must be in the file that the program maps too.
bool is_shared(Space space, std::uint64_t address) {
  return is_host_visible(space) && is_device_address(address);
}

off_t file_offset(std::uint64_t address) { return static_cast<off_t>(address - STRIDELAB_DEVICE_BEGIN); }

}  // namespace

Memory::Memory(std::vector<Buffer>& buffers)
    : buffers_(buffers),
      end_of_last_(STRIDELAB_DEVICE_BEGIN),
      shared_file_(::memfd_create("stridelab-memory", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  // Sealed, since a program that shrank the file would make the lab fault on its own mappings.
  if (!shared_file_ || ::ftruncate(shared_file_.get(), file_offset(STRIDELAB_DEVICE_END)) != 0 ||
      ::fcntl(shared_file_.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) != 0) {
    throw_system_error("Cannot make the device's memory");
  }
}

Memory::Memory(const Memory& original, std::vector<Buffer>& buffers) : Memory(buffers) {
  buffers_ = original.buffers_;
  end_of_last_ = original.end_of_last_;
  for (const Allocation& allocation : original.allocations_) {
    original.touch(allocation);
    allocations_.push_back(copy_of(allocation));
  }
  for (const Allocation& allocation : original.mirrors_) mirrors_.push_back(copy_of(allocation));
}

Allocation Memory::copy_of(const Allocation& original) {
  Allocation copy = original;
  if (original.freed()) return copy;
  if (!map_storage(copy)) throw_system_error("Cannot copy the device's memory");
  std::copy_n(original.data, original.size, copy.data);
  return copy;
}

Memory::~Memory() {
  for (Allocation& allocation : allocations_) release(allocation);
  for (Allocation& allocation : mirrors_) release(allocation);
}

// Returns the distance to leave before the next allocation. The first allocations are so far apart that no
// int index into one can reach another. Later gaps are narrower, to leave room for millions more.
std::uint64_t Memory::gap() const {
  if (allocations_.size() < 128) return widest_gap;
  return allocations_.size() < 8192 ? gibibyte : 2 * mebibyte;
}

bool Memory::map_storage(Allocation& allocation) {
  constexpr int access = PROT_READ | PROT_WRITE;
  const std::uint64_t length = storage_size(allocation.size);
  void* data =
      is_shared(allocation.space, allocation.address)
          ? ::mmap(nullptr, length, access, MAP_SHARED, shared_file_.get(), file_offset(allocation.address))
          : ::mmap(nullptr, length, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return false;
  if (length >= huge_page_size) ::madvise(data, length, MADV_HUGEPAGE);
  allocation.data = static_cast<std::byte*>(data);
  if (!allocation.is_lazy()) std::fill_n(allocation.data, allocation.size, poison);
  return true;
}

void Memory::poison_untouched(const Allocation& allocation, ByteRange bytes) const {
  const std::scoped_lock lock(untouched_mutex_);
  const auto found = untouched_.find(allocation.buffer);
  if (found == untouched_.end() || allocation.freed()) return;
  const std::uint64_t end = std::min(bytes.end, allocation.size);
  for (std::uint64_t page = bytes.begin / huge_page_size; page * huge_page_size < end; ++page) {
    if (!found->second[page]) continue;
    found->second[page] = false;
    const ByteRange range{page * huge_page_size, std::min((page + 1) * huge_page_size, allocation.size)};
    if (is_shared(allocation.space, allocation.address)) {
      poison_holes(allocation, range);
    } else {
      std::fill_n(allocation.data + range.begin, range.size(), poison);
    }
  }
  if (bytes.begin == 0 && end == allocation.size) untouched_.erase(found);
}

// Host code announces its first use of lazy memory, but a library function such as fread does not. The pages
// that one has written are those that the shared file already has, and they must be left alone.
void Memory::poison_holes(const Allocation& allocation, ByteRange bytes) const {
  const off_t start = file_offset(allocation.address);
  for (std::uint64_t at = bytes.begin; at < bytes.end; at += page_size) {
    const off_t data = ::lseek(shared_file_.get(), start + static_cast<off_t>(at), SEEK_DATA);
    if (data < 0 && errno != ENXIO) return;
    const std::uint64_t end = data < 0 ? bytes.end : std::min<std::uint64_t>(data - start, bytes.end);
    std::fill(allocation.data + at, allocation.data + end, poison);
    at = end;
  }
}

Allocation* Memory::allocate(Buffer buffer) {
  const std::uint64_t address = round_up(end_of_last_ + gap(), 2 * mebibyte);
  if (address >= STRIDELAB_DEVICE_END || buffer.bytes > STRIDELAB_DEVICE_END - address) return nullptr;
  Allocation allocation{.space = buffer.space, .address = address, .size = buffer.bytes};
  if (!map_storage(allocation)) return nullptr;
  end_of_last_ = address + buffer.bytes;
  buffer.address = address;
  allocation.buffer = declare(std::move(buffer));
  if (allocation.is_lazy()) {
    const std::scoped_lock lock(untouched_mutex_);
    untouched_[allocation.buffer].assign(round_up(allocation.size, huge_page_size) / huge_page_size, true);
  }
  return &allocations_.emplace_back(allocation);
}

Allocation* Memory::mirror(Buffer buffer) {
  Allocation allocation{.space = buffer.space, .address = buffer.address, .size = buffer.bytes};
  if (!map_storage(allocation)) return nullptr;
  allocation.buffer = declare(std::move(buffer));
  return &mirrors_.emplace_back(allocation);
}

void Memory::release(Allocation& allocation) {
  if (allocation.freed()) return;
  const std::uint64_t length = storage_size(allocation.size);
  ::munmap(std::exchange(allocation.data, nullptr), length);
  if (is_shared(allocation.space, allocation.address)) {
    ::fallocate(shared_file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                file_offset(allocation.address), static_cast<off_t>(length));
  }
}

BufferId Memory::declare(Buffer buffer) {
  buffers_.push_back(std::move(buffer));
  return buffers_.size() - 1;
}

const Allocation* Memory::nearest(std::uint64_t address) const {
  if (!is_device_address(address)) {
    const auto found = std::ranges::find_if(
        mirrors_, [&](const Allocation& mirror) { return !mirror.freed() && mirror.holds(address, 1); });
    return found == mirrors_.end() ? nullptr : &*found;
  }
  if (allocations_.empty() || address > end_of_last_ + widest_gap) return nullptr;
  const auto above = std::ranges::upper_bound(allocations_, address, {}, &Allocation::address);
  if (above == allocations_.begin()) return &*above;
  const Allocation& below = *std::prev(above);
  const std::uint64_t end = below.address + below.size;
  const bool below_is_nearer =
      above == allocations_.end() || address < end || address - end < above->address - address;
  return below_is_nearer ? &below : &*above;
}

Allocation* Memory::nearest(std::uint64_t address) {
  return const_cast<Allocation*>(std::as_const(*this).nearest(address));
}

}  // namespace stridelab
