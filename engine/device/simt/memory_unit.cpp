#include "device/simt/memory_unit.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ranges>
#include <span>
#include <utility>

#include "device/simt/fragments.hpp"
#include "ir/addresses.hpp"
#include "support/round_up.hpp"

namespace stridelab::simt {
namespace {

// An access's sources are its base, its index, and then its values.
constexpr std::size_t first_value = 2;

template <class Visit>
void with_type_of(std::uint32_t bytes, bool is_signed, Visit visit) {
  switch (bytes) {
    case 1: return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
    case 2: return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
    case 4: return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
}

/// Calls `visit` with each lane's cell in the registers `slots`, and with the matching element of `values`.
template <class Visit>
void for_each_element(const action::MemoryAccess& access, bool is_signed, std::span<const ir::Slot> slots,
                      const Lanes& lanes, std::byte* values, Visit visit) {
  with_type_of(access.element_bytes, is_signed, [&]<class T>(T) {
    T* elements = reinterpret_cast<T*>(values);
    const auto sweep = [&, step = slots.size()](auto& cells) {
      for_each_lane(lanes.mask, [&](std::size_t lane) { visit(cells[lane], elements[lane * step]); });
    };
    for (const ir::Slot slot : slots) {
      if (slot.width == ir::Width::b64) {
        sweep(lanes.registers().lanes<std::uint64_t>(slot.offset));
      } else {
        sweep(lanes.registers().lanes<std::uint32_t>(slot.offset));
      }
      ++elements;
    }
  });
}

void unpack(const action::MemoryAccess& access, std::span<const ir::Slot> slots, const Lanes& lanes,
            std::byte* values) {
  // NOLINTNEXTLINE(bugprone-signed-char-misuse): a narrow value is extended by its sign
  const auto widen = [](auto& cell, auto element) { cell = element; };
  for_each_element(access, access.is_signed, slots, lanes, values, widen);
}

/// The registers that a load fills, or that a store takes its values from.
std::span<const ir::Slot> value_slots(const ir::Action& action, Op op) {
  return op == Op::read ? std::span(action.results) : std::span(action.sources).subspan(first_value);
}

/// Whether a real GPU would probably fault on this overrun. It checks allocations only by the page, and
/// on-chip memory only against the most that a block can have.
bool gpu_would_notice(const Region& region, std::int64_t offset) {
  constexpr std::int64_t page = 2 << 20;
  constexpr std::int64_t on_chip = 64 << 10;
  if (region.kind == Region::Kind::allocation) {
    return offset < -page || offset >= static_cast<std::int64_t>(round_up(region.size, page));
  }
  return offset < -on_chip || offset >= static_cast<std::int64_t>(region.size) + on_chip;
}

Usage usage_of(const action::MemoryAccess& access) {
  if (access.op == Op::read) return Usage::read;
  if (access.op == Op::write) return Usage::store;
  const bool is_reduction =
      !access.is_result_used && access.atomic != AtomicKind::compare && access.width() >= 4;
  return is_reduction ? Usage::reduction : Usage::update;
}

bool polls_host(const action::MemoryAccess& access, const Region& region) {
  return region.space == Space::pinned && access.ordering != Ordering::weak;
}

/// Whether the access is a load or store that does no more than copy its lanes' values and raise an event.
bool is_simple(const action::MemoryAccess& access, const Region& region) {
  return (region.kind == Region::Kind::allocation || region.kind == Region::Kind::shared) &&
         access.op != Op::atomic && !access.fragment && !polls_host(access, region);
}

bool has_buffer(const Region& region) {
  return region.observed ||
         (region.kind == Region::Kind::local && ir::local_address::object(region.address) != 0);
}

/// Whether the region is a local variable of a function that has returned. The answer depends only on the
/// instruction and the variable, so the inline cache can keep it.
bool has_expired(const ir::Kernel& kernel, const ir::Action& action, const Region& region) {
  if (region.kind != Region::Kind::local || !action.running) return false;
  const std::uint32_t function = kernel.local_objects[ir::local_address::object(region.address)].function;
  return function != ir::none && std::ranges::count(*action.running, function) == 0;
}

/// Looks for an overflow in the arithmetic that led to one lane's index.
std::optional<IndexOverflow> find_overflow(const ir::Action& action, RegisterFile& registers,
                                           std::uint32_t lane) {
  using enum ir::IndexOperation::Kind;
  constexpr auto poison_word =
      static_cast<std::int32_t>(0x0101'0101 * std::to_integer<std::uint32_t>(poison));
  for (const ir::IndexOperation& operation : std::views::reverse(action.index_operations)) {
    IndexOverflow found{operation.line, operation.kind == add ? '+' : '*',
                        static_cast<std::int32_t>(registers.get(operation.left, lane)),
                        static_cast<std::int32_t>(registers.get(operation.right, lane))};
    if (found.left == poison_word || found.right == poison_word) return std::nullopt;
    if (operation.kind == shift) found.right = std::int64_t{1} << (found.right & 31);
    if (!std::in_range<std::int32_t>(found.result())) return found;
  }
  return std::nullopt;
}

}  // namespace

void pack_values(const action::MemoryAccess& access, std::span<const ir::Slot> slots, const Lanes& lanes,
                 std::byte* values) {
  for_each_element(access, false, slots, lanes, values, [](auto cell, auto& element) { element = cell; });
}

MemoryUnit::MemoryUnit(LaunchState& launch)
    : launch_(launch),
      observer_(launch.observer),
      regions_(launch),
      caches_(launch.kernel.actions.size()),
      forms_(launch.kernel.actions.size()) {}

void MemoryUnit::access_anew(InlineCache& cache, std::uint32_t action, const Lanes& lanes) {
  if (cache.action == nullptr) prepare(cache, launch_.kernel.actions[action]);
  if (cache.variable.start != ir::none && access_variable(cache, lanes)) return;
  const action::MemoryAccess& access = *cache.access;
  const bool in_place = cache.values != ir::none;
  std::byte* const values = in_place ? lanes.registers().data() + cache.values : values_.data();
  if (!in_place && access.op == Op::write) {
    pack_values(access, value_slots(*cache.action, Op::write), lanes, values);
  }
  if (!cache.may_have_form || !lanes.block.reports_forms || !access_by_form(cache, lanes, values)) {
    if (cache.form != nullptr) set_form(cache, nullptr);
    locate(cache, lanes, lanes.mask);
    if (pattern_.fits && cache.is_open && !cache.region.freed()) [[likely]] {
      const LaneMask unchanged = transfer(cache, lanes, lanes.mask, values);
      if (cache.region.observed) report(cache, lanes, {lanes.mask}, unchanged, values);
    } else {
      access_by_parts(cache, lanes, values);
    }
  }
  if (!in_place && access.op != Op::write && access.is_result_used) {
    unpack(access, cache.action->results, lanes, access.op == Op::atomic ? previous_.data() : values);
  }
}

[[gnu::noinline]] void MemoryUnit::prepare(InlineCache& cache, const ir::Action& action) {
  const auto& access = std::get<action::MemoryAccess>(action.what);
  cache = {&action, &access, {&access, action.sources[0].offset, action.sources[1].offset}};
  cache.keeps_form = action.keeps_form;
  cache.target.has_constant_base =
      std::ranges::any_of(launch_.kernel.launch_constants, [&](const ir::PlacedConstant& placed) {
        return placed.slot.offset == cache.target.bases &&
               placed.constant.kind != ir::Constant::Kind::special;
      });
  const std::span<const ir::Slot> slots = value_slots(action, access.op);
  const auto is_filled = [&](ir::Slot slot) {
    return register_bytes(slot.width) == access.element_bytes * warp_size;
  };
  if (access.op != Op::atomic && std::ranges::all_of(slots, is_filled)) {
    if (access.elements == 1) cache.values = slots[0].offset;
    cache.may_be_variable = access.scale == 0;
  }
  cache.event = {.line = action.line,
                 .op = access.op,
                 .ordering = access.ordering,
                 .scope = access.scope,
                 .atomic = access.atomic,
                 .use = access.use,
                 .width = static_cast<std::uint8_t>(access.width()),
                 .offsets = &offsets_,
                 .fragment = access.fragment ? &*access.fragment : nullptr,
                 .is_asynchronous = access.copy != action::MemoryAccess::Copy::none};
  const std::vector<ExternName>& names = launch_.kernel.extern_names;
  if (access.extern_name != 0 && names.size() > 1) cache.event.extern_name = &names[access.extern_name - 1];
}

inline bool MemoryUnit::access_variable(const InlineCache& cache, const Lanes& lanes) {
  const action::MemoryAccess& access = *cache.access;
  LocalMemory& local = lanes.warp.context->local;
  std::byte* const registers = lanes.registers().data();
  std::uint64_t start = cache.variable.start;
  if (start + access.width() > local.size() ||
      !all_hold(registers + cache.target.bases, lanes.mask, cache.variable.base))
    return false;
  for (const ir::Slot slot : value_slots(*cache.action, access.op)) {
    if (access.op == Op::read) {
      read_stacks(local.at(start, 0), lanes.mask, access.element_bytes, registers + slot.offset);
    } else {
      write_stacks(local.at(start, 0), lanes.mask, access.element_bytes, registers + slot.offset);
    }
    start += access.element_bytes;
  }
  return true;
}

[[gnu::noinline]] bool MemoryUnit::find_form(InlineCache& cache, const Lanes& lanes) {
  const std::byte* const registers = lanes.registers().data();
  FormTable::Entry* const entry = forms_.look_up(cache.target, registers, lanes.mask);
  if (entry == nullptr) return false;
  const AccessForm* form = nullptr;
  if (entry->form != 0) {
    form = &forms_.form(*entry);
    if (form == cache.form || form->lanes() != lanes.mask || !form->belongs_to(cache.target)) return false;
  } else {
    // This also leaves the offsets that the form's first event must have.
    locate(cache, lanes, lanes.mask);
    if (pattern_.fits) form = forms_.add(*entry, cache.target, registers, lanes.mask, offsets_, pattern_);
    if (form == nullptr) return false;
    cache.event.base = pattern_.base;
  }
  set_form(cache, form);
  return true;
}

[[gnu::always_inline]] inline bool MemoryUnit::access_by_form(InlineCache& cache, const Lanes& lanes,
                                                              std::byte* values) {
  if (cache.region.freed()) return false;
  if (cache.form != nullptr && cache.form->lanes() == lanes.mask && access_in_form(cache, lanes, values))
    return true;
  return find_form(cache, lanes) && access_in_form(cache, lanes, values);
}

[[gnu::always_inline]] inline bool MemoryUnit::access_in_form(InlineCache& cache, const Lanes& lanes,
                                                              std::byte* values) {
  const AccessForm& form = *cache.form;
  if (cache.access->op == Op::read && cache.strategy.pages == nullptr)
    return load_in_form(cache, lanes, lanes.registers().data(), values);
  const std::int64_t start = form.place(lanes.registers().data());
  if (start == AccessForm::misfit) return false;
  std::byte* const data = regions_.data(cache.region, lanes.block);
  if (cache.strategy.pages != nullptr) {
    form.expand(start, offsets_, pattern_);
    cache.event.unchanged = transfer_speculatively(cache, lanes, lanes.mask, values);
  } else if (cache.strategy.defers) {
    launch_.speculation->defer_store(data + start, form, values);
  } else {
    if (cache.region.allocation != nullptr) prefetch_ahead(cache, data, start, form.last_delta());
    cache.event.unchanged = form.store(data + start, values);
    if (cache.event.unchanged != lanes.mask) ++launch_.changes;
  }
  report_in_form(cache, lanes, start, values);
  return true;
}

void MemoryUnit::set_form(InlineCache& cache, const AccessForm* form) {
  Access& event = cache.event;
  cache.form = form;
  cache.proved_in = 0;
  cache.load_lanes = event.form = 0;
  if (form == nullptr) return;
  if (event.op == Op::read && cache.values != ir::none && cache.strategy.pages == nullptr)
    cache.load_lanes = form->lanes();
  event.form = form->number();
  event.lanes = form->lanes();
  event.outside = event.misaligned = event.unchanged = 0;
  event.continues_request = event.freed = false;
  event.evenly_spaced = form->pattern().evenly_spaced;
  event.stride = form->pattern().stride;
  event.passes = nullptr;
}

void MemoryUnit::retarget(InlineCache& cache, std::uint64_t address) {
  cache.region = regions_.find(address);
  cache.has_expired = has_expired(launch_.kernel, *cache.action, cache.region);
  cache.is_open = !cache.has_expired && cache.region.size >= cache.access->width() &&
                  (cache.region.kind != Region::Kind::parameters || cache.access->op == Op::read);
  cache.event.buffer = cache.region.buffer;
  cache.event.space = cache.region.space;
  cache.strategy = {};
  if (const Allocation* allocation = cache.region.allocation) {
    const Usage usage = usage_of(*cache.access);
    if (launch_.speculation != nullptr) {
      cache.strategy = launch_.speculation->strategy_for(*allocation, usage);
    } else {
      usages_[allocation] |= static_cast<unsigned>(usage);
    }
  }
  cache.event.previous =
      cache.access->op == Op::atomic && !cache.strategy.defers ? previous_.data() : nullptr;
  cache.event.is_deferred = cache.access->op == Op::write && cache.strategy.defers;
  cache.target.origin = cache.region.address;
  cache.target.size = cache.region.size;
  const bool has_one_line = cache.action->line.known() || !launch_.kernel.calls_lack_lines;
  cache.may_have_form = cache.is_open && has_one_line && is_simple(*cache.access, cache.region);
}

inline void MemoryUnit::locate(const InlineCache& cache, const Lanes& lanes, LaneMask mask) {
  const std::byte* const registers = lanes.registers().data();
  compute_offsets(*cache.access, registers + cache.target.bases, registers + cache.target.indices,
                  cache.region.address, cache.region.size, mask, offsets_, pattern_);
}

[[gnu::noinline]] void MemoryUnit::access_by_parts(InlineCache& cache, const Lanes& lanes,
                                                   std::byte* values) {
  const Region& region = cache.region;
  bool has_reported = false;
  for (LaneMask rest = lanes.mask; rest != 0;) {
    retarget(cache, region.address + offsets_[first_lane(rest)]);
    locate(cache, lanes, rest);
    Part part = pattern_.fits && cache.is_open && !region.freed() ? Part{rest} : classify_lanes(cache, rest);
    rest &= ~part.lanes;
    if ((part.outside | part.misaligned) != 0) launch_.require_serial();
    // This must come before the load, whose result may take the register of an operand.
    std::optional<IndexOverflow> overflow;
    for_each_lane(part.outside, [&](std::uint32_t lane) {
      if (!overflow && offsets_[lane] < 0) overflow = find_overflow(*cache.action, lanes.registers(), lane);
    });
    if (part.outside != 0) suppress(cache, lanes, part.outside, values);
    const LaneMask inside = part.lanes & ~part.outside;
    const LaneMask unchanged = inside != 0 ? transfer(cache, lanes, inside, values) : 0;
    if (!region.observed) {
      if (part.outside == 0 || !has_buffer(region)) continue;
      cache.event.buffer = regions_.local_buffer(ir::local_address::object(region.address));
      part = {part.outside, part.outside, part.misaligned & part.outside};
    }
    part.continues_request = std::exchange(has_reported, true);
    part.freed = region.freed() || cache.has_expired;
    cache.event.overflow = overflow ? &*overflow : nullptr;
    report(cache, lanes, part, unchanged, values);
    cache.event.overflow = nullptr;
  }
}

MemoryUnit::Part MemoryUnit::classify_lanes(const InlineCache& cache, LaneMask lanes) {
  const Region& region = cache.region;
  const std::uint32_t width = cache.access->width();
  Part part;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const auto offset = static_cast<std::uint64_t>(offsets_[lane]);
    const bool inside = cache.is_open && !region.freed() && offset <= region.size - width;
    if (!inside && regions_.find(region.address + offset).address != region.address) return;
    part.lanes |= 1U << lane;
    if (!inside) part.outside |= 1U << lane;
    if ((region.address + offset) % width != 0) part.misaligned |= 1U << lane;
  });
  if (part.misaligned != 0 && region.kind != Region::Kind::nowhere) {
    launch_.set_error(LaunchResult::Error::misaligned_address);
  }
  return part;
}

void MemoryUnit::suppress(const InlineCache& cache, const Lanes& lanes, LaneMask outside, std::byte* values) {
  const Region& region = cache.region;
  const Op op = cache.access->op;
  const std::size_t width = cache.access->width();
  for_each_lane(outside, [&](std::uint32_t lane) {
    if (op != Op::write) std::fill_n(values + lane * width, width, poison);
    if (op == Op::atomic) std::fill_n(previous_.data() + lane * width, width, poison);
    if (gpu_would_notice(region, offsets_[lane])) launch_.set_error(LaunchResult::Error::illegal_address);
  });
  if (has_buffer(region)) return;
  const std::int64_t offset = offsets_[first_lane(outside)];
  if (region.kind == Region::Kind::local && offset >= 0)
    launch_.overflow_stack(*cache.action, lanes.warp, outside);
  launch_.set_error(LaunchResult::Error::illegal_address);
  const auto threads = static_cast<std::uint32_t>(std::popcount(outside));
  launch_.fault(*cache.action, lanes.warp, outside, fault::StrayAccess{region.address + offset, op, threads});
}

[[gnu::always_inline]] inline LaneMask MemoryUnit::transfer(InlineCache& cache, const Lanes& lanes,
                                                            LaneMask mask, std::byte* values) {
  const Region& region = cache.region;
  if (region.kind == Region::Kind::local) {
    transfer_local(cache, lanes, mask, values);
    return 0;
  }
  if (cache.strategy.pages != nullptr || cache.strategy.defers)
    return transfer_speculatively(cache, lanes, mask, values);
  std::byte* const data = regions_.data(region, lanes.block);
  if (region.kind == Region::Kind::allocation && pattern_.evenly_spaced)
    prefetch_ahead(cache, data, pattern_.base, (warp_size - 1) * pattern_.stride);
  return move(cache, lanes, mask, data, offsets_, pattern_, values);
}

[[gnu::noinline]] LaneMask MemoryUnit::transfer_speculatively(const InlineCache& cache, const Lanes& lanes,
                                                              LaneMask mask, std::byte* values) {
  const action::MemoryAccess& access = *cache.access;
  std::byte* const data = cache.region.allocation->data;
  if (cache.strategy.defers) {
    if (access.op == Op::atomic) {
      const ir::Slot operand = cache.action->sources[first_value];
      if (register_bytes(operand.width) == access.width() * warp_size) {
        values = lanes.registers().data() + operand.offset;
      } else {
        pack_values(access, {&operand, 1}, lanes, values);
      }
    }
    launch_.speculation->defer(access, data, offsets_, mask, values);
    // A deferred access is reported as changing nothing. At worst that makes a loop seem to wait, and a
    // speculative block that waits is run again in order.
    return mask;
  }
  Offsets offsets = offsets_;
  AddressPattern pattern = pattern_;
  std::byte* const copies =
      launch_.speculation->redirect(*cache.strategy.pages, data, mask, access.width(), offsets, pattern);
  return move(cache, lanes, mask, copies, offsets, pattern, values);
}

[[gnu::always_inline]] inline LaneMask MemoryUnit::move(const InlineCache& cache, const Lanes& lanes,
                                                        LaneMask mask, std::byte* data,
                                                        const Offsets& offsets, const AddressPattern& pattern,
                                                        std::byte* values) {
  const action::MemoryAccess& access = *cache.access;
  if (access.op == Op::read) {
    gather(data, offsets, pattern, mask, access.width(), values);
    // A poll of pinned memory counts as a change, since the host may be about to write what the thread waits
    // for.
    if (polls_host(access, cache.region)) ++launch_.changes;
    return 0;
  }
  const LaneMask unchanged = access.op == Op::write
                                 ? scatter(data, offsets, pattern, mask, access.width(), values)
                                 : update(cache, lanes, mask, data, offsets);
  if (unchanged != mask) ++launch_.changes;
  return unchanged;
}

LaneMask MemoryUnit::update(const InlineCache& cache, const Lanes& lanes, LaneMask mask, std::byte* data,
                            const Offsets& offsets) {
  const action::MemoryAccess& access = *cache.access;
  const isa::AtomicFunction function =
      cache.region.space == Space::shared ? access.update_shared : access.update;
  RegisterFile& registers = lanes.registers();
  const ir::Slot operand = cache.action->sources[first_value];
  const ir::Slot second = cache.action->sources[first_value + 1];
  LaneMask unchanged = 0;
  with_type_of(access.element_bytes, false, [&]<class T>(T) {
    for_each_lane(mask, [&](std::uint32_t lane) {
      T& old = reinterpret_cast<T*>(previous_.data())[lane];
      T& fresh = reinterpret_cast<T*>(values_.data())[lane];
      if (data != nullptr) std::memcpy(&old, data + offsets[lane], sizeof old);
      fresh = function(old, registers.get(operand, lane), registers.get(second, lane));
      if (data != nullptr) std::memcpy(data + offsets[lane], &fresh, sizeof fresh);
      if (fresh == old) unchanged |= 1U << lane;
    });
  });
  return unchanged;
}

void MemoryUnit::transfer_local(InlineCache& cache, const Lanes& lanes, LaneMask mask, std::byte* values) {
  constexpr std::uint64_t most_held = std::uint64_t{1} << 30;
  const Op op = cache.access->op;
  const std::uint32_t width = cache.access->width();
  const bool is_uniform = pattern_.evenly_spaced && pattern_.stride == 0;
  std::int64_t furthest = is_uniform ? pattern_.base : 0;
  if (!is_uniform)
    for_each_lane(mask, [&](std::uint32_t lane) { furthest = std::max(furthest, offsets_[lane]); });
  const std::uint64_t start = cache.region.start + furthest;
  LocalMemory& local = lanes.warp.context->local;
  if (start + width > local.size()) {
    local_bytes_ += local.grow(start + width);
    if (local_bytes_ > most_held) launch_.overflow_stack(*cache.action, lanes.warp, mask);
  }

  if (is_uniform && cache.may_be_variable && !cache.region.observed && start % LocalMemory::word == 0) {
    cache.variable = {cache.region.address + pattern_.base - cache.access->offset,
                      static_cast<std::uint32_t>(start)};
  }
  if (is_uniform && (width == 4 || width == 8) && start % LocalMemory::word == 0 && op != Op::atomic) {
    std::byte* const words = local.at(start, 0);
    return op == Op::read ? read_stacks(words, mask, width, values)
                          : write_stacks(words, mask, width, values);
  }
  const auto copy = [&](std::byte* all, bool stores) {
    for_each_lane(mask, [&](std::uint32_t lane) {
      const std::uint64_t offset = cache.region.start + offsets_[lane];
      std::byte* const value = all + std::size_t{lane} * width;
      stores ? local.write(offset, lane, {value, width}) : local.read(offset, lane, {value, width});
    });
  };
  if (op == Op::atomic) {
    copy(previous_.data(), false);
    update(cache, lanes, mask, nullptr, offsets_);
  }
  copy(values, op != Op::read);
}

[[gnu::always_inline]] inline void MemoryUnit::report(InlineCache& cache, const Lanes& lanes, Part part,
                                                      LaneMask unchanged, const std::byte* values) {
  Access& event = cache.event;
  event.warp = lanes.warp.id;
  event.slot = lanes.block.slot;
  if (launch_.kernel.calls_lack_lines) event.line = launch_.line_of(*cache.action, lanes.warp, part.lanes);
  event.continues_request = part.continues_request;
  event.lanes = part.lanes;
  event.outside = part.outside;
  event.misaligned = part.misaligned;
  event.unchanged = unchanged;
  event.freed = part.freed;
  event.evenly_spaced = pattern_.evenly_spaced;
  event.base = pattern_.base;
  event.stride = pattern_.stride;
  event.values = values;
  event.passes = lanes.block.counts_passes ? launch_.passes_of(*cache.action, lanes) : nullptr;
  if (event.fragment != nullptr) [[unlikely]]
    describe_fragment(cache, lanes);
  observer_.accessed(event);
}

[[gnu::noinline]] void MemoryUnit::describe_fragment(InlineCache& cache, const Lanes& lanes) {
  Access& event = cache.event;
  const bool is_shared = event.space == Space::shared;
  event.continues_request |= is_shared && event.fragment->continues_shared_request();
  if (stores_unset_fragment(event)) {
    launch_.fault(
        *cache.action, lanes.warp, event.lanes,
        fault::BadMatrixCall{.problem = fault::BadMatrixCall::Problem::unset_stored, .lanes = event.lanes});
  }
  const std::optional<fault::BadMatrixCall> bad = check_fragment_addresses(event, cache.region.address);
  if (!bad) return;
  launch_.fault(*cache.action, lanes.warp, event.lanes, *bad);
  // Elsewhere the card makes ordinary accesses, which need only their own alignment.
  if (bad->problem != fault::BadMatrixCall::Problem::differing_arguments && is_shared &&
      event.fragment->uses_matrix_unit())
    launch_.set_error(LaunchResult::Error::misaligned_address);
}

void MemoryUnit::create_local(const ir::Action& action, const Lanes& lanes) {
  // The lanes' addresses may differ. An observed array is never in a recursive function, but different lanes
  // may have reached its function through different calls.
  Region region;
  for_each_lane(lanes.mask, [&](std::uint32_t lane) {
    const std::uint64_t address = lanes.registers().get(action.sources[0], lane);
    if (address != region.address) region = regions_.find(address);
    if (region.observed) lanes.warp.context->local.forget(region.start, region.size, lane);
  });
  if (region.kind == Region::Kind::local && region.observed) {
    launch_.observer.local_created(lanes.warp.id, lanes.block.slot, lanes.mask, region.buffer);
  }
}

}  // namespace stridelab::simt
