#include "compile/source_text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <memory>

#include "support/error.hpp"
#include "support/files.hpp"

namespace stridelab {
namespace {

constexpr std::uintmax_t most_source_bytes = std::uintmax_t{16} << 20;

std::optional<std::string> to_utf8(std::string bytes, const char* encoding) {
  iconv_t handle = ::iconv_open("UTF-8", encoding);
  if (handle == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> closer(handle, ::iconv_close);
  std::string text(3 * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  if (::iconv(handle, &from, &unread, &to, &room) == static_cast<std::size_t>(-1)) return std::nullopt;
  text.resize(text.size() - room);
  return text;
}

std::optional<std::string> decode(const std::string& bytes) {
  // Code starts with an ASCII character, so a zero beside it gives away UTF-16 that has no mark.
  const bool long_enough = bytes.size() >= 2;
  if (bytes.starts_with("\xFF\xFE") || (long_enough && bytes[1] == '\0')) return to_utf8(bytes, "UTF-16LE");
  if (bytes.starts_with("\xFE\xFF") || (long_enough && bytes[0] == '\0')) return to_utf8(bytes, "UTF-16BE");
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; })) return bytes;
  for (const char* encoding : {"UTF-8", "WINDOWS-1252", "ISO-8859-1"}) {
    if (auto text = to_utf8(bytes, encoding)) return text;
  }
  return std::nullopt;
}

std::string with_plain_newlines(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text.substr(i).starts_with("\r\n")) continue;
    plain += text[i] == '\r' ? '\n' : text[i];
  }
  return plain;
}

struct Lookalike {
  std::string_view character;
  std::string_view name;
  std::string_view meant;
};

constexpr auto lookalikes = std::to_array<Lookalike>({
    {"\u201C", "a curly quote (\u201C)", "a straight one (\")"},
    {"\u201D", "a curly quote (\u201D)", "a straight one (\")"},
    {"\u2018", "a curly quote (\u2018)", "a straight one (')"},
    {"\u2019", "a curly quote (\u2019)", "a straight one (')"},
    {"\u00A0", "a non-breaking space", "an ordinary space"},
    {"\u202F", "a narrow non-breaking space", "an ordinary space"},
    {"\u200B", "an invisible zero-width space", "nothing"},
    {"\u2013", "a dash (\u2013)", "a minus sign (-)"},
    {"\u2014", "a long dash (\u2014)", "two minus signs (--)"},
    {"\u2212", "a typeset minus (\u2212)", "the keyboard's (-)"},
    {"\u00D7", "a multiplication sign (\u00D7)", "a star (*)"},
});

}  // namespace

std::string read_source(const fs::path& path) {
  std::error_code unknown;
  if (const auto size = fs::file_size(path, unknown); !unknown && size > most_source_bytes) {
    throw Error(fmt::format("{} is too large for a source file: the limit is {} MiB.", path.string(),
                            most_source_bytes >> 20));
  }
  if (fs::exists(path, unknown) && !fs::is_regular_file(path, unknown)) {
    throw Error(fmt::format("{} is not a file. Name the program's .cu file.", path.string()));
  }
  const std::optional<std::string> text = decode(read_file(path));
  if (!text || text->find('\0') != std::string::npos) {
    throw Error(fmt::format("{} is not text. Name the program's .cu file.", path.string()));
  }
  constexpr std::string_view byte_order_mark = "\uFEFF";
  const std::size_t start = text->starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  return with_plain_newlines(std::string_view(*text).substr(start));
}

std::optional<std::string> explain_lookalike(std::string_view line) {
  const std::string_view code = line.substr(0, line.find("//"));
  for (const Lookalike& lookalike : lookalikes) {
    if (code.find(lookalike.character) == std::string_view::npos) continue;
    return fmt::format("This line has {}, as text pasted from slides often does. Replace it with {}.",
                       lookalike.name, lookalike.meant);
  }
  return std::nullopt;
}

}  // namespace stridelab
