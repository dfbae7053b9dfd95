#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "recording/element_type.hpp"
#include "recording/geometry.hpp"
#include "recording/ids.hpp"
#include "recording/source.hpp"

namespace stridelab {

enum class Op : std::uint8_t { read, write, atomic };

std::string_view to_string(Op op);

template <class T>
using PerLane = std::array<T, warp_size>;

/// A number for each lane. Most are evenly spaced and need no more room than this; the rest are listed in
/// their Trace.
struct LaneSeries {
  std::int64_t base = 0;  ///< Lane 0's number, or where the list starts.
  std::int32_t stride = 0;
  bool listed = false;
};

/// One warp's access to one buffer, by one instruction.
struct TracedAccess {
  static constexpr std::uint32_t no_values = ~std::uint32_t{0};

  WarpId warp;
  SourceLine line;
  BufferId buffer = 0;
  LaneMask lanes = 0;
  LaneMask outside = 0;     ///< Those of `lanes` that were out of bounds.
  std::uint32_t phase = 0;  ///< How many barriers the block had passed.
  std::uint32_t values = no_values;
  std::uint8_t width = 0;  ///< Bytes for each lane.
  Op op = Op::read;
  LaneSeries offsets;  ///< In bytes, from the start of the buffer.
  LaneSeries passes;   ///< Each thread's iteration of the innermost source loop, from 0.
};

/// A parameter or local variable of one of the student's device functions.
struct Variable {
  std::string name;
  std::string function;
  ElementType type;
  SourceLine line;
};

/// Some lanes of a warp gave a variable a new value.
struct TracedAssignment {
  WarpId warp;
  SourceLine line;
  VariableId variable = 0;
  LaneMask lanes = 0;
  std::uint32_t phase = 0;
  std::uint32_t position = 0;  ///< How many accesses the trace held at that moment.
  LaneSeries values;           ///< The variable's bytes, read as a little-endian number.
};

/// What a launch did, warp by warp, in the order in which it ran. Each list is a prefix of the whole: it
/// ends where its budget did. Accesses that are out of bounds are kept past that point too, up to a limit.
struct Trace {
  std::vector<TracedAccess> accesses;
  std::vector<TracedAssignment> assignments;
  std::vector<std::int64_t> listed_numbers;
  std::vector<std::byte> value_bytes;

  bool has_all_accesses = true;
  bool has_all_values = true;
  bool has_all_assignments = true;

  /// Stores the numbers of `lanes`, which must not be empty, in as little room as they allow.
  LaneSeries pack(const PerLane<std::int64_t>& numbers, LaneMask lanes);
  /// Stores `width` bytes for each of the 32 lanes, and gives the handle for TracedAccess::values.
  std::uint32_t keep_values(const std::byte* values, std::uint32_t width);

  std::int64_t at(const LaneSeries& series, std::uint32_t lane) const {
    if (series.listed) return listed_numbers[series.base + lane];
    // Unsigned, since a variable may hold any 64 bits.
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(series.base) +
                                     static_cast<std::uint64_t>(std::int64_t{series.stride} * lane));
  }
  /// The bytes that a lane read, wrote, or left behind with an atomic. Null if they were not kept.
  const std::byte* value(const TracedAccess& access, std::uint32_t lane) const;
};

}  // namespace stridelab
