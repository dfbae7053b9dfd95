#include "runtime/host/names.hpp"

#include <fmt/format.h>

#include <climits>
#include <ranges>
#include <utility>

namespace stridelab::runtime {
namespace {

constexpr int most_tries = 4;
constexpr int unnamed = INT_MAX;

void take_type(Buffer& buffer, const Slot& slot) {
  if (!slot.type) return;
  buffer.type = *slot.type;
  if (slot.shape.empty()) return;
  buffer.shape = slot.shape;
  std::uint64_t row = 1;
  for (const std::uint64_t extent : slot.shape | std::views::drop(1)) row *= extent;
  if (row != 0) buffer.shape.front() = buffer.elements() / row;
}

}  // namespace

std::vector<Names::Candidate> Names::candidates(Stack stack) {
  std::vector<Candidate> found;
  block_address_.reset();
  int depth = 0;
  const auto add = [&](const std::vector<Slot>& slots, const Frame& frame) {
    for (const Slot& slot : slots) {
      std::uint64_t address = Slot::address_of(slot.origin, frame) + slot.offset;
      if (slot.member) address = word_at(address) + *slot.member;
      found.push_back({&slot, address, depth});
    }
    ++depth;
  };
  add(symbols_.globals(), {});
  for (const Frame& frame : stack | std::views::reverse) {
    const HostSymbols::Location& location = symbols_.at(frame.pc);
    if (location.line.known()) add(location.slots, frame);
  }
  return found;
}

// A block lies within one page, so it can be read if any word of it can.
std::uint64_t Names::word_at(std::uint64_t address) {
  if (address % sizeof address != 0 || is_device_address(address))
    return host_.read<std::uint64_t>(address).value_or(0);
  const std::uint64_t start = address / sizeof block_ * sizeof block_;
  if (std::exchange(block_address_, start) != start &&
      !host_.read(start, std::as_writable_bytes(std::span(block_))))
    block_ = {};
  return block_[(address - start) / sizeof address];
}

std::uint64_t Names::pointer_in(const Candidate& candidate) {
  return candidate.slot->kind == Slot::Kind::storage ? 0 : word_at(candidate.address);
}

void Names::name(const Allocation& allocation, Stack stack, std::uint64_t stored_at) {
  attempts_[allocation.buffer] = {.depth = unnamed};
  match(allocation, stack, stored_at);
}

void Names::improve(const Allocation& allocation, Stack stack) {
  if (attempts_.contains(allocation.buffer)) match(allocation, stack, 0);
}

void Names::match(const Allocation& allocation, Stack stack, std::uint64_t stored_at) {
  Attempt& attempt = attempts_[allocation.buffer];
  Buffer& buffer = memory_.buffer(allocation.buffer);
  for (const Candidate& candidate : candidates(stack)) {
    const Slot& slot = *candidate.slot;
    const std::uint64_t pointer = pointer_in(candidate);
    std::string name = slot.name;
    if (slot.kind == Slot::Kind::pointers) {
      if (stored_at - pointer >= host_.heap_block_size(pointer).value_or(0)) continue;
      name += fmt::format("[{}]", (stored_at - pointer) / sizeof pointer);
    } else if (pointer != allocation.address) {
      continue;
    }
    const bool is_better = candidate.depth < attempt.depth;
    if (slot.type && (is_better || !attempt.typed)) take_type(buffer, slot);
    attempt.typed |= slot.type.has_value();
    if (!is_better) continue;
    attempt.depth = candidate.depth;
    buffer.name = std::move(name);
    buffer.in_library = false;
  }
  if ((attempt.depth <= 1 && attempt.typed) || ++attempt.tries == most_tries)
    attempts_.erase(allocation.buffer);
}

HostArray Names::host_array(std::uint64_t address, std::uint64_t bytes, Stack stack) {
  const std::vector<Candidate> all = candidates(stack);
  const auto array_of = [&](const Slot& slot, std::uint64_t start, std::optional<std::uint64_t> size) {
    Buffer buffer{.name = slot.name, .space = Space::host, .bytes = size.value_or(bytes), .address = start};
    take_type(buffer, slot);
    return HostArray{std::move(buffer), true, size.has_value()};
  };

  // Of the variables and members that hold the address: the smallest with room, else the largest.
  const Candidate* best = nullptr;
  const auto has_room = [&](const Candidate& in) { return bytes <= in.slot->bytes - (address - in.address); };
  for (const Candidate& candidate : all) {
    if (address - candidate.address >= candidate.slot->bytes) continue;
    const bool is_smaller = best != nullptr && candidate.slot->bytes <= best->slot->bytes;
    if (best == nullptr || (has_room(*best) ? is_smaller && has_room(candidate) : !is_smaller))
      best = &candidate;
  }
  if (best != nullptr) return array_of(*best->slot, best->address, best->slot->bytes);

  const auto size_of_block = [&, may_be_in_heap = !is_in_frames(address, stack)](std::uint64_t start) {
    return may_be_in_heap ? host_.heap_block_size(start) : std::nullopt;
  };
  for (const Candidate& candidate : all) {
    const std::uint64_t pointer = candidate.slot->kind == Slot::Kind::pointer ? pointer_in(candidate) : 0;
    if (pointer == 0 || pointer > address) continue;
    const std::optional<std::uint64_t> size = size_of_block(pointer);
    if (pointer == address || address - pointer < size.value_or(0))
      return array_of(*candidate.slot, pointer, size);
  }
  const std::optional<std::uint64_t> size = size_of_block(address);
  return {{.name = "host memory", .space = Space::host, .bytes = size.value_or(bytes), .address = address},
          false,
          size.has_value()};
}

HostArray Names::heap_block(ByteRange block, Stack stack) {
  Buffer buffer{.name = "host memory", .space = Space::host, .bytes = block.size(), .address = block.begin};
  for (const Candidate& candidate : candidates(stack)) {
    if (candidate.slot->kind != Slot::Kind::pointer || pointer_in(candidate) != block.begin) continue;
    buffer.name = candidate.slot->name;
    take_type(buffer, *candidate.slot);
    return {std::move(buffer), true, true};
  }
  return {std::move(buffer), false, true};
}

BufferId Names::declare(const HostArray& array) {
  if (const auto known = host_buffers_.find(array.buffer.address); known != host_buffers_.end()) {
    Buffer& listed = memory_.buffer(known->second);
    // The same place and name may hold another type later, as in two instances of a template.
    const bool is_same =
        !array.named || (listed.name == array.buffer.name && listed.type == array.buffer.type);
    if (is_same && (!array.sized || listed.bytes == array.buffer.bytes)) {
      listed.bytes = std::max(listed.bytes, array.buffer.bytes);
      return known->second;
    }
  }
  return host_buffers_[array.buffer.address] = memory_.declare(array.buffer);
}

}  // namespace stridelab::runtime
