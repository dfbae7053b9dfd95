#include "recording/geometry.hpp"

#include <fmt/format.h>

namespace stridelab {

std::string to_string(Dim3 shape) {
  if (shape.z != 1) return fmt::format("dim3({}, {}, {})", shape.x, shape.y, shape.z);
  if (shape.y != 1) return fmt::format("dim3({}, {})", shape.x, shape.y);
  return std::to_string(shape.x);
}

std::string to_string(Index3 index, Dim3 shape) {
  if (shape.z != 1) return fmt::format("({}, {}, {})", index.x, index.y, index.z);
  if (shape.y != 1) return fmt::format("({}, {})", index.x, index.y);
  return std::to_string(index.x);
}

}  // namespace stridelab
