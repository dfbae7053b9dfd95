// Checks the addresses that a kernel uses (see ir/addresses.hpp), and translates them to real ones on the
// card.
#pragma once

#include "gpu/probe/budget.cuh"

namespace {

__device__ bool fits(u64 offset, u32 width, u64 bytes) { return offset < bytes && offset + width <= bytes; }

__device__ u64 locate_shared(u64 address, u32 width) {
  const u64 array = (address - shared_address::generic_base) / shared_address::window - 1;
  if (array >= probe_settings.shared_array_count) return 0;
  const SharedArrayEntry entry = probe_settings.shared_arrays[array];
  const u64 offset = address - shared_address::generic_base - entry.address;
  return fits(offset, width, entry.bytes) ? reinterpret_cast<u64>(students_shared()) + entry.start + offset
                                          : 0;
}

__device__ u64 locate_local(u64 address, u32 width, bool stores, u64 stack) {
  const u32 object = local_address::object(address);
  if (object >= probe_settings.local_object_count) return 0;
  const LocalObjectEntry entry = global<LocalObjectEntry>(probe_settings.local_objects)[object];
  const u64 in_frame = address - local_address::origin(address);
  const u64 in_stack = local_address::frame(address) + in_frame;
  if (!fits(in_frame - entry.start, width, entry.bytes) || in_stack >= local_address::stack_limit) return 0;
  if (in_stack + width > probe_settings.stack_bytes) probe_abandon(overflow_site, 0);
  const bool is_logged = entry.observed != 0 || (stores && probe_settings.logs_all_local_stores != 0);
  return (stack + in_stack) | (is_logged ? 0 : unlogged_bit);
}

__device__ u64 locate_allocated(u64 address, u32 width) {
  const Mapping* table = global<Mapping>(probe_settings.allocations);
  u32 count = probe_settings.allocation_count;
  if (count == 0) return 0;
  for (u32 half = count / 2; half != 0; count -= half, half = count / 2) {
    if (table[half].bounds.begin <= address) table += half;
  }
  const u64 offset = address - table->bounds.begin;
  return fits(offset, width, table->bounds.bytes) ? table->real + offset : 0;
}

enum Op : u32 { read, write, atomic };

__device__ __noinline__ u64 search(u64 address, u32 width, u32 op, u64 stack) {
  u64 found = 0;
  const u64 in_parameters = address - stridelab::ir::parameter_address;
  if (shared_address::is_near(address)) {
    found = locate_shared(address, width);
  } else if (local_address::is_local(address)) {
    if (op != atomic) found = locate_local(address, width, op == write, stack);
  } else if (fits(in_parameters, width, probe_settings.parameters.bytes)) {
    if (op == read) found = (probe_settings.parameters.begin + in_parameters) | unlogged_bit;
  } else {
    found = locate_allocated(address, width);
  }
  if (found != 0 && (address & (width - 1)) == 0) return found;
  return reinterpret_cast<u64>(op == read ? status().poison : status().sink);
}

__device__ __forceinline__ const Guess& guess_for(u64 address) {
  return probe_settings.guesses[(address >> ProbeSettings::guess_shift) % ProbeSettings::guess_count];
}

/// The fast check. If it is true, the access is aligned and lies in the allocation that was guessed. It is
/// true of nearly all such accesses.
__device__ __forceinline__ bool is_as_guessed(u64 address, u32 width) {
  const Bounds guess = guess_for(address).bounds;
  return (address - guess.begin < guess.bytes) & ((address & (width - 1)) == 0);
}

__device__ __forceinline__ u64 locate_guessed(u64 address) { return address + guess_for(address).shift; }

}  // namespace

/// Returns the real address at which to make an access. A bad access is sent to a harmless place.
ENTRY u64 probe_locate(u64 address, u32 width, u32 op, u64 stack) {
  return is_as_guessed(address, width) ? locate_guessed(address) : search(address, width, op, stack);
}
