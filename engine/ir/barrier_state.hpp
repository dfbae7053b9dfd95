#pragma once

#include <cstdint>

/// A barrier object's bits are the card's secret, so the lab lays them out in its own way. From the lowest
/// bit up they hold the arrivals that each phase expects, the phase's parity, the bytes of bulk copies that
/// are still awaited, and the arrivals that are still awaited. The phase is complete once the last two are
/// both 0. A count of bytes that is negative for a while only borrows from the arrivals.
namespace stridelab::ir::barrier_state {

inline constexpr std::uint32_t parity_shift = 20;
inline constexpr std::uint32_t bytes_shift = 24;
inline constexpr std::uint32_t arrivals_shift = 44;

constexpr std::uint32_t expected_arrivals(std::uint64_t state) { return state % (1U << parity_shift); }
constexpr std::uint32_t missing_arrivals(std::uint64_t state) { return state >> arrivals_shift; }

}  // namespace stridelab::ir::barrier_state
