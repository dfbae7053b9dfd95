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

std::optional<std::string> inflated(std::string_view stream, std::size_t most_bytes) {
  z_stream state{.next_in = reinterpret_cast<const Bytef*>(stream.data()),
                 .avail_in = static_cast<uInt>(stream.size())};
  if (inflateInit(&state) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ender(&state, inflateEnd);

  std::string bytes;
  std::array<char, 1 << 16> chunk;
  int status = Z_OK;
  while (status == Z_OK) {
    state.next_out = reinterpret_cast<Bytef*>(chunk.data());
    state.avail_out = chunk.size();
    status = inflate(&state, Z_NO_FLUSH);
    if (state.total_out > most_bytes) return std::nullopt;
    bytes.append(chunk.data(), chunk.size() - state.avail_out);
  }
  if (status != Z_STREAM_END || state.total_in != stream.size()) return std::nullopt;
  return bytes;
}

}  // namespace stridelab
