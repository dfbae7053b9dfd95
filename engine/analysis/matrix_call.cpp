#include "analysis/matrix_call.hpp"

#include <fmt/format.h>

#include "analysis/phrases.hpp"
#include "support/words.hpp"

namespace stridelab::analysis {
namespace {

std::string warp_name(const LaunchScope& scope, ThreadId thread) {
  const Dim3 grid = scope.launch().grid;
  return fmt::format("warp {} of block {}", thread.thread / warp_size,
                     to_string(grid.at(thread.block), grid));
}

void word_partial_warp(const LaunchScope& scope, const fault::BadMatrixCall& bad, Finding& finding) {
  finding.title = fmt::format("Only part of a warp calls {}", bad.instruction);
  finding.what = fmt::format("In {}, only {} came to {} together.", warp_name(scope, *finding.thread),
                             lane_list(bad.lanes), scope.name(finding.line));
  finding.why =
      "The 32 lanes of a warp each hold a part of the matrix, so all of them must make the same call. "
      "Otherwise a GPU may hang, or give values that mean nothing.";
  const std::uint64_t threads = scope.launch().block.count();
  finding.hint = threads % warp_size != 0
                     ? fmt::format("The block has {}. Give it a multiple of 32.", counted(threads, "thread"))
                     : "Any if or return before the call must go the same way in the whole warp. Test the "
                       "position of the "
                       "warp's tile, and not the thread's own index.";
}

void word_differing_arguments(const LaunchScope& scope, const fault::BadMatrixCall& bad, Finding& finding) {
  finding.title = fmt::format("The lanes of a warp give {} different tiles of {}", bad.instruction,
                              scope.buffer(bad.buffer).name);
  finding.what =
      fmt::format("In {}, the pointer or the leading dimension at {} was not the same in all 32 lanes.",
                  warp_name(scope, *finding.thread), scope.name(finding.line));
  finding.why =
      "A whole warp moves one tile, and each lane works out its own share from the tile's first element. "
      "With "
      "different arguments, the shares come from different tiles.";
  finding.hint =
      "Compute the tile's position from the warp's number, such as threadIdx.x / 32, and not from the "
      "thread's.";
}

void word_misaligned_rows(const LaunchScope& scope, const fault::BadMatrixCall& bad, Finding& finding) {
  const Buffer& buffer = scope.buffer(bad.buffer);
  const bool is_stride = bad.problem == fault::BadMatrixCall::Problem::misaligned_stride;
  finding.title = fmt::format("{} is given rows of {} that do not start at multiples of {} bytes",
                              bad.instruction, buffer.name, bad.alignment);
  const std::string warp = capitalized(warp_name(scope, *finding.thread));
  finding.what = is_stride
                     ? fmt::format("{} gave a leading dimension that puts them {} apart.", warp,
                                   counted(std::abs(bad.bytes), "byte"))
                     : fmt::format("{} gave one that starts at {}.", warp, element_at(buffer, bad.bytes));
  finding.why =
      "Tensor cores move each row of a tile in aligned pieces. A GPU may stop the kernel with "
      "cudaErrorMisalignedAddress, or it may happen to work until the code or the card changes.";
  if (!is_stride && bad.bytes % bad.alignment == 0) {
    finding.hint = fmt::format("{} itself is not aligned. Declare it with __align__(32).", buffer.name);
  } else {
    finding.hint = fmt::format(
        "Keep the length of a row, with any padding, and the first column of each tile at multiples of {} "
        "bytes, "
        "which is {} halves or {} floats.",
        bad.alignment, bad.alignment / 2, bad.alignment / 4);
  }
}

Finding describe_unset_operand(const LaunchScope& scope, const Fault& fault,
                               fault::BadMatrixCall::Problem problem) {
  using enum fault::BadMatrixCall::Problem;
  const bool is_accumulator = problem == unset_accumulator || problem == unset_stored;
  const std::string_view operand = is_accumulator                 ? "the accumulator"
                                   : problem == unset_left_factor ? "the fragment of the first factor"
                                                                  : "the fragment of the second factor";
  Finding finding = scope.start_finding(FindingKind::uninitialized_read, fault.line);
  finding.thread = fault.thread;
  const std::string line = scope.name(finding.line);
  finding.title = fmt::format("{} uses {} before it has a value", capitalized(line), operand);
  finding.what = fmt::format("{} came to the {} at {} without having given {} any values.",
                             capitalized(warp_name(scope, fault.thread)),
                             problem == unset_stored ? "store" : "product", line, operand);
  finding.why = "A fragment does not start at zero, though on a GPU it may happen to.";
  finding.hint = is_accumulator
                     ? "Give it a value first, as with wmma::fill_fragment(sum, 0.0f)."
                     : "Load it before the product, with wmma::load_matrix_sync or ldmatrix. Is the other "
                       "factor's fragment loaded twice?";
  return finding;
}

}  // namespace

Finding describe_matrix_call(const LaunchScope& scope, const Fault& fault, const fault::BadMatrixCall& bad) {
  using enum fault::BadMatrixCall::Problem;
  if (bad.has_unset_operand()) return describe_unset_operand(scope, fault, bad.problem);
  const bool is_misaligned = bad.problem == misaligned_start || bad.problem == misaligned_stride;
  Finding finding = scope.start_finding(
      is_misaligned ? FindingKind::misaligned_access : FindingKind::bad_warp_mask, fault.line);
  finding.thread = fault.thread;
  if (bad.problem != partial_warp) finding.buffer = bad.buffer;
  if (bad.problem == partial_warp) word_partial_warp(scope, bad, finding);
  if (bad.problem == differing_arguments) word_differing_arguments(scope, bad, finding);
  if (is_misaligned) word_misaligned_rows(scope, bad, finding);
  return finding;
}

}  // namespace stridelab::analysis
