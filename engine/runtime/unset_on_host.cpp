#include "runtime/unset_on_host.hpp"

#include <algorithm>

#include "analysis/poison.hpp"
#include "runtime/incomplete_output.hpp"
#include "runtime/runtime.hpp"

namespace stridelab::runtime {
namespace {

static_assert(poison == std::byte{poison_byte});

constexpr std::size_t most_regions = 64;
constexpr std::uint64_t surrounding_bytes = 4096;
constexpr std::uint64_t most_bytes_at_once = 1 << 20;
/// A set byte that equals poison costs the program a message each time that it is read. After this many, the
/// memory around such a byte is no longer watched.
constexpr std::uint32_t most_false_alarms = 10'000;

ByteRange common(ByteRange a, ByteRange b) {
  const std::uint64_t begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

ByteRange pages_around(ByteRange range) {
  return {range.begin / surrounding_bytes * surrounding_bytes,
          (range.end + surrounding_bytes - 1) / surrounding_bytes * surrounding_bytes};
}

}  // namespace

std::optional<std::uint64_t> UnsetOnHost::Region::offset_of(std::uint64_t address) const {
  std::uint64_t rest = address - to.address;
  const std::uint64_t slice = extent.depth > 1 ? rest / to.slice_pitch : 0;
  rest -= slice * to.slice_pitch;
  const std::uint64_t row = extent.height > 1 ? rest / to.pitch : 0;
  rest -= row * to.pitch;
  if (rest >= extent.width || row >= extent.height) return std::nullopt;
  return from.address + slice * from.slice_pitch + row * from.pitch + rest;
}

UnsetOnHost::Region UnsetOnHost::region_of(const Allocation& allocation) {
  return {.addresses = {allocation.address, allocation.address + allocation.size},
          .buffer = allocation.buffer,
          .to = {allocation.address},
          .extent = {allocation.size}};
}

void UnsetOnHost::allocated(const Allocation& allocation) {
  // The last granule may hold the mark that catches an overrun, and then it cannot be marked as absent too.
  const std::uint64_t lazy = allocation.is_lazy() ? allocation.size / granule_bytes * granule_bytes : 0;
  if (lazy != 0) runtime_.command({order_mark_lazy, {allocation.address, lazy}});
  if (lazy == allocation.size) return;
  runtime_.memory.touch(allocation, {lazy, allocation.size});
  if (!runtime_.memory.buffer(allocation.buffer).in_library)
    runtime_.command({order_mark, {allocation.address + lazy, allocation.size - lazy, mark_unset, 0}});
}

void UnsetOnHost::fetched(CallId call, const Allocation& source, Rows from, Rows to, Extent extent) {
  const ByteRange addresses{to.address, to.address + reach(to, extent)};
  std::erase_if(regions_,
                [&](const Region& old) { return common(old.addresses, addresses) == old.addresses; });
  from.address -= source.address;
  const ByteSet& set = runtime_.analyses.set_bytes(source.buffer);
  if (runtime_.memory.buffer(source.buffer).in_library ||
      set.contains_all({from.address, from.address + reach(from, extent)})) {
    return;
  }
  watch({addresses, source.buffer, from, to, extent, call, std::make_shared<ByteSet>(set)});
}

void UnsetOnHost::watch(Region region) {
  runtime_.command({order_mark, {region.addresses.begin, region.addresses.size(), mark_unset, 0}});
  if (regions_.size() == most_regions) regions_.pop_back();
  regions_.push_front(std::move(region));
}

void UnsetOnHost::unmark(ByteRange addresses) {
  runtime_.command({order_mark, {addresses.begin, addresses.size(), 0, mark_unset}});
}

std::optional<UnsetOnHost::Region> UnsetOnHost::region_at(ByteRange addresses) const {
  for (const Region& region : regions_) {
    if (common(region.addresses, addresses).size() != 0) return region;
  }
  const Allocation* allocation =
      is_device_address(addresses.begin) ? runtime_.memory.holding(addresses.begin) : nullptr;
  if (allocation == nullptr || !is_host_visible(allocation->space)) return std::nullopt;
  return region_of(*allocation);
}

const ByteSet& UnsetOnHost::set_in(const Region& region) const {
  return region.set ? *region.set : runtime_.analyses.set_bytes(region.buffer);
}

bool UnsetOnHost::was_unset(const Region& region, ByteRange addresses) const {
  const std::optional<std::uint64_t> offset = region.offset_of(addresses.begin);
  return offset && !set_in(region).contains_any({*offset, *offset + addresses.size()});
}

// A library function, such as fread, can store a byte that equals poison without the lab seeing it. It would
// hardly have left poison in every other unset byte of the page too.
bool UnsetOnHost::host_left_page_alone(const Region& region, std::uint64_t address) const {
  const ByteRange page = common(pages_around({address, address + 1}), region.addresses);
  std::vector<std::byte> bytes(page.size());
  if (!runtime_.host.read(page.begin, bytes)) return false;
  for (std::uint64_t at = page.begin; at < page.end; ++at) {
    if (bytes[at - page.begin] != poison && was_unset(region, {at, at + 1})) return false;
  }
  return true;
}

/// Returns the address of the first `unit` bytes that the device left unset and the host has not written.
std::optional<std::uint64_t> UnsetOnHost::first_unset(const Region& region, ByteRange addresses,
                                                      std::uint64_t unit) const {
  addresses = common(addresses, region.addresses);
  const std::uint64_t piece_bytes = std::max(unit, most_bytes_at_once / unit * unit);
  std::vector<std::byte> piece;
  for (std::uint64_t start = addresses.begin; start < addresses.end; start += piece_bytes) {
    piece.resize(std::min(piece_bytes, addresses.end - start));
    if (!runtime_.host.read(start, piece)) break;
    for (std::uint64_t at = 0; at + unit <= piece.size(); at += unit) {
      const std::uint64_t address = start + at;
      if (!is_poison(std::span(piece).subspan(at, unit)) || !was_unset(region, {address, address + unit}))
        continue;
      if (unit >= sizeof(int) || host_left_page_alone(region, address)) return address;
      at += (pages_around({address, address + 1}).end - address - 1) / unit * unit;
    }
  }
  return std::nullopt;
}

/// Spares the program further messages about memory that turned out to be set.
void UnsetOnHost::quieten(const std::optional<Region>& region, ByteRange addresses) {
  const ByteRange pages = region ? common(pages_around(addresses), region->addresses) : addresses;
  const bool has_unset = region && first_unset(*region, pages, 1).has_value();
  if (++false_alarms_ > most_false_alarms || (region && !has_unset)) unmark(pages);
}

void UnsetOnHost::read(ByteRange addresses, HostAccess access) {
  const std::optional<Region> region = region_at(addresses);
  std::optional<std::uint64_t> address;
  if (region) {
    const std::uint64_t element = runtime_.memory.buffer(region->buffer).type.size;
    address = first_unset(*region, addresses, access == access_read_all ? element : addresses.size());
  }
  if (!address) return quieten(region, addresses);

  unmark(region->addresses);
  // When the lab makes a call fail on purpose, the missing results are not the program's fault.
  const InjectedFailures& injected = runtime_.options.failures;
  if (injected.allocation || injected.launch || injected.kernel) return;
  const std::uint64_t last =
      access == access_read_all ? common(addresses, region->addresses).end - 1 : region->addresses.end - 1;
  UnsetRead unset{.buffer = region->buffer,
                  .offset = *region->offset_of(*address),
                  .set = set_in(*region),
                  .wanted_bytes = region->offset_of(last).value_or(*region->offset_of(*address)) + 1,
                  .copy = region->copy,
                  .reader = runtime_.caller.call.line};
  runtime_.report(incomplete_output(runtime_.recording, runtime_.analyses, unset));
}

void UnsetOnHost::copied(ByteRange addresses, std::uint64_t target) {
  std::optional<Region> region = region_at(addresses);
  if (!region || !first_unset(*region, addresses, 1)) return quieten(region, addresses);
  const std::uint64_t shift = target - addresses.begin;
  const ByteRange moved = common(addresses, region->addresses);
  if (!region->set) region->set = std::make_shared<ByteSet>(set_in(*region));
  region->addresses = {moved.begin + shift, moved.end + shift};
  region->to.address += shift;
  watch(std::move(*region));
}

}  // namespace stridelab::runtime
