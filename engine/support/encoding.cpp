#include "support/encoding.hpp"

#include <iconv.h>

#include <vector>

namespace stridelab {

std::optional<std::string> recoded(std::string_view bytes, const std::string& from, const std::string& to) {
  iconv_t converter = ::iconv_open(to.c_str(), from.c_str());
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  std::string result(4 * bytes.size(), '\0');
  char* source = const_cast<char*>(bytes.data());
  char* target = result.data();
  std::size_t left = bytes.size();
  std::size_t spare = result.size();
  ::iconv(converter, &source, &left, &target, &spare);
  ::iconv_close(converter);
  if (left != 0) return std::nullopt;
  return result.substr(0, result.size() - spare);
}

std::string encoding_of(std::string_view bytes) {
  std::vector<std::string> candidates = {"UTF-8", "WINDOWS-1252"};
  // Such files start with an ASCII character, so a zero beside it gives away UTF-16 that has no mark.
  if (bytes.starts_with("\xFF\xFE") || bytes.find('\0') == 1) candidates = {"UTF-16LE"};
  if (bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0')) candidates = {"UTF-16BE"};
  for (const std::string& encoding : candidates) {
    if (recoded(bytes, encoding, "UTF-8")) return encoding;
  }
  return "ISO-8859-1";
}

std::optional<std::string> decode_text(std::string_view bytes) {
  std::optional<std::string> text = recoded(bytes, encoding_of(bytes), "UTF-8");
  if (text && text->find('\0') != std::string::npos) return std::nullopt;
  return text;
}

}  // namespace stridelab
