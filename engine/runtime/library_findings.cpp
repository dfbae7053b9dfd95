#include "runtime/library_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "analysis/coverage_gap.hpp"
#include "analysis/phrases.hpp"
#include "runtime/host_clues.hpp"
#include "support/words.hpp"

namespace stridelab::runtime {
namespace {

using Form = Operand::Form;

constexpr std::string_view row_major_advice =
    "That would suit a matrix that is stored row by row, as in C, but cuBLAS takes it column by column. To "
    "cuBLAS, a row-major matrix is its own transpose.";

const ElementType& type_of(const Operand& operand) { return libraries::element_type(operand.shape.type); }

/// The lines of a matrix whose elements lie next to each other, and those that cross them.
std::string_view run_noun(const Operand& operand) { return operand.form == Form::matrix ? "column" : "row"; }
std::string_view cross_noun(const Operand& operand) {
  return operand.form == Form::matrix ? "row" : "column";
}

bool is_row_length(const Operand& operand) {
  return operand.form == Form::matrix && operand.shape.column_step == operand.shape.columns;
}

/// A sentence that says how the call describes an operand.
std::string described(const Operand& operand) {
  const Matrix& shape = operand.shape;
  if (operand.form == Form::number) return fmt::format("{} is one {}.", operand.name, type_of(operand).name);
  if (operand.form == Form::vector) {
    const std::string step =
        shape.row_step == 1 ? "" : fmt::format(", and {} is {}", operand.step_name, shape.row_step);
    return fmt::format("As the call describes it, {} has {}{}.", operand.name, counted(shape.rows, "element"),
                       step);
  }
  return fmt::format("As the call describes it, {} has {} and {}{}, and {} is {}.", operand.name,
                     counted(shape.rows, "row"), counted(shape.columns, "column"),
                     operand.is_transposed ? " before it is transposed" : "", operand.step_name,
                     operand.leading_dimension());
}

std::string overrun_hint(const Operand& operand, const Buffer& buffer, const PlacedMatrix& placed) {
  const Matrix& matrix = placed.matrix;
  const ElementType& type = type_of(operand);
  const auto elements = static_cast<std::uint64_t>(matrix.rows) * matrix.columns;
  if (placed.place_in_batch > 0 && !operand.is_table) {
    return fmt::format(
        "Each matrix of the batch starts {} elements after the one before. Check that stride, and "
        "the number of matrices.",
        operand.batch_step);
  }
  if (buffer.type.encoding != Encoding::opaque && buffer.type.size > 1 && buffer.type.size < type.size) {
    return fmt::format("The call takes the elements' type to be {}, but that of {} is {}.", type.name,
                       buffer.name, buffer.type.name);
  }
  if (elements * type.size > buffer.bytes) {
    if (!operand.is_matrix() && buffer.bytes == elements) {
      return "An allocation's size is in bytes, but this call's count is of elements. One of the two "
             "has the wrong unit.";
    }
    std::string slip = analysis::explain_short_size(buffer.bytes, elements, type);
    if (!slip.empty()) return slip;
    return fmt::format(
        "{} needs room for at least {}. Check the sizes that the call is given, their order, and "
        "the size of {}.",
        operand.name, counted(elements, "element"), buffer.name);
  }
  if (!operand.is_matrix()) {
    return matrix.row_step == 1 ? ""
                                : fmt::format(
                                      "{} is the distance from one element to the next, which is 1 "
                                      "if they have no gaps between them.",
                                      operand.step_name);
  }
  if (operand.leading_dimension() == operand.run_length()) return "";
  std::string rule = fmt::format(
      "{} is the distance from the start of one {} to the start of the next. With no padding, that is the "
      "number "
      "of {}s, {}.",
      operand.step_name, run_noun(operand), cross_noun(operand), operand.run_length());
  if (!is_row_length(operand)) return rule;
  return fmt::format("{} Here it is the number of columns. {}", rule, row_major_advice);
}

/// Whether both are types of floating-point number, and differ in more than their names.
bool are_different_floats(const ElementType& a, const ElementType& b) {
  const auto is_float = [](const ElementType& type) {
    return type.encoding == Encoding::floating || type.encoding == Encoding::bfloat;
  };
  return is_float(a) && is_float(b) && (a.size != b.size || a.encoding != b.encoding);
}

/// The copy from the host that put the present value at a place, if no later work can have changed it.
const Call* upload_behind(const Recording& recording, Place place) {
  // This bounds the cost of a library's call in a long run.
  constexpr std::size_t most_calls = 1024;
  for (const Call& call : recording.calls | std::views::reverse | std::views::take(most_calls)) {
    const auto writes_it = [&](const BufferUse& use) {
      return use.buffer == place.buffer && use.writes + use.atomics > 0;
    };
    const LibraryCall* work = recording.library_call(static_cast<CallId>(&call - recording.calls.data()));
    if ((call.launch && std::ranges::any_of(recording.launches[*call.launch].uses, writes_it)) ||
        (work != nullptr && work->writes(place.buffer)))
      return nullptr;
    if (!call.succeeded() || !call.target || call.target->buffer != place.buffer) continue;
    const bool is_upload = call.kind == CallKind::copy && call.source &&
                           recording.buffers[call.source->buffer].space != Space::global;
    return is_upload && place.offset - call.target->offset < call.bytes ? &call : nullptr;
  }
  return nullptr;
}

}  // namespace

Finding short_leading_dimension(const Operand& operand) {
  Finding finding{.kind = FindingKind::api_error};
  finding.what = fmt::format(
      "{} That is the distance from the start of one {} to the start of the next, so it cannot be less than "
      "{}, "
      "the number of {}s.",
      described(operand), run_noun(operand), std::max<std::int64_t>(operand.run_length(), 1),
      cross_noun(operand));
  if (is_row_length(operand))
    finding.hint = fmt::format("{} is the number of columns here. {}", operand.step_name, row_major_advice);
  return finding;
}

Finding operand_overruns(const Recording& recording, const OperandUse& use, const PlacedMatrix& placed) {
  const Buffer& buffer = recording.buffers[placed.buffer];
  const Matrix& matrix = placed.matrix;
  const auto [first, last] =
      std::minmax({matrix.offset_of(0, 0), matrix.offset_of(matrix.rows - 1, matrix.columns - 1)});
  const std::int64_t offset = first < 0 ? first : last + type_of(use.operand).size - 1;
  std::string element = first < 0 ? "Its first element" : "Its last element";
  if (placed.place_in_batch > 0)
    element = fmt::format("In matrix {} of the batch, the {}", placed.place_in_batch, element.substr(4));
  if (use.operand.is_matrix() && first >= 0)
    element += fmt::format(", in row {} and column {},", matrix.rows - 1, matrix.columns - 1);
  return {
      .kind = FindingKind::out_of_bounds,
      .title = fmt::format("{} {} {} of {}", use.function, use.verb(),
                           first < 0 ? "before the start" : "past the end", buffer.name),
      .what = fmt::format("{} {} is then {}, but {} has only {}.", described(use.operand), element,
                          analysis::element_at(buffer, offset), buffer.name,
                          analysis::counted_elements(buffer, buffer.elements())),
      .why =
          "The library is given only a pointer, so it cannot tell. On a GPU the call reports success, and "
          "uses whatever lies there.",
      .hint = overrun_hint(use.operand, buffer, placed),
      .related_lines = {buffer.line},
      .buffer = placed.buffer,
      .index = buffer.index_of(offset)};
}

Finding operand_is_vast(const Recording& recording, const OperandUse& use, BufferId buffer) {
  return {.kind = FindingKind::out_of_bounds,
          .title = fmt::format("{} {} far past the end of {}", use.function, use.verb(),
                               recording.buffers[buffer].name),
          .what = described(use.operand) + " It would not fit in any GPU.",
          .why = "A GPU stops the work, and every later call fails with cudaErrorIllegalAddress.",
          .hint = "Check that each size and stride has been given a value.",
          .buffer = buffer};
}

Finding operand_not_on_device(Runtime& runtime, const OperandUse& use, std::uint64_t address) {
  const std::optional<HostObject> object = identify_host_object(runtime, address);
  const bool is_on_host = address != 0 && runtime.host.read<char>(address);
  Finding finding{.kind = FindingKind::host_pointer_on_device,
                  .why =
                      "The call only queues the work, so it reports success. A GPU then stops the work, and "
                      "later calls fail with cudaErrorIllegalAddress."};
  const std::string_view pointer = is_on_host     ? "a host pointer"
                                   : address == 0 ? "a null pointer"
                                                  : "a bad pointer";
  finding.title = fmt::format("{} is given {} for {}", use.function, pointer, use.operand.name);
  finding.what =
      fmt::format("The library {} {} on the device, but it was given {}.", use.verb(), use.operand.name,
                  object ? object->name + ", which is in host memory" : std::string(pointer));
  if (use.operand.form == Form::number) {
    finding.hint = "In CUBLAS_POINTER_MODE_DEVICE, factors and results must be in device memory too.";
  } else if (object && object->kind == HostObject::Kind::device_variable) {
    finding.hint = "Get a __device__ variable's address from cudaGetSymbolAddress.";
  } else if (is_on_host) {
    finding.hint = "Give it memory from cudaMalloc, and copy the values between that and the host.";
  }
  return finding;
}

Finding operand_is_misaligned(const Recording& recording, const OperandUse& use, const Allocation& allocation,
                              std::uint64_t address) {
  const Buffer& buffer = recording.buffers[allocation.buffer];
  const ElementType& type = type_of(use.operand);
  return {.kind = FindingKind::misaligned_access,
          .title = fmt::format("{} is given a misaligned pointer for {}", use.function, use.operand.name),
          .what = fmt::format("It points at byte {} of {}, but a {} must start at a multiple of {} bytes.",
                              static_cast<std::int64_t>(address - allocation.address), buffer.name, type.name,
                              type.size),
          .why = "A GPU stops the work, and every later call fails with cudaErrorMisalignedAddress.",
          .buffer = allocation.buffer};
}

Finding operand_is_unset(const Recording& recording, const OperandUse& use, const UnsetOperand& unset,
                         const ByteSet& set) {
  const Buffer& buffer = recording.buffers[unset.first.buffer];
  const auto offset = static_cast<std::int64_t>(unset.first.offset);
  const auto now = static_cast<CallId>(recording.calls.size() - 1);
  Finding finding{.kind = FindingKind::uninitialized_read,
                  .title = fmt::format("{} reads {} before it has a value", use.function, buffer.name),
                  .what = fmt::format("{} Nothing has written {} of it, the first of which is {}.",
                                      described(use.operand), counted(unset.count, "element"),
                                      analysis::element_at(buffer, offset)),
                  .why = analysis::why_unset_matters(buffer.space),
                  .related_lines = {buffer.line},
                  .buffer = unset.first.buffer,
                  .index = buffer.index_of(offset)};
  if (use.writes && use.operand.is_matrix()) {
    finding.hint = fmt::format(
        "The call builds on the old {0}. If it has a beta, then 0 makes it ignore the old "
        "{0}.",
        use.operand.name);
  }
  const std::vector<ByteRange> ranges = set.ranges();
  if (ranges.size() == 1 && ranges[0].begin == 0) {
    if (const auto transfer =
            analysis::find_short_transfer(recording, unset.first.buffer, ranges[0].end, now)) {
      analysis::blame(recording, *transfer, finding);
      return finding;
    }
  }
  analysis::blame_unset_upload(recording, unset.first, now, finding);
  return finding;
}

Finding operands_overlap(const Recording& recording, const OperandUse& output, const Operand& input,
                         Place common) {
  const Buffer& buffer = recording.buffers[common.buffer];
  const auto offset = static_cast<std::int64_t>(common.offset);
  return {.kind = FindingKind::race,
          .title = fmt::format("{} writes {} over its own input {}", output.function, output.operand.name,
                               input.name),
          .what = fmt::format("{} is part of both {} and {}.", analysis::element_at(buffer, offset),
                              input.name, output.operand.name),
          .why =
              "Some of the library's threads may store their results before others have read the old values. "
              "A small matrix often comes out right all the same.",
          .hint = fmt::format("Give {} a buffer of its own.", output.operand.name),
          .buffer = common.buffer,
          .index = buffer.index_of(offset)};
}

Finding batch_overlaps_itself(const Recording& recording, const OperandUse& use, Place common,
                              std::int64_t place_in_batch) {
  const Operand& operand = use.operand;
  const Buffer& buffer = recording.buffers[common.buffer];
  const auto offset = static_cast<std::int64_t>(common.offset);
  const std::int64_t runs = operand.form == Form::matrix ? operand.shape.columns : operand.shape.rows;
  return {.kind = FindingKind::race,
          .title = fmt::format("The matrices of {} overlap in {}'s batch", operand.name, use.function),
          .what = fmt::format("{} {} is part of matrix {} of the batch, and of an earlier one too.",
                              described(operand), analysis::element_at(buffer, offset), place_in_batch),
          .why =
              "The library computes the batch's products in any order, or at once, so there is no telling "
              "which result survives.",
          .hint = operand.is_table
                      ? fmt::format("Each pointer for {} must lead to room of its own.", operand.name)
                      : fmt::format(
                            "The stride of {} is {}. For each result to follow the one before, it must be "
                            "{} times the number of {}s, which is {}.",
                            operand.name, operand.batch_step, operand.step_name, run_noun(operand),
                            operand.leading_dimension() * runs),
          .buffer = common.buffer,
          .index = buffer.index_of(offset)};
}

std::optional<Finding> operand_has_wrong_type(const Recording& recording, const OperandUse& use,
                                              Place start) {
  const Buffer& buffer = recording.buffers[start.buffer];
  const ElementType& wanted = type_of(use.operand);
  // The host can write other kinds of memory unseen.
  if (buffer.space != Space::global || !are_different_floats(buffer.type, wanted)) return std::nullopt;
  const Call* upload = upload_behind(recording, start);
  if (upload == nullptr) return std::nullopt;
  const Buffer& source = recording.buffers[upload->source->buffer];
  if (!are_different_floats(source.type, wanted)) return std::nullopt;
  return Finding{
      .kind = FindingKind::api_error,
      .title = fmt::format("{} is told the wrong type for {}", use.function, use.operand.name),
      .what = fmt::format("The call reads {} as {}, but its values were copied from {}, whose type is {}.",
                          buffer.name, wanted.name, source.name, source.type.name),
      .why =
          "The library takes the bytes as they are, and converts nothing. The call reports success, and "
          "computes with other numbers.",
      .hint = fmt::format("Convert the values to {} first, or tell the call that they are {}.", wanted.name,
                          source.type.name),
      .related_lines = {upload->line},
      .buffer = start.buffer};
}

Finding factor_is_on_device(Runtime& runtime, const Operand& factor) {
  Finding finding{
      .kind = FindingKind::device_pointer_on_host,
      .title = fmt::format("{} is given a device pointer for {}", runtime.caller.call.function, factor.name),
      .what = fmt::format("cuBLAS uses {} on the host, unless it has been told otherwise.", factor.name),
      .why = "Host code cannot reach device memory, so the program crashes inside the library.",
      .hint =
          "Pass the address of a host variable, or call cublasSetPointerMode with "
          "CUBLAS_POINTER_MODE_DEVICE."};
  if (const Allocation* allocation = runtime.memory.nearest(factor.address))
    finding.buffer = allocation->buffer;
  return finding;
}

std::optional<Finding> factor_has_wrong_type(Runtime& runtime, const Factor& read) {
  const Operand& factor = read.operand;
  const ElementType& wanted = type_of(factor);
  if (is_device_address(factor.address) || wanted.encoding == Encoding::opaque) return std::nullopt;
  const HostArray variable = runtime.names.host_array(factor.address, 1, runtime.caller.stack);
  const ElementType& given = variable.buffer.type;
  const bool is_number = given.encoding == Encoding::floating || given.encoding == Encoding::bfloat ||
                         (given.encoding == Encoding::signed_int && given.size > 1);
  if (!variable.named || !is_number || (given.size == wanted.size && given.encoding == wanted.encoding))
    return std::nullopt;
  // Zero looks the same in every type that is at least as wide.
  if (given.size >= wanted.size && read.value == 0.0 &&
      runtime.host.read<std::uint8_t>(factor.address + given.size - 1) == 0)
    return std::nullopt;
  return Finding{
      .kind = FindingKind::api_error,
      .title = fmt::format("{} is given {} of the wrong type", runtime.caller.call.function, factor.name),
      .what = fmt::format("{} points at {}, whose type is {}. The type that this call reads there is {}.",
                          factor.name, variable.buffer.name, given.name, wanted.name),
      .why =
          "The parameter is a void*, so neither the compiler nor cuBLAS can tell. The call reports success, "
          "and "
          "multiplies by some other number.",
      .hint = fmt::format("The factors have the type that the call computes in, which may not be that of the "
                          "matrices. Declare {} as {}.",
                          variable.buffer.name, wanted.name)};
}

}  // namespace stridelab::runtime
