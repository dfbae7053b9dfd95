#include "runtime/snapshots.hpp"

#include <algorithm>
#include <cstring>

namespace stridelab::runtime {
namespace {

/// The lab does not see host code write, so an element counts as set if it is no longer poison.
void add_host_writes(Snapshot& snapshot, std::size_t element_size) {
  const std::size_t step = std::max<std::size_t>(element_size, 4);
  std::size_t run_start = 0;
  for (std::size_t at = 0; at < snapshot.bytes.size(); at += step) {
    const auto element = std::span(snapshot.bytes).subspan(at, std::min(step, snapshot.bytes.size() - at));
    if (std::ranges::any_of(element, [](std::byte byte) { return byte != poison; })) continue;
    snapshot.set.insert({run_start, at});
    run_start = at + element.size();
  }
  snapshot.set.insert({run_start, snapshot.bytes.size()});
}

/// Compares with memcmp, since a vector's operator== goes byte by byte.
bool are_equal(std::span<const std::byte> a, std::span<const std::byte> b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

std::size_t Snapshots::room_for(std::uint64_t bytes) {
  const std::uint64_t wanted = std::min(bytes, budget_.one_snapshot);
  // Once one is missing all later ones must be, or an old snapshot would pass for the current contents.
  if (wanted + sizeof(Snapshot) > budget_.snapshots) recording_.has_all_snapshots = false;
  return recording_.has_all_snapshots ? wanted : 0;
}

void Snapshots::keep(Snapshot snapshot) {
  std::vector<Snapshot>& kept = recording_.snapshots;
  if (const auto latest = latest_.find(snapshot.buffer); latest != latest_.end()) {
    const Snapshot& last = kept[latest->second];
    if (are_equal(last.bytes, snapshot.bytes) && last.set.ranges() == snapshot.set.ranges()) return;
  }
  if (!kept.empty()) snapshot.after = std::max(snapshot.after, kept.back().after);
  budget_.snapshots -= snapshot.bytes.size() + sizeof(Snapshot);
  latest_[snapshot.buffer] = kept.size();
  kept.push_back(std::move(snapshot));
}

void Snapshots::take(const Allocation& allocation, CallId after) {
  const std::size_t size = allocation.freed() ? 0 : room_for(allocation.size);
  if (size == 0) return;
  memory_.touch(allocation, {0, size});
  Snapshot snapshot{allocation.buffer, after, {allocation.data, allocation.data + size}, {}};
  snapshot.set.assign(0, analyses_.set_bytes(allocation.buffer), 0, size);
  if (is_host_visible(allocation.space))
    add_host_writes(snapshot, recording_.buffers[allocation.buffer].type.size);
  keep(std::move(snapshot));
}

void Snapshots::take(BufferId buffer, CallId after) {
  const std::size_t size = room_for(recording_.buffers[buffer].bytes);
  Snapshot snapshot{buffer, after, std::vector<std::byte>(size), {}};
  if (size == 0 || !host_.read(recording_.buffers[buffer].address, snapshot.bytes)) return;
  snapshot.set.insert({0, size});
  keep(std::move(snapshot));
}

void Snapshots::catch_up(const Allocation& allocation, CallId next_call) {
  if (is_host_visible(allocation.space)) take(allocation, next_call == 0 ? 0 : next_call - 1);
}

}  // namespace stridelab::runtime
