#pragma once

#include "runtime/runtime.hpp"

namespace stridelab::runtime {

/// One side of a copy: rows, in slices.
struct Rows {
  std::uint64_t address = 0;
  std::uint64_t pitch = 0;        ///< Bytes from one row to the next.
  std::uint64_t slice_pitch = 0;  ///< Bytes from one slice to the next.
};

struct Extent {
  std::uint64_t width = 0;  ///< In bytes.
  std::uint64_t height = 1;
  std::uint64_t depth = 1;
};

/// Whether the caller is one of the ...Async functions.
enum class Timing : std::uint8_t { synchronous, asynchronous };

/// These check the caller's request, and fail the call if CUDA would. `kind` is a cudaMemcpyKind.
Work copy_work(Runtime& runtime, Rows target, Rows source, Extent extent, int kind, Timing timing);
Work copy_work(Runtime& runtime, const cudaMemcpy3DParms& request, Timing timing);
/// `pattern` is repeated along each row.
Work fill_work(Runtime& runtime, Rows target, std::span<const std::byte> pattern, Extent extent,
               Timing timing);

/// Where an array's texels lie, from a byte `x` of row `y` of slice `z`.
Rows rows_of(const TexelArray& array, std::uint64_t x, std::uint64_t y, std::uint64_t z);
std::uint64_t texel_bytes(const cudaChannelFormatDesc& format);

}  // namespace stridelab::runtime
