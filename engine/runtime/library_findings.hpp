#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/library_operands.hpp"
#include "runtime/runtime.hpp"

// The texts of the findings about a library's operands, which speak of rows and columns and not of threads.
namespace stridelab::runtime {

struct OperandUse {
  std::string_view function;
  const Operand& operand;
  bool writes = false;

  std::string_view verb() const { return writes ? "writes" : "reads"; }
};

/// One matrix of an operand's batch, in its buffer.
struct PlacedMatrix {
  BufferId buffer = 0;
  const Matrix& matrix;
  std::int64_t place_in_batch = 0;
};

struct UnsetOperand {
  Place first;
  std::uint64_t count = 0;
};

/// For a leading dimension that is too small, which the library refuses.
Finding short_leading_dimension(const Operand& operand);
Finding operand_overruns(const Recording& recording, const OperandUse& use, const PlacedMatrix& placed);
Finding operand_is_vast(const Recording& recording, const OperandUse& use, BufferId buffer);
Finding operand_not_on_device(Runtime& runtime, const OperandUse& use, std::uint64_t address);
Finding operand_is_misaligned(const Recording& recording, const OperandUse& use, const Allocation& allocation,
                              std::uint64_t address);
/// `set` holds the bytes of the buffer that have a value.
Finding operand_is_unset(const Recording& recording, const OperandUse& use, const UnsetOperand& unset,
                         const ByteSet& set);
Finding operands_overlap(const Recording& recording, const OperandUse& output, const Operand& input,
                         Place common);
/// The matrix at `place_in_batch` shares the byte `common` with an earlier one, and both are written.
Finding batch_overlaps_itself(const Recording& recording, const OperandUse& use, Place common,
                              std::int64_t place_in_batch);
/// Returns a finding if the operand that begins at `start` is known to hold another type of floating-point
/// number than the call reads. A pointer's type does not show that, since a program may reuse its memory.
std::optional<Finding> operand_has_wrong_type(const Recording& recording, const OperandUse& use, Place start);
Finding factor_is_on_device(Runtime& runtime, const Operand& factor);
/// Returns a finding if a factor points at a variable of another type than the one that the library will
/// read.
std::optional<Finding> factor_has_wrong_type(Runtime& runtime, const Factor& read);

}  // namespace stridelab::runtime
