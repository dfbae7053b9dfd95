#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace stridelab {

/// Empty if the bytes are not valid in `from`, or cannot be written in `to`.
std::optional<std::string> recoded(std::string_view bytes, const std::string& from, const std::string& to);
/// The first that fits of UTF-16, UTF-8, Windows-1252 and Latin-1, by its name in iconv.
std::string encoding_of(std::string_view bytes);
/// As UTF-8, with any byte-order mark and line endings kept. Empty if the bytes are not text.
std::optional<std::string> decode_text(std::string_view bytes);

}  // namespace stridelab
