// A row is the commonest access: a whole warp, in one pass, on neighbouring elements of an allocation.
// Checked kernels are bound by how many instructions they issue, so a row is given as few as can be.
#pragma once

#include "gpu/probe/addresses.cuh"

/// Whether an access is a row. All of `lanes` get the same answer. A load counts as one only once the log is
/// too long to hold loaded values.
ENTRY u32 probe_is_row(u32 lanes, u64 address, u32 width, u32 op, u32 pass, u32 thread) {
  if (lanes != all_lanes) return 0;
  const bool is_plain = is_as_guessed(address, width) & (op == write || !keeps_detail());
  const u64 base = address - thread % 32 * width;
  const bool is_in_line = __shfl_sync(all_lanes, base, 0) == base;
  const bool is_in_step = __shfl_sync(all_lanes, pass, 0) == pass;
  return __all_sync(all_lanes, is_plain & is_in_line & is_in_step);
}

/// Returns the real address at which to make an access that is a row.
ENTRY u64 probe_locate_row(u64 address) { return locate_guessed(address); }

ENTRY void probe_log_row(u32 site, u32 line, u64 address, u32 width, u32 pass, u32 thread, u32 count, u32 a,
                         u32 b, u32 c, u32 d, u32 e, u32 f) {
  constexpr u32 column_bytes = 4 * 32;
  __builtin_assume(thread < 1024);
  u64 at = 0;
  // The assembler makes a far longer atomic unless it can see that only one lane is here.
  if (lane() == 0) {
    at = reserve_quickly(1 + count * (column_bytes / log_unit));
    store(at, {site, all_lanes, static_cast<std::uint8_t>(thread / 32), 0, static_cast<std::uint16_t>(count),
               line, address, static_cast<std::int32_t>(width), pass});
  }
  if (count == 0) return __syncwarp();
  at = __shfl_sync(all_lanes, at, 0) + log_unit + thread % 32 * 4;
  const u32 words[] = {a, b, c, d, e, f};
#pragma unroll
  for (u32 word = 0; word < Record::most_words; ++word) {
    if (word < count) *global<u32>(at + word * column_bytes) = words[word];
  }
}
