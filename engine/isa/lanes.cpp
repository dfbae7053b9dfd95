#include "isa/lanes.hpp"

namespace stridelab::isa::detail {
namespace {

template <class T>
[[gnu::always_inline]] inline void masked(std::byte* registers, const Slots& slots, LaneMask lanes,
                                          LaneFunction whole) {
  auto* result = reinterpret_cast<T*>(registers + slots[0]);
  alignas(32) std::array<T, warp_size> idle;
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < warp_size; ++lane) {
    idle[lane] = result[lane] & -T{(lanes & lane_bits[lane]) == 0};
  }
  whole(registers, slots, all_lanes, 0);
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < warp_size; ++lane) {
    result[lane] = (result[lane] & ~-T{(lanes & lane_bits[lane]) == 0}) | idle[lane];
  }
}

}  // namespace

void masked_32(std::byte* registers, const Slots& slots, LaneMask lanes, LaneFunction whole) {
  masked<u32>(registers, slots, lanes, whole);
}

void masked_64(std::byte* registers, const Slots& slots, LaneMask lanes, LaneFunction whole) {
  masked<u64>(registers, slots, lanes, whole);
}

[[gnu::target("avx2")]] void masked_32_avx2(std::byte* registers, const Slots& slots, LaneMask lanes,
                                            LaneFunction whole) {
  masked<u32>(registers, slots, lanes, whole);
}

[[gnu::target("avx2")]] void masked_64_avx2(std::byte* registers, const Slots& slots, LaneMask lanes,
                                            LaneFunction whole) {
  masked<u64>(registers, slots, lanes, whole);
}

}  // namespace stridelab::isa::detail
