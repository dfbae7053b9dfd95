#include "sim/execute/memory_unit.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "sim/addresses.hpp"

namespace stridelab::sim {
namespace {

constexpr std::size_t first_value = 2;  // Among an access's sources.

template <class Visit>
void with_type_of(std::uint32_t bytes, bool is_signed, Visit visit) {
  switch (bytes) {
    case 1: return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
    case 2: return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
    case 4: return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
}

void pack(const action::Access& access, std::span<const Slot> slots, const Lanes& lanes, std::byte* values) {
  with_type_of(access.element_bytes, false, [&]<class T>(T) {
    T* element = reinterpret_cast<T*>(values);
    for (const Slot slot : slots) {
      for_each_lane(lanes.mask, [&](std::size_t lane) {
        element[lane * slots.size()] = lanes.registers().get(slot, lane);
      });
      ++element;
    }
  });
}

void unpack(const action::Access& access, std::span<const Slot> slots, const Lanes& lanes,
            const std::byte* values) {
  with_type_of(access.element_bytes, access.is_signed, [&]<class T>(T) {
    const T* element = reinterpret_cast<const T*>(values);
    for (const Slot slot : slots) {
      for_each_lane(lanes.mask, [&](std::size_t lane) {
        lanes.registers().set(slot, lane, element[lane * slots.size()]);
      });
      ++element;
    }
  });
}

/// A GPU checks nothing finer than a page, or a block's greatest share of shared memory.
bool gpu_would_notice(const Region& region, std::int64_t offset) {
  constexpr std::int64_t page = 2 << 20;
  constexpr std::int64_t on_chip = 64 << 10;
  if (region.kind == Region::Kind::allocation) {
    return offset < -page || offset >= static_cast<std::int64_t>(round_up(region.size, page));
  }
  return offset < -on_chip || offset >= static_cast<std::int64_t>(region.size) + on_chip;
}

bool has_buffer(const Region& region) {
  return region.observed ||
         (region.kind == Region::Kind::local && local_address::object(region.address) != 0);
}

}  // namespace

void MemoryUnit::access(Action& action, const Lanes& lanes) {
  const action::Access& access = *std::get_if<action::Access>(&action.what);
  RegisterFile& registers = lanes.registers();
  const std::uint32_t width = access.width();
  Request request{action, access, lanes, values_.data()};

  // A register that is as wide as the access already has the layout of an event's values.
  const Slot slot = access.op == Op::read ? action.results[0] : action.sources[first_value];
  const bool in_place =
      access.op != Op::atomic && access.elements == 1 && register_bytes(slot.width) == width * warp_size;
  if (in_place) request.values = registers.data() + slot.offset;
  if (!in_place && access.op == Op::write) {
    pack(access, std::span(action.sources).subspan(first_value), lanes, request.values);
  }

  const auto& bases = registers.lanes<std::uint64_t>(action.sources[0].offset);
  const auto& indices = registers.lanes<std::uint32_t>(action.sources[1].offset);
  for (LaneMask rest = lanes.mask; rest != 0;) {
    const std::uint32_t lane = first_lane(rest);
    const std::uint64_t address =
        bases[lane] + std::uint64_t{indices[lane] ^ access.flip} * access.scale + access.offset;
    const Region region = regions_.find(address, lanes.block, action.recent);
    compute_offsets(access, bases, indices, region.address, offsets_);
    Part part{.lanes = rest, .pattern = survey(offsets_, rest, region.size - width, width)};
    const bool is_refused =
        region.freed || (region.kind == Region::Kind::parameters && access.op != Op::read);
    if (!part.pattern.fits || is_refused) part = sort_out(request, region, rest);
    if (part.outside != 0) refuse(request, region, part);
    if (part.outside != part.lanes) part.unchanged = transfer(request, region, part);
    if (region.observed || (part.outside != 0 && has_buffer(region))) report(request, region, part);
    rest &= ~part.lanes;
  }

  if (!in_place && access.op != Op::write) {
    unpack(access, action.results, lanes, access.op == Op::atomic ? previous_.data() : values_.data());
  }
}

MemoryUnit::Part MemoryUnit::sort_out(const Request& request, const Region& region, LaneMask lanes) {
  const std::uint32_t width = request.access.width();
  const bool is_read_only = region.kind == Region::Kind::parameters;
  const bool is_usable =
      !region.freed && region.size >= width && (!is_read_only || request.access.op == Op::read);
  Part part;
  const Allocation* recent = nullptr;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const auto offset = static_cast<std::uint64_t>(offsets_[lane]);
    const bool inside = is_usable && offset <= region.size - width;
    if (!inside &&
        regions_.find(region.address + offset, request.lanes.block, recent).address != region.address) {
      return;
    }
    part.lanes |= 1U << lane;
    if (!inside) part.outside |= 1U << lane;
    if ((region.address + offset) % width != 0) part.misaligned |= 1U << lane;
  });
  if (part.misaligned != 0 && region.kind != Region::Kind::nowhere) {
    launch_.set_error(LaunchResult::Error::misaligned_address);
  }
  return part;
}

