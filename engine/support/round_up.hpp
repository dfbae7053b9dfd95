#pragma once

#include <cstdint>

namespace stridelab {

constexpr std::uint64_t round_up(std::uint64_t number, std::uint64_t unit) {
  return (number + unit - 1) / unit * unit;
}

}  // namespace stridelab
