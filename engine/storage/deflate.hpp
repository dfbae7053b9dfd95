#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// zlib streams, which carry their own checksum.
namespace stridelab {

std::string deflated(std::string_view bytes);
/// Nothing unless `stream` is one whole, undamaged stream that unpacks to at most `most_bytes`.
std::optional<std::string> inflated(std::string_view stream, std::size_t most_bytes);

}  // namespace stridelab
