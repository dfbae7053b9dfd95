// The functions that a checked kernel calls on the GPU. The build turns them into PTX, which is put before
// each rewritten kernel. Addresses in that kernel are the simulator's, and `probe_locate` finds the real
// ones.
#include "gpu/probe_format.hpp"
#include "sim/addresses.hpp"

using namespace stridelab::gpu;
namespace local_address = stridelab::sim::local_address;
namespace shared_address = stridelab::sim::shared_address;

using u32 = std::uint32_t;
using u64 = std::uint64_t;
using Counter = unsigned long long;

#define ENTRY extern "C" __device__
#define RARE_ENTRY extern "C" __device__ __noinline__

struct BlockState {
  Counter cursor;  ///< The block's chunk in the upper half, and how much of it is taken in the lower.
  Lock atomics;
  Lock tickets;
  u32 is_skipped;
  /// For each warp, the lanes that have exited, that wait at a barrier, and that wait for one another.
  u32 exited[32];
  u32 at_barrier[32];
  u32 meeting[32];
};
static_assert(sizeof(BlockState) <= probe_shared_bytes - 16);

__constant__ ProbeSettings probe_settings;
extern __shared__ __align__(16) u32 probe_shared[];

RARE_ENTRY void probe_abandon(u32 site, u32 line);

