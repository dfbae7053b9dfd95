#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace stridelab {

/// How an element's bytes are read. Structs and vector types are `opaque`.
enum class Encoding : std::uint8_t { opaque, signed_int, unsigned_int, floating, bfloat, boolean, pointer };

struct ElementType {
  std::string name = "byte";  ///< As the student wrote it.
  std::uint32_t size = 1;
  Encoding encoding = Encoding::unsigned_int;

  bool operator==(const ElementType&) const = default;
};

/// The element at `bytes` as a number, unless its type is opaque.
std::optional<double> numeric_value(const ElementType& type, const std::byte* bytes);
/// The element at `bytes` in the shortest exact spelling; opaque types in hexadecimal.
std::string format_value(const ElementType& type, const std::byte* bytes);

}  // namespace stridelab
