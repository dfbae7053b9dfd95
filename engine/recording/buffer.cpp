#include "recording/buffer.hpp"

#include <fmt/format.h>

#include <array>

namespace stridelab {

std::string_view to_string(Space space) {
  constexpr std::array names = {"host",     "pinned",  "managed", "global",
                                "constant", "texture", "shared",  "local"};
  return names.at(static_cast<std::size_t>(space));
}

std::int64_t Buffer::index_of(std::int64_t offset) const {
  const std::int64_t size = type.size;
  return offset / size - (offset % size < 0 ? 1 : 0);
}

std::string Buffer::element_name(std::int64_t index) const {
  std::string subscripts;
  // A pitched buffer is indexed through one pointer, so it keeps its plain index.
  if (index >= 0 && pitch == 0) {
    for (std::size_t axis = shape.size(); axis > 1 && shape[axis - 1] != 0; --axis) {
      const auto extent = static_cast<std::int64_t>(shape[axis - 1]);
      subscripts.insert(0, fmt::format("[{}]", index % extent));
      index /= extent;
    }
  }
  return fmt::format("{}[{}]{}", name, index, subscripts);
}

}  // namespace stridelab
