#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// zlib streams, which carry their own checksum.
namespace stridelab {

std::string deflated(std::string_view bytes);
/// Takes no memory to find out, and stops counting once it is past `most_bytes`.
std::size_t inflated_size(std::string_view stream, std::size_t most_bytes);
/// Nothing unless `stream` is one whole, undamaged stream that unpacks to `size` bytes.
std::optional<std::string> inflated(std::string_view stream, std::size_t size);

}  // namespace stridelab
