#include "gpu/card_memory.hpp"

#include <algorithm>

#include "support/round_up.hpp"

namespace stridelab::gpu {

void Scratch::make_room(std::uint64_t bytes) {
  if (bytes <= bytes_) return;
  if (std::exchange(bytes_, 0) != 0) card_.ask(request::Unmap{address_});
  card_.ask(request::Map{address_, round_up(bytes, card_page)});
  bytes_ = round_up(bytes, card_page);
}

void CardMemory::upload() {
  std::erase_if(places_, [&](const auto& entry) {
    if (entry.first->freed()) card_.ask(request::Unmap{entry.second / card_page * card_page});
    return entry.first->freed();
  });
  for (const Allocation& allocation : memory_.allocations()) upload(allocation, false);
  for (const Allocation& mirror : memory_.mirrors()) upload(mirror, true);
}

void CardMemory::upload(const Allocation& allocation, bool is_mirror) {
  if (allocation.freed()) return;
  if (!places_.contains(&allocation)) {
    // The address of registered host memory may be in use in the worker process, so its copy goes elsewhere,
    // with the same alignment.
    const std::uint64_t page = is_mirror ? next_mirror_ : allocation.address;
    const std::uint64_t offset = allocation.address % card_page;
    card_.ask(request::Map{page, offset + allocation.size});
    places_[&allocation] = page + offset;
    if (is_mirror) next_mirror_ += round_up(offset + allocation.size + 1, card_page);
  }
  memory_.touch(allocation);
  card_.write(places_[&allocation], {allocation.data, allocation.size});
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

}  // namespace stridelab::gpu
