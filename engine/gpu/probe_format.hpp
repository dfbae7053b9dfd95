#pragma once

#include <cstdint>

// The formats that the lab shares with the probe, which is the lab's code that runs on the GPU inside each
// checked kernel. nvcc compiles this header too.
namespace stridelab::gpu {

// The log is a row of chunks of one size. A block takes one when it starts and another when that is full, so
// its records are in the order in which they were made. Everything in it is a multiple of this many bytes.
inline constexpr std::uint32_t log_unit = 32;
/// A block's cursor in the log is one 32-bit word that counts units and keeps two bits for overflow, which
/// limits the log's size.
inline constexpr std::uint64_t largest_log_bytes = std::uint64_t{log_unit} << 30;

struct alignas(16) ChunkHeader {
  std::uint64_t block;
  std::uint64_t time_ns;
  std::uint32_t multiprocessor;
  std::uint32_t unused[3];
};

/// What one warp did at one site. Optional parts follow it, each padded to a whole unit. `flags` says whether
/// there is a ticket, a column of first operands, and a column of passes. Then come `words` columns of
/// further operands. A column has one entry for each of `lanes`.
struct alignas(16) Record {
  static constexpr std::uint32_t end_of_chunk = ~0U;  ///< As `site`.
  static constexpr std::uint32_t most_words = 6;
  enum Flag : std::uint8_t {
    /// The record has a ticket. Other blocks can see such accesses, and the tickets give their order.
    ticketed = 1,
    lists_firsts = 2,
    lists_passes = 4,
  };

  std::uint32_t site;
  std::uint32_t lanes;
  std::uint8_t warp;
  std::uint8_t flags;
  std::uint16_t words;
  std::uint32_t line;  ///< An index into CheckedKernel::lines.
  /// The first operand of lane k is `base + k * stride`, unless they are listed.
  std::uint64_t base;
  std::int32_t stride;
  std::uint32_t pass;

  static constexpr std::uint32_t rounded(std::uint32_t bytes) {
    return (bytes + log_unit - 1) & ~(log_unit - 1);
  }
  static constexpr std::uint32_t bytes(std::uint32_t flags, std::uint32_t words, std::uint32_t threads) {
    return log_unit + ((flags & ticketed) != 0 ? log_unit : 0) +
           ((flags & lists_firsts) != 0 ? rounded(8 * threads) : 0) +
           (words + ((flags & lists_passes) != 0 ? 1 : 0)) * rounded(4 * threads);
  }
};

static_assert(sizeof(ChunkHeader) == log_unit && sizeof(Record) == log_unit);

/// Every kernel has these sites first.
enum CommonSite : std::uint32_t { exit_site, overflow_site, stray_site, heap_full_site };
inline constexpr std::uint32_t common_sites = heap_full_site + 1;

/// Options, as bits, for how the probe writes a site's record.
enum RecordOption : std::uint32_t {
  ordered = 1,       ///< Threads may use the access to signal to one another.
  already_made = 2,  ///< The access came before the record, and must be complete before a ticket is taken.
  words_are_detail = 4,  ///< The operands are left out once the log is long.
  is_detail = 8,         ///< The whole record is left out once the log is long.
};

/// Set in the address that probe_locate returns if the access need not be logged.
inline constexpr std::uint64_t unlogged_bit = std::uint64_t{1} << 63;

struct Bounds {
  std::uint64_t begin;
  std::uint64_t bytes;
};

/// An allocation as the program knows it, and where it starts on the card.
struct Mapping {
  Bounds bounds;
  std::uint64_t real;
};

/// The part of an allocation that the fast check covers, and what to add to an address there for its real
/// one.
struct Guess {
  Bounds bounds;
  std::uint64_t shift;
};

struct SharedArrayEntry {
  std::uint32_t address;  ///< As the kernel knows it.
  std::uint32_t start;    ///< In the block's shared memory.
  std::uint32_t bytes;
};

/// An object in a frame.
struct LocalObjectEntry {
  std::uint64_t start;
  std::uint32_t bytes;
  std::uint32_t observed;
};

struct TextureEntry {
  std::uint64_t handle;
  std::uint64_t objects[7];  ///< The real one for each isa::Geometry that the kernel reads it with.
  std::uint64_t address;
  std::uint64_t past_end;
  std::uint64_t extents[3];
  std::uint64_t row_bytes;
  std::uint64_t pitch;
};

/// A ticket lock, which serves threads in the order in which they ask.
struct Lock {
  std::uint32_t next;
  std::uint32_t serving;
};

/// How full the warps were in one straight-line run. There are several copies, so that blocks do not all
/// contend for one.
struct Tally {
  static constexpr std::uint32_t copies = 32;