void MemoryUnit::refuse(const Request& request, const Region& region, const Part& part) {
  const std::size_t width = request.access.width();
  for_each_lane(part.outside, [&](std::uint32_t lane) {
    if (request.access.op != Op::write) std::fill_n(request.values + lane * width, width, poison);
    if (request.access.op == Op::atomic) std::fill_n(previous_.data() + lane * width, width, poison);
    if (gpu_would_notice(region, offsets_[lane])) launch_.set_error(LaunchResult::Error::illegal_address);
  });
  if (has_buffer(region)) return;
  const std::uint64_t address = region.address + offsets_[first_lane(part.outside)];
  if (local_address::is_local(address) && offsets_[first_lane(part.outside)] >= 0 &&
      region.kind == Region::Kind::local) {
    launch_.overflow_stack(request.action, request.lanes.warp, part.outside);
  }
  launch_.set_error(LaunchResult::Error::illegal_address);
  const auto threads = static_cast<std::uint32_t>(std::popcount(part.outside));
  launch_.fault(request.action, request.lanes.warp, part.outside,
                fault::StrayAccess{address, request.access.op, threads});
}

LaneMask MemoryUnit::transfer(const Request& request, const Region& region, const Part& part) {
  if (region.kind == Region::Kind::local) return transfer_local(request, region, part);
  const action::Access& access = request.access;
  const LaneMask lanes = part.lanes & ~part.outside;
  if (access.op == Op::read) {
    gather(region.data, offsets_, part.pattern, lanes, access.width(), request.values);
    // The host may be about to write what the thread is waiting for.
    if (region.space == Space::pinned && access.ordering != Ordering::weak) ++launch_.changes;
    return 0;
  }
  const LaneMask unchanged = access.op == Op::write ? scatter(region.data, offsets_, part.pattern, lanes,
                                                              access.width(), request.values)
                                                    : update(request, region, lanes);
  if (unchanged != lanes) ++launch_.changes;
  return unchanged;
}

LaneMask MemoryUnit::update(const Request& request, const Region& region, LaneMask lanes) {
  const action::Access& access = request.access;
  const isa::AtomicFunction function = region.space == Space::shared ? access.update_shared : access.update;
  RegisterFile& registers = request.lanes.registers();
  const Slot operand = request.action.sources[first_value];
  const Slot second = request.action.sources[first_value + 1];
  LaneMask unchanged = 0;
  with_type_of(access.element_bytes, false, [&]<class T>(T) {
    for_each_lane(lanes, [&](std::uint32_t lane) {
      T& old = reinterpret_cast<T*>(previous_.data())[lane];
      T& fresh = reinterpret_cast<T*>(values_.data())[lane];
      if (region.data != nullptr) std::memcpy(&old, region.data + offsets_[lane], sizeof old);
      fresh = function(old, registers.get(operand, lane), registers.get(second, lane));
      if (region.data != nullptr) std::memcpy(region.data + offsets_[lane], &fresh, sizeof fresh);
      if (fresh == old) unchanged |= 1U << lane;
    });
  });
  return unchanged;
}

