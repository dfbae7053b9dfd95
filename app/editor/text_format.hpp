#pragma once

#include <string>
#include <string_view>

namespace stridelab::editor {

/// How a file spells what a TextBuffer holds as plain lines.
struct TextFormat {
  bool byte_order_mark = false;
  bool crlf = false;  ///< As most of its lines end.
};

TextFormat detect_format(std::string_view bytes);
/// With no byte-order mark, and '\n' for each line ending.
std::string to_plain_text(std::string_view bytes);
std::string to_file_bytes(std::string_view text, TextFormat format);

}  // namespace stridelab::editor