namespace {

constexpr u32 all_lanes = ~0U;
constexpr u32 poison_word = 0xCDCDCDCD;

__device__ BlockState& state() { return *reinterpret_cast<BlockState*>(probe_shared); }
__device__ u32* students_shared() { return probe_shared + probe_shared_bytes / 4; }

template <class T>
__device__ T* global(u64 address) {
  return static_cast<T*>(__cvta_global_to_generic(address));
}

__device__ Status& status() { return *global<Status>(probe_settings.status); }

template <class T>
__device__ T fresh(const T& value) {
  return *const_cast<const volatile T*>(&value);
}

__device__ u64 add(u64& counter, u64 amount) {
  return atomicAdd(reinterpret_cast<Counter*>(&counter), amount);
}

__device__ u32 thread_number() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ u32 threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ u64 block_number() { return (u64{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
__device__ u32 warp() { return thread_number() / 32; }

__device__ u32 lane() {
  u32 number;
  asm("mov.u32 %0, %%laneid;" : "=r"(number));
  return number;
}

__device__ u32 first_of(u32 lanes) { return lanes == all_lanes ? 0 : __ffs(lanes) - 1; }

__device__ u32 unborn_lanes(u32 warp_number) {
  const u32 born = threads_in_block() - 32 * warp_number;
  return born >= 32 ? 0 : all_lanes << born;
}

__device__ u32 multiprocessor() {
  u32 number;
  asm("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
}

__device__ u64 now_ns() {
  u64 time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ bool is_on_chip(u64 address) {
  return shared_address::is_near(address) || local_address::is_local(address);
}

__device__ void acquire(Lock& lock) {
  const u32 mine = atomicAdd(&lock.next, 1);
  while (const u32 ahead = mine - fresh(lock.serving)) __nanosleep(min(ahead - 1, 1000U) * 200);
  __threadfence_block();
}

__device__ void release(Lock& lock) {
  __threadfence_block();
  atomicAdd(&lock.serving, 1);
}

// The log.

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

/// All of `lanes` call this together.
__device__ __forceinline__ void note(u32 site, u32 line, u32 lanes, u32 noting, u64 first, u32 pass,
                                     Words words) {
  bool has_words = true;
  if ((noting & (words_are_detail | is_detail)) != 0) {
    has_words = __any_sync(lanes, fresh(state().cursor) >> 32 < probe_settings.detail_chunks);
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
    // Spelled out, since nvcc would store a Record field by field.
    global<uint4>(at)[0] = make_uint4(site, lanes, warp() | flags << 8 | count << 16, line);
    global<uint4>(at)[1] = make_uint4(base, base >> 32, stride, pass);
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

// Addresses.

__device__ bool fits(u64 offset, u32 width, u64 bytes) { return offset < bytes && offset + width <= bytes; }

__device__ u64 locate_shared(u64 address, u32 width) {
  const u64 array = (address - shared_address::generic_base) / shared_address::window - 1;
  if (array >= probe_settings.shared_array_count) return 0;
  const SharedPiece piece = probe_settings.shared_arrays[array];
  const u64 offset = address - shared_address::generic_base - piece.address;
  return fits(offset, width, piece.bytes) ? reinterpret_cast<u64>(students_shared()) + piece.start + offset
                                          : 0;
}

__device__ u64 locate_local(u64 address, u32 width, bool stores, u64 stack) {
  const u32 object = local_address::object(address);
  if (object >= probe_settings.local_object_count) return 0;
  const Piece piece = global<Piece>(probe_settings.local_objects)[object];
  const u64 in_frame = address - local_address::origin(address);
  const u64 in_stack = local_address::frame(address) + in_frame;
  if (!fits(in_frame - piece.start, width, piece.bytes) || in_stack >= local_address::stack_limit) return 0;
  if (in_stack + width > probe_settings.stack_bytes) probe_abandon(overflow_site, 0);
  const bool is_logged = piece.observed != 0 || (stores && probe_settings.logs_all_local_stores != 0);
  return (stack + in_stack) | (is_logged ? 0 : quiet_bit);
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
  const u64 in_parameters = address - stridelab::sim::parameter_address;
  if (shared_address::is_near(address)) {
    found = locate_shared(address, width);
  } else if (local_address::is_local(address)) {
    if (op != atomic) found = locate_local(address, width, op == write, stack);
  } else if (fits(in_parameters, width, probe_settings.parameters.bytes)) {
    if (op == read) found = (probe_settings.parameters.begin + in_parameters) | quiet_bit;
  } else {
    found = locate_allocated(address, width);
  }
  if (found != 0 && (address & (width - 1)) == 0) return found;
  return reinterpret_cast<u64>(op == read ? status().poison : status().sink);
}

__device__ __forceinline__ u64 locate(u64 address, u32 width, u32 op, u64 stack) {
  const Bounds guess =
      probe_settings.guesses[(address >> ProbeSettings::guess_shift) % ProbeSettings::guess_count];
  if (fits(address - guess.begin, width, guess.bytes) && (address & (width - 1)) == 0) return address;
  return search(address, width, op, stack);
}

__device__ Lock& lock_for(u32 lanes, u64 address) {
  return __all_sync(lanes, is_on_chip(address)) ? state().atomics : status().lock;
}

}  // namespace

ENTRY u64 probe_locate(u64 address, u32 width, u32 op, u64 stack) {
  return locate(address, width, op, stack);
}

/// `place` is what probe_locate gave, or 0. An access is logged unless it is quiet in all its lanes.
RARE_ENTRY void probe_note_any(u32 site, u32 line, u32 lanes, u32 noting, u64 first, u64 place, u32 pass,
                               u32 count, u32 a, u32 b, u32 c, u32 d, u32 e, u32 f) {
  if (__all_sync(lanes, place >= quiet_bit)) return;
  note(site, line, lanes, noting, first, pass, {count, {a, b, c, d, e, f}});
}

/// The same, with much less to do for a whole warp.
ENTRY void probe_note(u32 site, u32 line, u32 lanes, u32 noting, u64 first, u64 place, u32 pass, u32 count,
                      u32 a, u32 b, u32 c, u32 d, u32 e, u32 f) {
  if (lanes != all_lanes)
    return probe_note_any(site, line, lanes, noting, first, place, pass, count, a, b, c, d, e, f);
  if (__all_sync(all_lanes, place >= quiet_bit)) return;
  note(site, line, all_lanes, noting, first, pass, {count, {a, b, c, d, e, f}});
}

namespace {

__device__ void note_plainly(u32 site, u32 line, u32 lanes, u64 first, u32 count = 0, u32 word = 0) {
  probe_note_any(site, line, lanes, 0, first, 0, 0, count, word, 0, 0, 0, 0, 0);
}

}  // namespace

/// Whether the block is to run, which it is not once the launch has been stopped.
ENTRY u32 probe_start() {
  if (thread_number() == 0) {
    const bool is_skipped = fresh(status().stop) != Status::running;
    state().is_skipped = is_skipped;
    if (!is_skipped) state().cursor = u64{open_chunk()} << 32 | log_unit;
    state().atomics = state().tickets = {};
  }
  if (lane() == 0) {
    state().exited[warp()] = unborn_lanes(warp());
    state().at_barrier[warp()] = state().meeting[warp()] = 0;
  }
#pragma unroll 1
  for (u32 word = thread_number(); word < (probe_settings.facts[total_shared_fact] + 3) / 4;
       word += threads_in_block()) {
    students_shared()[word] = poison_word;
  }
  __syncthreads();
  return state().is_skipped == 0;
}

RARE_ENTRY void probe_exit() {
  const u32 lanes = __activemask();
  note(exit_site, 0, lanes, 0, __shfl_sync(lanes, now_ns(), first_of(lanes)), 0, {});
  if (lane() == first_of(lanes)) atomicOr(&state().exited[warp()], lanes);
  __syncwarp(lanes);
  asm volatile("exit;");
}

/// Ends this thread now, and the others when they next look.
RARE_ENTRY void probe_abandon(u32 site, u32 line) {
  note_plainly(site, line, __activemask(), 0);
  atomicCAS(&status().stop, Status::running, Status::failed);
  probe_exit();
}

RARE_ENTRY void probe_time_out(u32 loop, u32 line) {
  if (atomicCAS(&status().stop, Status::running, Status::timed_out) == Status::running) {
    status().block = block_number();
    status().thread = thread_number();
    status().loop = loop;
    status().line = line;
  }
  probe_exit();
}

/// Loops call this every so many instructions.
RARE_ENTRY void probe_spend(u32 instructions, u32 loop, u32 line) {
  const u32 lanes = __activemask();
  bool is_over = false;
  if (lane() == first_of(lanes)) {
    const u64 now = now_ns();
    u64 since = fresh(status().first_check_ns);
    if (since == 0) since = status().first_check_ns = now;
    is_over = add(status().instructions, instructions) > probe_settings.instruction_budget ||
              now > since + probe_settings.time_budget_ns || fresh(status().stop) != Status::running;
  }
  if (__any_sync(lanes, is_over)) probe_time_out(loop, line);
}

ENTRY void probe_tally(u32 stretch) {
  const u32 lanes = __activemask();
  if (lane() == first_of(lanes)) {
    Tally& tally = global<Tally>(
        probe_settings.tallies)[multiprocessor() % Tally::copies * probe_settings.tally_count + stretch];
    add(tally.steps, 1);
    if (lanes != all_lanes) {
      add(tally.idle_lanes, __popc(~lanes));
      if (unborn_lanes(warp()) != 0) add(tally.unborn_lanes, __popc(unborn_lanes(warp())));
    }
  }
  __syncwarp(lanes);
}

/// An atomic whose result matters is made and logged under a lock, so that the log has the true order.
RARE_ENTRY void probe_lock(u32 lanes, u64 address) {
  Lock& lock = lock_for(lanes, address);
  if (lane() == first_of(lanes)) acquire(lock);
  __syncwarp(lanes);
}

RARE_ENTRY void probe_unlock(u32 lanes, u64 address) {
  Lock& lock = lock_for(lanes, address);
  if (lane() == first_of(lanes)) release(lock);
  __syncwarp(lanes);
}

ENTRY void probe_wait_at_barrier(u32 waits) {
  const u32 lanes = __activemask();
  u32* waiting = &state().at_barrier[warp()];
  if (lane() == first_of(lanes)) waits != 0 ? atomicOr(waiting, lanes) : atomicAnd(waiting, ~lanes);
  __syncwarp(lanes);
}

namespace {

/// The lanes of `mask` that are never going to come: they have long been at a barrier that needs this one.
__device__ u32 wait_for(u32 mask, u32 line) {
  constexpr u32 patience = 2000;
  u32 stuck_for = 0;
  for (u32 polls = 1;; ++polls) {
    const u32 missing = mask & ~fresh(state().meeting[warp()]) & ~fresh(state().exited[warp()]);
    stuck_for = (missing & ~fresh(state().at_barrier[warp()])) == 0 ? stuck_for + 1 : 0;
    if (missing == 0 || stuck_for == patience) return missing;
    __nanosleep(100);
    if (polls % 1024 == 0) probe_spend(0, ~0U, line);
  }
}

/// Hardware would hang on a mask that names lanes which never come, so they are awaited here first.
__device__ __noinline__ u32 gather(u32 site, u32 line, u32 callers, u32 mask) {
  const u32 own = 1U << lane();
  if (__any_sync(callers, (mask & own) == 0)) {
    note_plainly(site, line, callers, mask, 1, callers);
    return callers;
  }
  atomicOr(&state().meeting[warp()], own);
  const u32 absent = wait_for(mask, line);
  const u32 present = mask & ~absent;
  __syncwarp(present);
  atomicAnd(&state().meeting[warp()], ~own);
  __syncwarp(present);
  const u32 live = present & ~fresh(state().exited[warp()]);
  if (absent != 0 && lane() == first_of(live)) note_plainly(site, line, own, mask, 1, live);
  __syncwarp(present);
  return live;
}

}  // namespace

/// A mask with which a shuffle, vote or match is safe.
ENTRY u32 probe_meet(u32 site, u32 line, u32 mask) {
  const u32 callers = __activemask();
  const bool is_complete = (mask >> lane() & 1) != 0 && (mask & ~callers) == 0;
  return __all_sync(callers, is_complete) ? mask : gather(site, line, callers, mask);
}

RARE_ENTRY void probe_sync_warp(u32 site, u32 line, u32 mask) {
  const u32 members = probe_meet(site, line, mask);
  __syncwarp(members);
  if (lane() == first_of(members)) note_plainly(site, line, 1U << lane(), members, 1, members);
  __syncwarp(members);
}

RARE_ENTRY void probe_create_local(u32 site, u32 line, u64 address, u64 stack) {
  const Piece piece = global<Piece>(probe_settings.local_objects)[local_address::object(address)];
  const u64 start = local_address::frame(address) + piece.start;
  if (start + piece.bytes > probe_settings.stack_bytes) probe_abandon(overflow_site, line);
  for (u32 at = 0; at < piece.bytes; ++at)
    reinterpret_cast<std::uint8_t*>(stack + start)[at] = poison_word & 0xFF;
  note_plainly(site, line, __activemask(), address);
}

ENTRY void probe_check_stack(u64 top, u32 is_too_deep, u32 line) {
  if (local_address::frame(top) > probe_settings.stack_bytes || is_too_deep != 0)
    probe_abandon(overflow_site, line);
}

ENTRY u32 probe_fact(u32 fact) { return probe_settings.facts[fact]; }

/// What printf returns. The lab does the printing.
RARE_ENTRY u32 probe_count_arguments(u64 format, u64 stack) {
  if (format == 0) return ~0U;
  u32 count = 0;
  bool in_conversion = false;
  for (;; ++format) {
    const auto letter = *reinterpret_cast<const std::uint8_t*>(search(format, 1, read, stack) & ~quiet_bit);
    if (letter == 0 || letter == (poison_word & 0xFF)) return count;
    if (letter == '%') {
      in_conversion = !in_conversion;
    } else if (in_conversion &&
               (letter == '*' || (letter >= 'A' && letter != 'l' && letter != 'h' && letter != 'z'))) {
      ++count;
      in_conversion = letter == '*';
    }
  }
}

/// Blocks are never used twice, so that one thread's old accesses cannot seem to race with another's new
/// ones.
RARE_ENTRY u64 probe_allocate(u64 bytes, u32 line) {
  if (bytes > probe_settings.heap.bytes) return 0;
  bytes = stridelab::sim::round_up(bytes + 1, 16);
  const u64 offset = add(status().heap_used, bytes);
  if (offset + bytes > probe_settings.heap.bytes) probe_abandon(heap_full_site, line);
  return probe_settings.heap.begin + offset;
}

RARE_ENTRY void probe_stray(u64 address, u32 line) {
  note_plainly(stray_site, line, __activemask(), address);
}

/// The address of the handle's TextureEntry, or 0.
RARE_ENTRY u64 probe_find_texture(u64 handle, u32 line) {
  const TextureEntry* entries = global<TextureEntry>(probe_settings.textures);
  for (u32 index = 0; index < probe_settings.texture_count; ++index) {
    if (entries[index].handle == handle) return reinterpret_cast<u64>(&entries[index]);
  }
  probe_stray(handle, line);
  return 0;
}

/// Where a surface keeps a texel. Outside it, `outside` says what to give: 0 for the address past its end, 1
/// for that of the nearest texel, and 2 for none.
RARE_ENTRY u64 probe_locate_texel(u64 entry, int x, int y, int z, u32 width, u32 outside) {
  const TextureEntry& surface = *reinterpret_cast<const TextureEntry*>(entry);
  const int near_x = max(0, min(x, static_cast<int>(surface.row_bytes - width)));
  const int near_y = max(0, min(y, static_cast<int>(surface.extents[1] - 1)));
  const int near_z = max(0, min(z, static_cast<int>(surface.extents[2] - 1)));
  if ((near_x != x || near_y != y || near_z != z) && outside != 1) return outside == 0 ? surface.past_end : 0;
  return surface.address + (near_z * surface.extents[1] + near_y) * surface.pitch + near_x;
}