void MemoryUnit::grow_local(const Action& action, const Lanes& lanes, std::uint64_t bytes) {
  constexpr std::uint64_t most_held = std::uint64_t{1} << 30;
  LocalMemory& local = lanes.warp.workspace->local;
  if (bytes <= local.size()) return;
  local_bytes_ += local.grow(bytes);
  if (local_bytes_ > most_held) launch_.overflow_stack(action, lanes.warp, lanes.mask);
}

LaneMask MemoryUnit::transfer_local(const Request& request, const Region& region, const Part& part) {
  const std::uint32_t width = request.access.width();
  const LaneMask lanes = part.lanes & ~part.outside;
  std::int64_t furthest = 0;
  for_each_lane(lanes, [&](std::uint32_t lane) { furthest = std::max(furthest, offsets_[lane]); });
  grow_local(request.action, request.lanes, region.start + furthest + width);

  LocalMemory& local = request.lanes.warp.workspace->local;
  const auto copy = [&](std::byte* values, bool stores) {
    for_each_lane(lanes, [&](std::uint32_t lane) {
      const std::uint64_t offset = region.start + offsets_[lane];
      std::byte* const value = values + std::size_t{lane} * width;
      stores ? local.write(offset, lane, {value, width}) : local.read(offset, lane, {value, width});
    });
  };
  if (request.access.op == Op::atomic) {
    copy(previous_.data(), false);
    update(request, region, lanes);
  }
  copy(request.values, request.access.op != Op::read);
  return 0;
}

void MemoryUnit::report(Request& request, const Region& region, const Part& part) {
  const action::Access& access = request.access;
  const Lanes& lanes = request.lanes;
  launch_.observer.accessed({
      .warp = lanes.warp.id,
      .slot = lanes.block.slot,
      .line = launch_.line_of(request.action, lanes.warp, part.lanes),
      .buffer =
          region.observed ? region.buffer : regions_.local_buffer(local_address::object(region.address)),
      .space = region.space,
      .op = access.op,
      .ordering = access.ordering,
      .scope = access.scope,
      .atomic = access.atomic,
      .width = static_cast<std::uint8_t>(access.width()),
      .continues_request = std::exchange(request.has_reported, true),
      .lanes = region.observed ? part.lanes : part.outside,
      .outside = part.outside,
      .misaligned = region.observed ? part.misaligned : part.misaligned & part.outside,
      .unchanged = part.unchanged,
      .freed = region.freed,
      .offsets = &offsets_,
      .evenly_spaced = part.pattern.evenly_spaced,
      .base = part.pattern.base,
      .stride = part.pattern.stride,
      .values = request.values,
      .previous = access.op == Op::atomic ? previous_.data() : nullptr,
      .passes = lanes.block.counts_passes ? launch_.passes_of(request.action, lanes) : nullptr,
  });
}

void MemoryUnit::create_local(const Action& action, const Lanes& lanes) {
  const Allocation* recent = nullptr;
  Region region;
  for_each_lane(lanes.mask, [&](std::uint32_t lane) {
    region = regions_.find(lanes.registers().get(action.sources[0], lane), lanes.block, recent);
    if (region.observed) lanes.warp.workspace->local.forget(region.start, region.size, lane);
  });
  if (region.kind == Region::Kind::local && region.observed) {
    launch_.observer.local_created(lanes.warp.id, lanes.block.slot, lanes.mask, region.buffer);
  }
}

}  // namespace stridelab::sim
