#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace stridelab {

/// A source file as UTF-8 with plain newlines, however it was saved: with a byte-order mark, as UTF-16 or
/// Windows-1252, or with any line ending. Throws an Error if it is unreadable, too large, or not text.
std::string read_source(const std::filesystem::path& path);

/// If the line holds a character that slides and word processors put in place of an ASCII one, a sentence
/// that names it.
std::optional<std::string> explain_lookalike(std::string_view line);

}  // namespace stridelab
