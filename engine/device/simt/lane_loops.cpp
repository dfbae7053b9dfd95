#include "device/simt/lane_loops.hpp"

#include <bit>
#include <cstring>

#include "device/lane_vectors.hpp"
#include "support/vectorized.hpp"

namespace stridelab::simt {

using namespace simd;

namespace {

/// Finds out whether the lanes are evenly spaced. It takes the stride from the first two lanes and tests the
/// last lane next, which rejects most uneven accesses before all the lanes are compared.
[[gnu::always_inline]] inline void find_spacing(const Offsets& offsets, LaneMask lanes,
                                                AddressPattern& found) {
  const int first = std::countr_zero(lanes);
  const int last = std::bit_width(lanes) - 1;
  found.stride = 0;
  if (first != last) {
    const int second = std::countr_zero(lanes & (lanes - 1));
    found.stride = offsets[second] - offsets[first];
    if (second != first + 1) found.stride /= second - first;
  }
  found.base = offsets[first] - found.stride * first;
  found.evenly_spaced = offsets[last] == found.base + found.stride * last;
  if (!found.evenly_spaced) return;
  const auto stride = static_cast<std::uint64_t>(found.stride);
  Quad expected = Quad{0, stride, 2 * stride, 3 * stride} + static_cast<std::uint64_t>(found.base);
  Quad uneven{};
#pragma GCC unroll 8
  for (std::size_t quad = 0; quad < quads; ++quad, expected += 4 * stride) {
    uneven |= (reinterpret_cast<const Quad*>(offsets.data())[quad] ^ expected) & selection(lanes, quad);
  }
  found.evenly_spaced = union_of(uneven) == 0;
}

[[gnu::always_inline]] inline void compute_lane_offsets(const action::MemoryAccess& access,
                                                        const std::byte* bases, const std::byte* indices,
                                                        std::uint64_t origin, std::uint64_t size,
                                                        LaneMask lanes, Offsets& offsets,
                                                        AddressPattern& found) {
  const std::uint64_t constant = access.offset - origin;
  const std::uint64_t last = size - access.width();
  const std::uint64_t low_bits = access.width() - 1;
  const std::uint32_t flip = access.flip;
  const std::uint64_t shift = std::countr_zero(access.scale);
  Quad all_bits{};
  Quad beyond{};
#pragma GCC unroll 8
  for (std::size_t quad = 0; quad < quads; ++quad) {
    const NarrowQuad index = reinterpret_cast<const NarrowQuad*>(indices)[quad] ^ flip;
    const Quad wide{index[0], index[1], index[2], index[3]};
    const Quad offset = reinterpret_cast<const Quad*>(bases)[quad] + (wide << shift) + constant;
    reinterpret_cast<Quad*>(offsets.data())[quad] = offset;
    const Quad selected = offset & selection(lanes, quad);
    all_bits |= selected;
    beyond |= last - selected;
  }
  constexpr std::uint64_t sign = std::uint64_t{1} << 63;
  found.fits = union_of((all_bits & (sign | low_bits)) | (beyond & sign)) == 0;
  found.evenly_spaced = false;
  if (found.fits) find_spacing(offsets, lanes, found);
}

/// A loop that the compiler vectorises for a whole warp, and that visits only the active lanes otherwise.
template <class Visit>
[[gnu::always_inline]] inline void sweep(LaneMask lanes, Visit visit) {
  if (lanes != all_lanes) return for_each_lane(lanes, visit);
  for (std::size_t lane = 0; lane < warp_size; ++lane) visit(lane);
}

template <std::size_t Width>
[[gnu::always_inline]] inline void gather_as(const std::byte* __restrict memory, const Offsets& offsets,
                                             const AddressPattern& pattern, LaneMask lanes,
                                             std::byte* __restrict values) {
  const auto copy = [&](std::size_t lane) {
    std::memcpy(values + lane * Width, memory + offsets[lane], Width);
  };
  if (lanes != all_lanes) return for_each_lane(lanes, copy);
  if (pattern.evenly_spaced && pattern.stride == Width) {
    std::memcpy(values, memory + pattern.base, warp_size * Width);
    return;
  }
  if (pattern.evenly_spaced && pattern.stride == 0) {
    for (std::size_t lane = 0; lane < warp_size; ++lane)
      std::memcpy(values + lane * Width, memory + pattern.base, Width);
    return;
  }
#pragma GCC unroll 32
  for (std::size_t lane = 0; lane < warp_size; ++lane) copy(lane);
}

template <std::size_t Width>
[[gnu::always_inline]] inline LaneMask scatter_as(std::byte* __restrict memory, const Offsets& offsets,
                                                  const AddressPattern& pattern, LaneMask lanes,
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

STRIDELAB_VECTORIZED void compute_offsets(const action::MemoryAccess& access, const std::byte* bases,
                                          const std::byte* indices, std::uint64_t origin, std::uint64_t size,
                                          LaneMask lanes, Offsets& offsets, AddressPattern& found) {
  // With a constant mask, the selections fold away.
  if (lanes == all_lanes)
    return compute_lane_offsets(access, bases, indices, origin, size, all_lanes, offsets, found);
  compute_lane_offsets(access, bases, indices, origin, size, lanes, offsets, found);
}

STRIDELAB_VECTORIZED bool all_hold(const std::byte* cells, LaneMask lanes, std::uint64_t value) {
  const auto differences = [&](LaneMask selected) __attribute__((always_inline)) {
    Quad different{};
#pragma GCC unroll 8
    for (std::size_t quad = 0; quad < quads; ++quad)
      different |= (reinterpret_cast<const Quad*>(cells)[quad] ^ value) & selection(selected, quad);
    return union_of(different);
  };
  return (lanes == all_lanes ? differences(all_lanes) : differences(lanes)) == 0;
}

STRIDELAB_VECTORIZED void read_stacks(const std::byte* __restrict words, LaneMask lanes, std::uint32_t width,
                                      std::byte* __restrict values) {
  const auto* const from = reinterpret_cast<const std::uint32_t*>(words);
  auto* const to = reinterpret_cast<std::uint32_t*>(values);
  if (width == 4) return sweep(lanes, [&](std::size_t lane) { to[lane] = from[lane]; });
  sweep(lanes, [&](std::size_t lane) {
    to[2 * lane] = from[lane];
    to[2 * lane + 1] = from[warp_size + lane];
  });
}

STRIDELAB_VECTORIZED void write_stacks(std::byte* __restrict words, LaneMask lanes, std::uint32_t width,
                                       const std::byte* __restrict values) {
  const auto* const from = reinterpret_cast<const std::uint32_t*>(values);
  auto* const to = reinterpret_cast<std::uint32_t*>(words);
  if (width == 4) return sweep(lanes, [&](std::size_t lane) { to[lane] = from[lane]; });
  sweep(lanes, [&](std::size_t lane) {
    to[lane] = from[2 * lane];
    to[warp_size + lane] = from[2 * lane + 1];
  });
}

STRIDELAB_VECTORIZED void gather(const std::byte* memory, const Offsets& offsets,
                                 const AddressPattern& pattern, LaneMask lanes, std::uint32_t width,
                                 std::byte* values) {
  switch (width) {
    case 1: return gather_as<1>(memory, offsets, pattern, lanes, values);
    case 2: return gather_as<2>(memory, offsets, pattern, lanes, values);
    case 4: return gather_as<4>(memory, offsets, pattern, lanes, values);
    case 8: return gather_as<8>(memory, offsets, pattern, lanes, values);
    case 16: return gather_as<16>(memory, offsets, pattern, lanes, values);
    default: return gather_as<32>(memory, offsets, pattern, lanes, values);
  }
}

STRIDELAB_VECTORIZED LaneMask scatter(std::byte* memory, const Offsets& offsets,
                                      const AddressPattern& pattern, LaneMask lanes, std::uint32_t width,
                                      const std::byte* values) {
  switch (width) {
    case 1: return scatter_as<1>(memory, offsets, pattern, lanes, values);
    case 2: return scatter_as<2>(memory, offsets, pattern, lanes, values);
    case 4: return scatter_as<4>(memory, offsets, pattern, lanes, values);
    case 8: return scatter_as<8>(memory, offsets, pattern, lanes, values);
    case 16: return scatter_as<16>(memory, offsets, pattern, lanes, values);
    default: return scatter_as<32>(memory, offsets, pattern, lanes, values);
  }
}

}  // namespace stridelab::simt
