#include "storage/deflate.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>
#include <new>

namespace stridelab {

std::string deflated(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string stream(size, '\0');
  const auto* source = reinterpret_cast<const Bytef*>(bytes.data());
  if (compress(reinterpret_cast<Bytef*>(stream.data()), &size, source, bytes.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  stream.resize(size);
  return stream;
}

std::size_t inflated_size(std::string_view stream, std::size_t most_bytes) {
  z_stream state{.next_in = reinterpret_cast<const Bytef*>(stream.data()),
                 .avail_in = static_cast<uInt>(stream.size())};
  if (inflateInit(&state) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ender(&state, inflateEnd);

  std::array<Bytef, 1 << 16> chunk;
  for (int status = Z_OK; status == Z_OK && state.total_out <= most_bytes;) {
    state.next_out = chunk.data();
    state.avail_out = chunk.size();
    status = inflate(&state, Z_NO_FLUSH);
  }
  return state.total_out;
}

std::optional<std::string> inflated(std::string_view stream, std::size_t size) {
  std::string bytes(size, '\0');
  uLongf made = size;
  uLong taken = stream.size();
  const int status = uncompress2(reinterpret_cast<Bytef*>(bytes.data()), &made,
                                 reinterpret_cast<const Bytef*>(stream.data()), &taken);
  if (status != Z_OK || made != size || taken != stream.size()) return std::nullopt;
  return bytes;
}

}  // namespace stridelab
