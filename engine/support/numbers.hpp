#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>

namespace stridelab {

/// Empty unless all of `text` is a decimal number that fits the type.
template <std::integral Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

}  // namespace stridelab
