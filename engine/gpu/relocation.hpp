#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "device/memory.hpp"
#include "gpu/probe_format.hpp"
#include "ir/kernel_info.hpp"

// A checked kernel translates each address as it uses it, but a kernel that is timed as nvcc built it cannot.
// It is given parameters and memory in which the program's pointers have been replaced by real ones. An
// optimised build has no types, so a pointer is known by its value: an aligned 64-bit word that lies in or
// beside a live allocation, as no size, count or normal double does.
namespace stridelab::gpu {

struct Relocation {
  const Memory& memory;
  const std::vector<Mapping>& mappings;

  /// Replaces the pointers among the 64-bit words of `bytes`, and returns whether there were any.
  bool apply(std::span<std::byte> bytes) const;
  /// Returns a kernel's parameters with their pointers replaced.
  std::vector<std::byte> parameters(const KernelInfo& kernel, std::span<const std::byte> given) const;
};

}  // namespace stridelab::gpu
