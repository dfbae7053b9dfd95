#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "recording/geometry.hpp"

// Vectors of several lanes' values. They are unsigned so that arithmetic on a wild address wraps round, and
// are passed by reference because their calling convention depends on the instruction set.
namespace stridelab::simd {

using Quad [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
using NarrowQuad [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]] = std::uint32_t;
using Octet [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = std::uint32_t;
inline constexpr std::size_t quads = warp_size / 4;
inline constexpr std::size_t octets = warp_size / 8;

/// Expands four bits of a lane mask into four words, which are all ones for the lanes that are selected.
alignas(32) inline constexpr auto selections = [] {
  std::array<std::array<std::uint64_t, 4>, 16> table{};
  for (std::uint32_t bits = 0; bits < table.size(); ++bits) {
    for (std::uint32_t lane = 0; lane < 4; ++lane) table[bits][lane] = has_lane(bits, lane) ? UINT64_MAX : 0;
  }
  return table;
}();

/// Each lane's own bit in a mask.
alignas(32) inline constexpr auto own_bits = [] {
  PerLane<std::uint32_t> bits{};
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

[[gnu::always_inline]] inline const Quad& quad_at(const void* lanes, std::size_t quad) {
  return static_cast<const Quad*>(lanes)[quad];
}

[[gnu::always_inline]] inline const Octet& octet_at(const void* lanes, std::size_t octet) {
  return static_cast<const Octet*>(lanes)[octet];
}

/// Stores one word eight times. GCC would store a vector that is built from scalars in pieces, since it
/// decides that before it knows the instruction set.
[[gnu::always_inline]] inline void broadcast(void* to, std::uint32_t word) {
  Octet first{};
  first[0] = word;
  *static_cast<Octet*>(to) = __builtin_shufflevector(first, first, 0, 0, 0, 0, 0, 0, 0, 0);
}

[[gnu::always_inline]] inline const Quad& selection(LaneMask lanes, std::size_t quad) {
  return quad_at(selections[(lanes >> 4 * quad) % 16].data(), 0);
}

[[gnu::always_inline]] inline std::uint64_t union_of(const Quad& quad) {
  const auto half = __builtin_shufflevector(quad, quad, 0, 1) | __builtin_shufflevector(quad, quad, 2, 3);
  return half[0] | half[1];
}

[[gnu::always_inline]] inline std::uint32_t union_of(const Octet& octet) {
  const std::uint64_t both = union_of(Quad(octet));
  return both | both >> 32;
}

}  // namespace stridelab::simd
