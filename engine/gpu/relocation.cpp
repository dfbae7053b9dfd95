#include "gpu/relocation.hpp"

#include <cstring>

#include "gpu/card_memory.hpp"

namespace stridelab::gpu {

bool Relocation::apply(std::span<std::byte> bytes) const {
  bool has_found = false;
  for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    const Allocation* target = is_device_address(word) ? memory.nearest(word) : nullptr;
    if (target == nullptr || target->freed()) continue;
    // Programs keep pointers past an array's end, and before its start in order to index it from 1.
    if (word + target->size - target->address > 3 * target->size) continue;
    word += real_address(mappings, target->address) - target->address;
    std::memcpy(bytes.data(), &word, sizeof word);
    has_found = true;
  }
  return has_found;
}

std::vector<std::byte> Relocation::parameters(const KernelInfo& kernel,
                                              std::span<const std::byte> given) const {
  std::vector<std::byte> bytes(given.begin(), given.end());
  for (const auto& [offset, size] : kernel.parameters) {
    if (offset % sizeof(std::uint64_t) == 0) apply(std::span(bytes).subspan(offset, size));
  }
  return bytes;
}

}  // namespace stridelab::gpu
