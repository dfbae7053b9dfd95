// Writes the records.
#pragma once

#include "gpu/probe/threads.cuh"

namespace {

__device__ u64 chunk_address(u32 chunk) {
  return probe_settings.log + u64{min(chunk, probe_settings.chunk_count)} * probe_settings.chunk_bytes;
}

__device__ u32 open_chunk() {
  const u32 chunk = atomicAdd(&status().chunks, 1);
  *global<ChunkHeader>(chunk_address(chunk)) = {block_number(), now_ns(), multiprocessor(), {}};
  return chunk;
}

/// The one thread whose record crosses the end of the chunk opens the next, and later ones wait for that.
__device__ __noinline__ u64 reserve_in_next_chunk(u64 cursor, u32 bytes) {
  for (;; cursor = atomicAdd(&state().cursor, bytes)) {
    const u32 chunk = cursor >> 32;
    const u32 taken = cursor;
    if (taken + bytes <= probe_settings.chunk_bytes) return chunk_address(chunk) + taken;
    if (taken <= probe_settings.chunk_bytes) {
      if (taken < probe_settings.chunk_bytes)
        global<Record>(chunk_address(chunk) + taken)->site = Record::end_of_chunk;
      const u32 next = open_chunk();
      atomicExch(&state().cursor, u64{next} << 32 | (log_unit + bytes));
      return chunk_address(next) + log_unit;
    }
    while (fresh(state().cursor) >> 32 == chunk) __nanosleep(50);
  }
}

__device__ u64 reserve(u32 bytes) {
  const u64 cursor = atomicAdd(&state().cursor, bytes);
  const u32 taken = cursor;
  if (taken + bytes > probe_settings.chunk_bytes) return reserve_in_next_chunk(cursor, bytes);
  return chunk_address(cursor >> 32) + taken;
}

/// Under a lock, so that a block's tickets rise along its records.
__device__ __noinline__ u64 reserve_with_ticket(u32 bytes) {
  acquire(state().tickets);
  const u64 at = reserve(bytes);
  *global<u64>(at + log_unit) = add(status().tickets, 1);
  release(state().tickets);
  return at;
}

struct Words {
  u32 count;
  u32 values[Record::most_words];
};

__device__ bool keeps_detail() {
  return static_cast<u32>(fresh(state().cursor) >> 32) < probe_settings.detail_chunks;
}

/// Spelled out, since nvcc would store a Record field by field.
__device__ __forceinline__ void store(u64 at, const Record& record) {
  global<uint4>(at)[0] = make_uint4(record.site, record.lanes,
                                    record.warp | record.flags << 8 | record.words << 16, record.line);
  global<uint4>(at)[1] = make_uint4(record.base, record.base >> 32, record.stride, record.pass);
}

/// All of `lanes` call this together.
__device__ __forceinline__ void note(u32 site, u32 line, u32 lanes, u32 noting, u64 first, u32 pass,
                                     Words words) {
  bool has_words = true;
  if ((noting & (words_are_detail | is_detail)) != 0) {
    has_words = __any_sync(lanes, keeps_detail());
    if (!has_words && (noting & is_detail) != 0) return;
  }
  u32 flags = 0;
  if ((noting & already_made) != 0) __threadfence();
  if ((noting & ordered) != 0 && !__all_sync(lanes, is_on_chip(first))) flags = Record::ticketed;

  const u32 leader = first_of(lanes);
  const u64 leaders = __shfl_sync(lanes, first, leader);
  const u32 neighbour = leader + (lanes >> leader >> 1 & 1);
  const auto stride = static_cast<std::int32_t>(__shfl_sync(lanes, static_cast<u32>(first), neighbour) -
                                                static_cast<u32>(leaders));
  const u64 base = leaders - std::int64_t{stride} * static_cast<std::int32_t>(leader);
  if (!__all_sync(lanes, first == base + std::int64_t{stride} * static_cast<std::int32_t>(lane())))
    flags |= Record::lists_firsts;
  if (!__all_sync(lanes, pass == __shfl_sync(lanes, pass, leader))) flags |= Record::lists_passes;

  const u32 threads = __popc(lanes);
  const u32 count = has_words ? words.count : 0;
  u64 at = 0;
  if (lane() == leader) {
    const u32 bytes = Record::bytes(flags, count, threads);
    at = (flags & Record::ticketed) != 0 ? reserve_with_ticket(bytes) : reserve(bytes);
    store(at, {site, lanes, static_cast<std::uint8_t>(warp()), static_cast<std::uint8_t>(flags),
               static_cast<std::uint16_t>(count), line, base, stride, pass});
  }
  at = __shfl_sync(lanes, at, leader);
  if (count == 0 && flags == 0) return;

  const u32 rank = lanes == all_lanes ? lane() : __popc(lanes & ~(all_lanes << lane()));
  at += Record::bytes(flags & Record::ticketed, 0, 0);
  if ((flags & Record::lists_firsts) != 0) {
    global<u64>(at)[rank] = first;
    at += Record::rounded(8 * threads);
  }
  const auto column = [&](u32 value) {
    global<u32>(at)[rank] = value;
    at += Record::rounded(4 * threads);
  };
  if ((flags & Record::lists_passes) != 0) column(pass);
#pragma unroll
  for (u32 word = 0; word < Record::most_words; ++word) {
    if (word < count) column(words.values[word]);
  }
}

/// As `note`, for a whole warp whose lanes are evenly spaced and in the same pass.
__device__ __forceinline__ void note_evenly(Record record, u32 noting, u32 own_lane, Words words) {
  constexpr u32 column_bytes = 4 * 32;
  u64 columns = 0;
  if (own_lane == 0) {
    const bool has_words = (noting & (words_are_detail | is_detail)) == 0 || keeps_detail();
    if (has_words || (noting & is_detail) == 0) {
      record.words = has_words ? words.count : 0;
      const u64 at = reserve(log_unit + record.words * column_bytes);
      store(at, record);
      if (has_words) columns = at + log_unit;
    }
  }
  if (words.count == 0) return __syncwarp();
  columns = __shfl_sync(all_lanes, columns, 0);
  if ((noting & (words_are_detail | is_detail)) != 0 && columns == 0) return;
#pragma unroll
  for (u32 word = 0; word < Record::most_words; ++word) {
    if (word < words.count) global<u32>(columns + word * column_bytes)[own_lane] = words.values[word];
  }
}

}  // namespace

