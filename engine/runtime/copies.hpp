#pragma once

#include "runtime/copy_findings.hpp"
#include "runtime/rows.hpp"
#include "runtime/runtime.hpp"

namespace stridelab::runtime {

/// Whether the caller is one of the ...Async functions, and if so whether a kernel called it.
enum class Timing : std::uint8_t { synchronous, asynchronous, from_kernel };

/// These check the caller's request, and fail the call if CUDA would. `kind` is a cudaMemcpyKind.
Work copy_work(Runtime& runtime, Rows target, Rows source, Extent extent, int kind, Timing timing,
               DirectionWords words = wrong_direction);
Work copy_work(Runtime& runtime, const cudaMemcpy3DParms& request, Timing timing);
/// `pattern` is repeated along each row.
Work fill_work(Runtime& runtime, Rows target, std::span<const std::byte> pattern, Extent extent,
               Timing timing);

/// Where an array's texels lie, from a byte `x` of row `y` of slice `z`.
Rows rows_of(const TexelArray& array, std::uint64_t x, std::uint64_t y, std::uint64_t z);
std::uint64_t texel_bytes(const cudaChannelFormatDesc& format);

}  // namespace stridelab::runtime
