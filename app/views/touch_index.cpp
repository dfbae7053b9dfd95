#include "views/touch_index.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace stridelab::views {
namespace {

// These bound an index to 768 MiB, whatever a program does.
constexpr std::int64_t most_elements = std::int64_t{1} << 26;
constexpr std::uint64_t most_touches = std::uint64_t{1} << 27;

/// Calls `visit(index, touch)` for each element in bounds that each lane touched.
template <class Visit>
void for_each_touch(const Trace& trace, const Buffer& buffer, std::span<const std::uint32_t> accesses,
                    LaneMask lanes, Visit visit) {
  const std::uint32_t size = buffer.type.size;
  const bool shifts = std::has_single_bit(size);
  const int shift = std::countr_zero(size);
  const auto element = [=](std::int64_t offset) { return shifts ? offset >> shift : offset / size; };
  for (const std::uint32_t position : accesses) {
    const TracedAccess& access = trace.accesses[position];
    for_each_lane(access.lanes & ~access.outside & lanes, [&](std::uint32_t lane) {
      const std::int64_t offset = trace.at(access.offsets, lane);
      const std::int64_t last = element(offset + access.width - 1);
      for (std::int64_t index = element(offset); index <= last; ++index) visit(index, Touch(position, lane));
    });
  }
}

std::span<const std::uint32_t> affordable(const Trace& trace, const Buffer& buffer,
                                          std::span<const std::uint32_t> accesses) {
  std::uint64_t touches = 0;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const TracedAccess& access = trace.accesses[accesses[i]];
    touches += std::popcount(access.lanes) * std::max(1U, access.width / buffer.type.size);
    if (touches > most_touches) return accesses.first(i);
  }
  return accesses;
}

const StrayCell* find_stray(const std::vector<StrayCell>& strays, std::int64_t index) {
  const auto found = std::ranges::lower_bound(strays, index, {}, &StrayCell::index);
  return found != strays.end() && found->index == index ? &*found : nullptr;
}

}  // namespace

void IndexSet::append(IndexRange range) {
  if (range.end <= range.begin) return;
  count += range.end - range.begin;
  if (!ranges.empty() && ranges.back().end == range.begin) {
    ranges.back().end = range.end;
  } else {
    ranges.push_back(range);
  }
}

std::span<const IndexRange> IndexSet::overlapping(IndexRange range) const {
  const auto first = std::ranges::upper_bound(ranges, range.begin, {}, &IndexRange::end);
  return {first, std::ranges::lower_bound(first, ranges.end(), range.end, {}, &IndexRange::begin)};
}

TouchIndex::TouchIndex(const Trace& trace, const Buffer& buffer, std::span<const std::uint32_t> accesses,
                       LaneMask lanes) {
  const auto kept = affordable(trace, buffer, accesses);
  const auto elements = static_cast<std::int64_t>(buffer.elements());
  IndexRange reach{elements, 0};
  for_each_touch(trace, buffer, kept, lanes, [&](std::int64_t index, Touch) {
    reach = {std::min(reach.begin, index), std::max(reach.end, index + 1)};
  });
  reach = {std::max<std::int64_t>(reach.begin, 0), std::min(reach.end, elements)};
  if (reach.begin < reach.end) span_ = {reach.begin, std::min(reach.end, reach.begin + most_elements)};
  complete_ = kept.size() == accesses.size() && reach.end - reach.begin <= most_elements;

  // A counting sort. Counts go two places up, so that filling leaves each element's start in its own place.
  const auto size = static_cast<std::uint64_t>(span_.end - span_.begin);
  starts_.assign(size + 2, 0);
  for_each_touch(trace, buffer, kept, lanes, [&](std::int64_t index, Touch) {
    if (const std::uint64_t place = index - span_.begin; place < size) ++starts_[place + 2];
  });
  most_ = std::ranges::max(starts_);
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  touches_.resize(starts_.back());
  for_each_touch(trace, buffer, kept, lanes, [&](std::int64_t index, Touch touch) {
    if (const std::uint64_t place = index - span_.begin; place < size) touches_[starts_[place + 1]++] = touch;
  });
  if (touches_.size() == size * most_) starts_ = std::vector<std::uint32_t>();

  tally(trace, buffer, std::ranges::all_of(kept, [&](std::uint32_t position) {
          const TracedAccess& access = trace.accesses[position];
          return access.op != Op::atomic && access.width >= buffer.type.size;
        }));
}

void TouchIndex::tally(const Trace& trace, const Buffer& buffer, bool whole_elements) {
  // Storing a struct field by field touches its element several times, and repeats nothing.
  const auto overlap = [&](std::span<const Touch> touches) {
    std::uint64_t bytes = 0;
    for (const Touch touch : touches) {
      const TracedAccess& access = trace.accesses[touch.access()];
      if (access.op != Op::atomic) bytes += std::min<std::uint32_t>(access.width, buffer.type.size);
    }
    return bytes > buffer.type.size;
  };
  untouched_.append({0, span_.begin});
  if (!starts_.empty() || most_ > 1) {
    for (std::int64_t index = span_.begin; index < span_.end; ++index) {
      const auto touches = at(index);
      if (touches.empty()) untouched_.append({index, index + 1});
      if (touches.size() > 1 && (whole_elements || overlap(touches))) repeated_.append({index, index + 1});
    }
  }
  untouched_.append({span_.end, static_cast<std::int64_t>(buffer.elements())});
}

std::span<const Touch> TouchIndex::at(std::int64_t index) const {
  if (index < span_.begin || index >= span_.end) return {};
  const std::size_t place = index - span_.begin;
  if (starts_.empty()) return {touches_.data() + place * most_, most_};
  return {touches_.data() + starts_[place], starts_[place + 1] - starts_[place]};
}

BufferTouches::BufferTouches(const Trace& trace, const Buffer& buffer,
                             std::span<const std::uint32_t> accesses, LaneMask lanes) {
  std::vector<std::uint32_t> reading;
  std::vector<std::uint32_t> writing;
  std::map<std::int64_t, StrayCell> outside;
  for (const std::uint32_t position : accesses) {
    const TracedAccess& access = trace.accesses[position];
    (access.op == Op::read ? reading : writing).push_back(position);
    for_each_lane(access.outside & lanes, [&](std::uint32_t lane) {
      const std::int64_t offset = trace.at(access.offsets, lane);
      std::int64_t index = buffer.index_of(offset);
      // A wide access may start inside the buffer, and only end outside it.
      if (offset >= 0) index = std::max(index, static_cast<std::int64_t>(buffer.elements()));
      StrayCell& stray = outside[index];
      stray.index = index;
      (access.op == Op::read ? stray.reads : stray.writes).emplace_back(position, lane);
    });
  }
  reads = TouchIndex(trace, buffer, reading, lanes);
  writes = TouchIndex(trace, buffer, writing, lanes);
  for (auto& [index, stray] : outside) strays.push_back(std::move(stray));
}

std::span<const Touch> BufferTouches::reads_at(std::int64_t index) const {
  const StrayCell* stray = find_stray(strays, index);
  return stray != nullptr ? stray->reads : reads.at(index);
}

std::span<const Touch> BufferTouches::writes_at(std::int64_t index) const {
  const StrayCell* stray = find_stray(strays, index);
  return stray != nullptr ? stray->writes : writes.at(index);
}

}  // namespace stridelab::views