  std::uint64_t steps;
  std::uint64_t idle_lanes;
  std::uint64_t absent_lanes;
  std::uint64_t unused;
};

/// What a launch changes apart from its log. Busy counters have cache lines to themselves.
struct Status {
  /// `endless` is a time-out of a loop that was proved never to end.
  enum Stop : std::uint32_t { running, timed_out, endless, failed };

  alignas(128) std::uint32_t chunks;
  alignas(128) std::uint64_t tickets;
  alignas(128) Lock lock;
  alignas(128) std::uint64_t instructions;
  std::uint64_t heap_used;

  alignas(128) std::uint32_t stop;
  std::uint64_t first_check_ns;
  /// Who ran out of time, and where.
  std::uint64_t block;
  std::uint32_t thread;
  std::uint32_t loop;
  std::uint32_t line;

  /// Bad loads and stores are sent here.
  alignas(128) std::uint8_t poison[32];
  alignas(128) std::uint8_t sink[32];
};

/// The special registers that the probe's own use of the GPU would change. The lab supplies their values
/// instead.
enum LaunchFact : std::uint32_t {
  dynamic_shared_fact,
  total_shared_fact,
  workspace_high_fact,
  workspace_low_fact
};

/// Set before each launch, in constant memory. The numbers of 64 bits that name tables are their addresses.
struct ProbeSettings {
  static constexpr int guess_shift = 36;
  static constexpr std::uint32_t guess_count = 128;
  static constexpr std::uint32_t guess_unit = 32;  ///< No access is wider.
  static constexpr std::uint32_t most_shared_arrays = 254;

  std::uint64_t status;
  std::uint64_t log;
  std::uint32_t chunk_units;  ///< A power of two.
  /// How far the chunk's number is shifted in a block's cursor: 2 more than the bits that count its units.
  std::uint32_t chunk_shift;
  std::uint32_t chunk_count;  ///< One more chunk follows these, and takes all that does not fit.
  /// From this cursor on, the log counts as long and details are left out.
  std::uint32_t detail_limit;
  std::uint32_t logs_all_local_stores;

  std::uint64_t instruction_budget;
  std::uint64_t time_budget_ns;
  std::uint64_t tallies;
  std::uint64_t allocations;  ///< Mappings, in order.
  std::uint64_t local_objects;
  std::uint64_t textures;
  std::uint32_t tally_count;
  std::uint32_t allocation_count;
  std::uint32_t local_object_count;
  std::uint32_t texture_count;

  Bounds parameters;
  Bounds heap;
  std::uint64_t heap_limit;  ///< The size of the heap as the program knows it.
  std::uint32_t facts[4];
  std::uint32_t stack_bytes;
  std::uint32_t shared_array_count;
  SharedArrayEntry shared_arrays[most_shared_arrays];
  /// A direct-mapped cache of allocations: for each range of 2^guess_shift addresses, the one that an access
  /// there is likely to be in. Both its ends are multiples of guess_unit, so an aligned access that starts
  /// inside it also ends inside it.
  Guess guesses[guess_count];

  constexpr std::uint32_t chunk_bytes() const { return chunk_units * log_unit; }
};

/// Of a block's shared memory, the probe keeps this much for itself.
inline constexpr std::uint32_t probe_shared_bytes = 512;

}  // namespace stridelab::gpu
