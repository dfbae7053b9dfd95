#include "sim/speculative_writes.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "device/simt/launch_state.hpp"

namespace stridelab::sim {
namespace {

// Each of these limits comes to about 64 MiB.
constexpr std::size_t most_copied_pages = 1 << 15;
constexpr std::size_t most_saved_bytes = 64 << 20;

template <class T>
void reduce(std::byte* data, const simt::Offsets& offsets, LaneMask lanes, isa::AtomicFunction update,
            const std::byte* operands) {
  for_each_lane(lanes, [&](std::uint32_t lane) {
    T value;
    T operand;
    std::memcpy(&value, data + offsets[lane], sizeof value);
    std::memcpy(&operand, operands + lane * sizeof operand, sizeof operand);
    value = update(value, operand, operand);
    std::memcpy(data + offsets[lane], &value, sizeof value);
  });
}

}  // namespace

SpeculativeWrites::Page::Page(std::byte* from, std::uint32_t* place, std::mutex& lock)
    : home(from), entry(place) {
  {
    const std::scoped_lock held(lock);
    // An allocation's storage is a whole number of the host's pages, so copying a full page stays within it.
    std::memcpy(found.data(), home, page_bytes);
  }
  bytes = found;
}

void SpeculativeWrites::Page::touch(std::uint32_t begin, std::uint32_t end) {
  while (begin < end) {
    const std::uint32_t count = std::min(end - begin, line_bytes - begin % line_bytes);
    touched[begin / line_bytes] |= UINT64_MAX >> (line_bytes - count) << begin % line_bytes;
    begin += count;
  }
}

bool SpeculativeWrites::Page::is_current() const {
  if (std::memcmp(home, found.data(), page_bytes) == 0) return true;
  for (std::size_t line = 0; line < touched.size(); ++line) {
    const std::size_t start = line * line_bytes;
    if (touched[line] == 0 || std::memcmp(home + start, &found[start], line_bytes) == 0) continue;
    for (std::uint64_t rest = touched[line]; rest != 0; rest &= rest - 1) {
      const std::size_t at = start + std::countr_zero(rest);
      if (home[at] != found[at]) return false;
    }
  }
  return true;
}

void SpeculativeWrites::Page::write_back() const {
  for (std::size_t line = 0; line < touched.size(); ++line) {
    const std::size_t start = line * line_bytes;
    if (touched[line] == UINT64_MAX) {
      std::memcpy(home + start, &bytes[start], line_bytes);
      continue;
    }
    for (std::uint64_t rest = touched[line]; rest != 0; rest &= rest - 1) {
      const std::size_t at = start + std::countr_zero(rest);
      home[at] = bytes[at];
    }
  }
}

SpeculativeWrites::Strategy SpeculativeWrites::strategy_for(const Allocation& allocation, simt::Usage usage) {
  const auto bit = static_cast<unsigned>(usage);
  const auto known = usages_.find(&allocation);
  if (known == usages_.end() || (known->second & bit) == 0) throw simt::SpeculationFailed{};
  if (known->second == bit && usage != simt::Usage::update) return {.defers = usage != simt::Usage::read};
  PageTable& table = tables_[&allocation];
  table.resize(allocation.size / page_bytes + 1);
  return {.pages = &table};
}

void SpeculativeWrites::require_unwritten(const Allocation& allocation) const {
  const auto known = usages_.find(&allocation);
  if (known != usages_.end() && known->second != static_cast<unsigned>(simt::Usage::read))
    throw simt::SpeculationFailed{};
}

inline std::int64_t SpeculativeWrites::touch(PageTable& table, std::byte* data, std::uint64_t offset,
                                             std::uint32_t bytes) {
  const std::uint32_t begin = offset % page_bytes;
  std::uint32_t& entry = table[offset / page_bytes];
  if (entry == 0) {
    if (pages_.size() == most_copied_pages) throw simt::SpeculationFailed{};
    std::byte* const home = data + (offset - begin);
    pages_.emplace_back(home, &entry, locks_.of(home));
    entry = pages_.size();
  }
  pages_[entry - 1].touch(begin, begin + bytes);
  return static_cast<std::int64_t>((entry - 1) * sizeof(Page) + begin);
}

std::byte* SpeculativeWrites::redirect(PageTable& table, std::byte* data, LaneMask lanes, std::uint32_t width,
                                       simt::Offsets& offsets, simt::AddressPattern& pattern) {
  const bool is_one_run = lanes == all_lanes && pattern.evenly_spaced && pattern.stride == width;
  if (is_one_run && pattern.base % page_bytes + pattern.stride * warp_size <= page_bytes) {
    const std::int64_t moved = touch(table, data, pattern.base, width * warp_size) - pattern.base;
    pattern.base += moved;
    for (std::int64_t& offset : offsets) offset += moved;
  } else {
    pattern.evenly_spaced = false;
    for_each_lane(lanes,
                  [&](std::uint32_t lane) { offsets[lane] = touch(table, data, offsets[lane], width); });
  }
  return reinterpret_cast<std::byte*>(pages_.data());
}

[[gnu::always_inline]] inline void SpeculativeWrites::save(const void* bytes, std::size_t count) {
  if (saved_bytes_ + count > saved_.size()) {
    if (saved_bytes_ + count > most_saved_bytes) throw simt::SpeculationFailed{};
    saved_.resize(saved_bytes_ + count + page_bytes);
  }
  std::memcpy(&saved_[std::exchange(saved_bytes_, saved_bytes_ + count)], bytes, count);
}

void SpeculativeWrites::defer(const action::MemoryAccess& access, std::byte* data,
                              const simt::Offsets& offsets, LaneMask lanes, const std::byte* values) {
  deferred_.push_back(
      {data, nullptr, access.op == Op::atomic ? access.update : nullptr, lanes, access.width()});
  save(values, std::size_t{access.width()} * warp_size);
  save(offsets.data(), sizeof offsets);
}

void SpeculativeWrites::defer_store(std::byte* first, const simt::AccessForm& form, const std::byte* values) {
  __builtin_prefetch(first, 1);
  __builtin_prefetch(first + form.last_delta(), 1);
  deferred_.push_back({first, &form, nullptr, form.lanes(), form.width()});
  save(values, std::size_t{form.width()} * warp_size);
}

// No thread reads these allocations while the pool runs, so this needs no locks.
void SpeculativeWrites::apply_deferred() {
  unchanged_.clear();
  const std::byte* next = saved_.data();
  for (const auto& [origin, form, update, lanes, width] : deferred_) {
    const std::byte* const values = std::exchange(next, next + std::size_t{width} * warp_size);
    if (form != nullptr) {
      unchanged_.push_back(form->store(origin, values));
      continue;
    }
    simt::Offsets offsets;
    std::memcpy(offsets.data(), std::exchange(next, next + sizeof offsets), sizeof offsets);
    if (update == nullptr) {
      unchanged_.push_back(simt::scatter(origin, offsets, {}, lanes, width, values));
    } else {
      (width == 4 ? reduce<std::uint32_t> : reduce<std::uint64_t>)(origin, offsets, lanes, update, values);
    }
  }
  deferred_.clear();
  saved_bytes_ = 0;
}

bool SpeculativeWrites::commit() {
  // Only the committing thread writes to the run's memory, so it needs no lock to read it.
  if (!std::ranges::all_of(pages_, &Page::is_current)) return false;
  for (const Page& page : pages_) {
    const std::scoped_lock held(locks_.of(page.home));
    page.write_back();
    *page.entry = 0;
  }
  pages_.clear();
  apply_deferred();
  return true;
}

}  // namespace stridelab::sim