/// `place` is what probe_locate gave, or 0. An access is logged unless it is quiet in all its lanes.
RARE_ENTRY void probe_note_any(u32 site, u32 line, u32 lanes, u32 noting, u64 first, u64 place, u32 pass,
                               u32 count, u32 a, u32 b, u32 c, u32 d, u32 e, u32 f) {
  if (__all_sync(lanes, place >= quiet_bit)) return;
  note(site, line, lanes, noting, first, pass, {count, {a, b, c, d, e, f}});
}

/// The same, with far fewer instructions for the commonest records. They decide a checked kernel's speed, so
/// the caller keeps `thread`, its number in the block, which is slow to work out.
ENTRY void probe_note(u32 site, u32 line, u32 lanes, u32 noting, u64 first, u64 place, u32 pass, u32 count,
                      u32 a, u32 b, u32 c, u32 d, u32 e, u32 f, u32 thread) {
  if (lanes == all_lanes && (noting & ordered) == 0) {
    const auto own_lane = static_cast<std::int32_t>(thread % 32);
    const u64 base = __shfl_sync(all_lanes, first, 0);
    const auto stride = static_cast<std::int32_t>(__shfl_sync(all_lanes, static_cast<u32>(first), 1) -
                                                  static_cast<u32>(base));
    const bool is_in_step = __shfl_sync(all_lanes, pass, 0) == pass;
    if (__all_sync(all_lanes,
                   is_in_step & (first == base + std::int64_t{stride} * own_lane) & (place < quiet_bit))) {
      return note_evenly(
          {site, all_lanes, static_cast<std::uint8_t>(thread / 32), 0, 0, line, base, stride, pass}, noting,
          own_lane, {count, {a, b, c, d, e, f}});
    }
  }
  probe_note_any(site, line, lanes, noting, first, place, pass, count, a, b, c, d, e, f);
}

namespace {

__device__ void note_plainly(u32 site, u32 line, u32 lanes, u64 first, u32 count = 0, u32 word = 0) {
  probe_note_any(site, line, lanes, 0, first, 0, 0, count, word, 0, 0, 0, 0, 0);
}

}  // namespace
