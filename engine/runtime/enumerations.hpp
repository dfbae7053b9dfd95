#pragma once

#include <cstring>
#include <type_traits>

namespace stridelab::runtime {

/// A program may leave any number in one of CUDA's enumerations, and C++ may not read such a one as its type.
template <class Enumeration>
unsigned number_in(const Enumeration& field) {
  static_assert(std::is_enum_v<Enumeration> && sizeof(Enumeration) == sizeof(unsigned));
  unsigned number = 0;
  std::memcpy(&number, &field, sizeof number);
  return number;
}

}  // namespace stridelab::runtime
