#include "sim/execute/lane_loops.hpp"

#include <array>
#include <cstring>

#ifdef __x86_64__
#define STRIDELAB_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define STRIDELAB_VECTORIZED
#endif

namespace stridelab::sim {
namespace {

alignas(64) constexpr auto lane_bits = [] {
  PerLane<std::uint64_t> bits{};
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

template <std::size_t Width>
[[gnu::always_inline]] inline void gather_as(const std::byte* __restrict memory, const Offsets& offsets,
                                             const Survey& pattern, LaneMask lanes,
                                             std::byte* __restrict values) {
  const auto copy = [&](std::size_t lane) {
    std::memcpy(values + lane * Width, memory + offsets[lane], Width);
  };
  if (lanes != all_lanes) return for_each_lane(lanes, copy);
  if (pattern.evenly_spaced && pattern.stride == Width) {
    std::memcpy(values, memory + pattern.base, warp_size * Width);
    return;
  }
#pragma GCC unroll 32
  for (std::size_t lane = 0; lane < warp_size; ++lane) copy(lane);
}

template <std::size_t Width>
[[gnu::always_inline]] inline LaneMask scatter_as(std::byte* __restrict memory, const Offsets& offsets,
                                                  const Survey& pattern, LaneMask lanes,
                                                  const std::byte* __restrict values) {
  LaneMask unchanged = 0;
  if constexpr (Width == 4) {
    if (lanes == all_lanes && pattern.evenly_spaced && pattern.stride == Width) {
      auto* const old = reinterpret_cast<std::uint32_t*>(memory + pattern.base);
      const auto* const fresh = reinterpret_cast<const std::uint32_t*>(values);
      for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
        unchanged |= (old[lane] == fresh[lane] ? 1U : 0U) << lane;
        old[lane] = fresh[lane];
      }
      return unchanged;
    }
  }
  for_each_lane(lanes, [&](std::size_t lane) {
    unchanged |= (std::memcmp(memory + offsets[lane], values + lane * Width, Width) == 0 ? 1U : 0U) << lane;
  });
  for_each_lane(lanes,
                [&](std::size_t lane) { std::memcpy(memory + offsets[lane], values + lane * Width, Width); });
  return unchanged;
}

}  // namespace

STRIDELAB_VECTORIZED void compute_offsets(const action::Access& access, const PerLane<std::uint64_t>& bases,
                                          const PerLane<std::uint32_t>& indices, std::uint64_t origin,
                                          Offsets& offsets) {
  const std::uint64_t* __restrict const base = bases.data();
  const std::uint32_t* __restrict const index = indices.data();
  std::int64_t* __restrict const out = offsets.data();
  const std::uint64_t shift = access.offset - origin;
  const std::uint32_t flip = access.flip;
  const std::uint32_t scale = access.scale;
  for (std::size_t lane = 0; lane < warp_size; ++lane) {
    out[lane] = static_cast<std::int64_t>(base[lane] + std::uint64_t{index[lane] ^ flip} * scale + shift);
  }
}

STRIDELAB_VECTORIZED Survey survey(const Offsets& offsets, LaneMask lanes, std::int64_t last_offset,
                                   std::uint32_t width) {
  // Unsigned throughout, since a wild address may be any 64 bits.
  const auto* const at = reinterpret_cast<const std::uint64_t*>(offsets.data());
  const std::uint32_t first = first_lane(lanes);
  std::uint64_t stride = 0;
  if (const LaneMask others = lanes & (lanes - 1); others != 0) {
    const std::uint32_t second = first_lane(others);
    stride = at[second] - at[first];
    if (second != first + 1) stride = static_cast<std::int64_t>(stride) / (second - first);
  }
  const std::uint64_t base = at[first] - stride * first;
  const auto last = static_cast<std::uint64_t>(last_offset);
  std::uint64_t all_bits = 0;
  std::uint64_t beyond = 0;
  std::uint64_t uneven = 0;
  std::uint64_t expected = base;
  for (std::size_t lane = 0; lane < warp_size; ++lane, expected += stride) {
    const std::uint64_t active = (lanes & lane_bits[lane]) == lane_bits[lane] ? ~std::uint64_t{0} : 0;
    all_bits |= at[lane] & active;
    beyond |= (last - at[lane]) & active;
    uneven |= (at[lane] ^ expected) & active;
  }
  const bool fits = (all_bits | beyond) >> 63 == 0 && (all_bits & (width - 1)) == 0;
  return {fits, fits && uneven == 0, static_cast<std::int64_t>(base), static_cast<std::int64_t>(stride)};
}

STRIDELAB_VECTORIZED void gather(const std::byte* memory, const Offsets& offsets, const Survey& pattern,
                                 LaneMask lanes, std::uint32_t width, std::byte* values) {
  switch (width) {
    case 1: return gather_as<1>(memory, offsets, pattern, lanes, values);
    case 2: return gather_as<2>(memory, offsets, pattern, lanes, values);
    case 4: return gather_as<4>(memory, offsets, pattern, lanes, values);
    case 8: return gather_as<8>(memory, offsets, pattern, lanes, values);
    case 16: return gather_as<16>(memory, offsets, pattern, lanes, values);
    default: return gather_as<32>(memory, offsets, pattern, lanes, values);
  }
}

STRIDELAB_VECTORIZED LaneMask scatter(std::byte* memory, const Offsets& offsets, const Survey& pattern,
                                      LaneMask lanes, std::uint32_t width, const std::byte* values) {
  switch (width) {
    case 1: return scatter_as<1>(memory, offsets, pattern, lanes, values);
    case 2: return scatter_as<2>(memory, offsets, pattern, lanes, values);
    case 4: return scatter_as<4>(memory, offsets, pattern, lanes, values);
    case 8: return scatter_as<8>(memory, offsets, pattern, lanes, values);
    case 16: return scatter_as<16>(memory, offsets, pattern, lanes, values);
    default: return scatter_as<32>(memory, offsets, pattern, lanes, values);
  }
}

}  // namespace stridelab::sim
