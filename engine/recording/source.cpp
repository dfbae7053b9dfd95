#include "recording/source.hpp"

namespace stridelab {

std::string_view SourceFile::line(std::uint32_t number) const {
  if (number == 0) return {};
  std::string_view rest = text;
  for (; number > 1; --number) {
    const std::size_t end = rest.find('\n');
    if (end == std::string_view::npos) return {};
    rest.remove_prefix(end + 1);
  }
  rest = rest.substr(0, rest.find('\n'));
  if (rest.ends_with('\r')) rest.remove_suffix(1);
  return rest;
}

}  // namespace stridelab
