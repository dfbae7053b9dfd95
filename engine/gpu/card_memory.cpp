#include "gpu/card_memory.hpp"

#include <algorithm>

#include "support/round_up.hpp"

namespace stridelab::gpu {

void Scratch::make_room(std::uint64_t bytes) {
  // Growing by steps spares many small moves, and even the first step holds several chunks of a log.
  constexpr std::uint64_t step = 256 << 10;
  if (bytes <= bytes_) return;
  if (std::exchange(bytes_, 0) != 0) card_.ask(request::Free{address_});
  address_ = card_.ask(request::Allocate{round_up(bytes, step)});
  bytes_ = round_up(bytes, step);
}

std::vector<const Allocation*> CardMemory::missing() const {
  std::vector<const Allocation*> found;
  for (const auto* list : {&memory_.allocations(), &memory_.mirrors()}) {
    for (const Allocation& allocation : *list) {
      if (!allocation.freed() && !places_.contains(&allocation)) found.push_back(&allocation);
    }
  }
  return found;
}

std::uint64_t CardMemory::drop_freed() {
  std::erase_if(places_, [&](const auto& entry) {
    const auto& [allocation, place] = entry;
    if (allocation->freed()) card_.ask(request::Free{place - place % request::Allocate::alignment});
    return allocation->freed();
  });
  std::uint64_t bytes = 0;
  for (const Allocation* allocation : missing()) bytes += allocation->size;
  return bytes;
}

void CardMemory::upload() {
  for (const Allocation* allocation : missing()) {
    // Registered host memory may start anywhere, and its copy must be aligned as it is.
    const std::uint64_t offset = allocation->address % request::Allocate::alignment;
    places_[allocation] =
        card_.ask(request::Allocate{std::max<std::uint64_t>(offset + allocation->size, 1)}) + offset;
  }
  for (const auto& [allocation, place] : places_) {
    memory_.touch(*allocation);
    card_.write(place, {allocation->data, allocation->size});
  }
}

void CardMemory::download(const Allocation& allocation) {
  card_.read(places_.at(&allocation), {allocation.data, allocation.size});
}

std::vector<Mapping> CardMemory::mappings() const {
  std::vector<Mapping> mappings;
  mappings.reserve(places_.size());
  for (const auto& [allocation, place] : places_)
    mappings.push_back({{allocation->address, allocation->size}, place});
  std::ranges::sort(mappings, {}, [](const Mapping& mapping) { return mapping.bounds.begin; });
  return mappings;
}

std::uint64_t real_address(const std::vector<Mapping>& mappings, std::uint64_t address) {
  const Mapping& mapping = *std::prev(
      std::ranges::upper_bound(mappings, address, {}, [](const Mapping& each) { return each.bounds.begin; }));
  return mapping.real + (address - mapping.bounds.begin);
}

}  // namespace stridelab::gpu
