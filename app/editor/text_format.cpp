#include "editor/text_format.hpp"

#include <algorithm>

namespace stridelab::editor {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

TextFormat detect_format(std::string_view bytes) {
  std::ptrdiff_t crlf = 0;
  for (auto at = bytes.find("\r\n"); at != std::string_view::npos; at = bytes.find("\r\n", at + 2)) ++crlf;
  return {.byte_order_mark = bytes.starts_with(byte_order_mark),
          .crlf = 2 * crlf > std::ranges::count(bytes, '\n')};
}

std::string to_plain_text(std::string_view bytes) {
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (!bytes.substr(i).starts_with("\r\n")) text += bytes[i];
  }
  return text;
}

std::string to_file_bytes(std::string_view text, TextFormat format) {
  std::string bytes(format.byte_order_mark ? byte_order_mark : "");
  for (const char letter : text) {
    if (letter == '\n' && format.crlf) bytes += '\r';
    bytes += letter;
  }
  return bytes;
}

}  // namespace stridelab::editor
