#include "runtime/time/managed_pages.hpp"

#include <algorithm>

#include "support/round_up.hpp"

namespace stridelab::runtime {
namespace {

/// The driver moves a page's neighbours along with it, so this is more than the host's 4 KiB.
constexpr std::uint64_t migration_bytes = 256 << 10;

}  // namespace

// The granule at the allocation's end may hold the mark that catches an overrun, so it is left alone.
void ManagedPages::mark(const Allocation& allocation, ByteRange bytes, bool on_device) const {
  const std::uint64_t length = bytes.size() / granule_bytes * granule_bytes;
  const std::uint64_t set = on_device ? mark_absent : 0;
  if (!on_device) memory_.touch(allocation, bytes);
  if (length > 0) command_({order_mark, {allocation.address + bytes.begin, length, set, mark_bounds}});
}

std::uint64_t ManagedPages::move_if(const Allocation& allocation, ByteRange bytes, bool to_device,
                                    const std::function<bool(ByteRange)>& is_wanted) {
  std::vector<bool>& pages = on_device_[allocation.buffer];
  pages.resize((allocation.size + migration_bytes - 1) / migration_bytes);
  std::uint64_t moved = 0;
  ByteRange run;
  for (std::uint64_t page = bytes.begin / migration_bytes;
       page < pages.size() && page * migration_bytes < bytes.end; ++page) {
    const ByteRange range{page * migration_bytes, std::min((page + 1) * migration_bytes, allocation.size)};
    if (pages[page] == to_device || !is_wanted(range)) continue;
    pages[page] = to_device;
    moved += range.size();
    if (run.end != range.begin) mark(allocation, std::exchange(run, range), to_device);
    run.end = range.end;
  }
  mark(allocation, run, to_device);
  return moved;
}

std::uint64_t ManagedPages::move(const Allocation& allocation, ByteRange bytes, bool to_device) {
  return move_if(allocation, bytes, to_device, [](ByteRange) { return true; });
}

std::uint64_t ManagedPages::touch_on_host(const Allocation& allocation, ByteRange bytes) {
  const std::uint64_t moved = move(allocation, bytes, false);
  // Lazy pages that nothing has used are absent too, but have nothing to bring along.
  if (allocation.is_lazy()) {
    mark(allocation,
         {bytes.begin / migration_bytes * migration_bytes,
          std::min(round_up(std::min(bytes.end, allocation.size), migration_bytes), allocation.size)},
         false);
  }
  return moved;
}

std::uint64_t ManagedPages::touch_on_device(const Footprint& footprint) {
  std::uint64_t moved = 0;
  for (const auto& [id, use] : footprint.buffers) {
    const Buffer& buffer = memory_.buffer(id);
    const Allocation* allocation = buffer.space == Space::managed ? memory_.holding(buffer.address) : nullptr;
    if (allocation == nullptr) continue;
    moved += move_if(*allocation, {0, allocation->size}, true, [&use](ByteRange page) {
      return use.read.contains_any(page) || use.written.contains_any(page) || use.atomic.contains_any(page);
    });
  }
  return moved;
}

bool ManagedPages::is_on_device(BufferId buffer, std::uint64_t offset) const {
  const auto pages = on_device_.find(buffer);
  const std::uint64_t page = offset / migration_bytes;
  return pages != on_device_.end() && page < pages->second.size() && pages->second[page];
}

}  // namespace stridelab::runtime
