#include "gpu/access_monitor.hpp"

namespace stridelab::gpu {
namespace {

/// Visits the ranges of bytes that an access reached inside its buffer.
void for_each_range(const Access& access, auto visit) {
  const LaneMask lanes = access.lanes & ~access.outside;
  if (lanes == all_lanes && access.evenly_spaced && access.stride == access.width) {
    return visit(access.base, std::size_t{access.width} * warp_size);
  }
  for_each_lane(lanes, [&](std::uint32_t lane) { visit((*access.offsets)[lane], access.width); });
}

}  // namespace

void AccessMonitor::accessed(const Access& access) {
  is_clean_ = is_clean_ && (access.outside | access.misaligned) == 0;
  if (outlives_launch(access.space) && access.outside != access.lanes) {
    Use& use = uses_[access.buffer];
    if (use.allocation == nullptr) use.allocation = memory_.nearest(memory_.buffer(access.buffer).address);
    if (measures_bytes_) {
      for_each_range(access, [&](std::uint64_t offset, std::size_t bytes) {
        if (access.op != Op::write) use.read.insert({offset, offset + bytes});
        if (access.op != Op::read) use.written.insert({offset, offset + bytes});
      });
    }
    use.is_read = use.is_read || access.op != Op::write;
    if (access.op != Op::write && element_bytes_ == sizeof(std::uint64_t)) use.may_hold_pointers = true;
    use.is_written = use.is_written || access.op != Op::read;
  }
  if (access.op != Op::read || loaded_ == nullptr) return ForwardingObserver::accessed(access);
  Access real = access;
  real.values = loaded_;
  ForwardingObserver::accessed(real);
}

void AccessMonitor::faulted(const Fault& fault) {
  is_clean_ = false;
  ForwardingObserver::faulted(fault);
}

std::uint64_t AccessMonitor::distinct_bytes() const {
  std::uint64_t bytes = 0;
  for (const auto& [buffer, use] : uses_) {
    for (const ByteSet* set : {&use.read, &use.written}) {
      for (const ByteRange range : set->ranges()) bytes += range.size();
    }
  }
  return bytes;
}

}  // namespace stridelab::gpu
