#include "recording/element_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace stridelab {
namespace {

constexpr std::uint32_t most_opaque_bytes = 16;

bool is_number(const ElementType& type) {
  return type.encoding != Encoding::opaque && type.size > 0 && type.size <= sizeof(std::uint64_t);
}

std::uint64_t bits_of(const ElementType& type, const std::byte* bytes) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes, type.size);
  return bits;
}

std::int64_t sign_extended(const ElementType& type, std::uint64_t bits) {
  const unsigned spare = 64 - 8 * type.size;
  return static_cast<std::int64_t>(bits << spare) >> spare;
}

double half_value(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? std::numeric_limits<double>::infinity() : std::nan("");
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

double float_value(const ElementType& type, std::uint64_t bits) {
  if (type.encoding == Encoding::bfloat) return std::bit_cast<float>(static_cast<std::uint32_t>(bits << 16));
  if (type.size == 2) return half_value(bits);
  if (type.size == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return std::bit_cast<double>(bits);
}

std::string format_opaque(const ElementType& type, const std::byte* bytes) {
  std::string text = "{";
  for (std::uint32_t i = 0; i < std::min(type.size, most_opaque_bytes); ++i) {
    text += fmt::format("{}{:02x}", i > 0 && i % 4 == 0 ? " " : "", std::to_integer<unsigned>(bytes[i]));
  }
  return text + (type.size > most_opaque_bytes ? " …}" : "}");
}

}  // namespace

std::optional<double> numeric_value(const ElementType& type, const std::byte* bytes) {
  if (!is_number(type)) return std::nullopt;
  const std::uint64_t bits = bits_of(type, bytes);
  switch (type.encoding) {
    case Encoding::signed_int: return static_cast<double>(sign_extended(type, bits));
    case Encoding::floating:
    case Encoding::bfloat: return float_value(type, bits);
    default: return static_cast<double>(bits);
  }
}

std::string format_value(const ElementType& type, const std::byte* bytes) {
  if (!is_number(type)) return format_opaque(type, bytes);
  const std::uint64_t bits = bits_of(type, bytes);
  switch (type.encoding) {
    case Encoding::signed_int: return std::to_string(sign_extended(type, bits));
    case Encoding::boolean: return bits != 0 ? "true" : "false";
    case Encoding::pointer: return fmt::format("{:#x}", bits);
    case Encoding::floating:
    case Encoding::bfloat: {
      const double value = float_value(type, bits);
      return type.size == 8 ? fmt::format("{}", value) : fmt::format("{}", static_cast<float>(value));
    }
    default: return std::to_string(bits);
  }
}

}  // namespace stridelab
