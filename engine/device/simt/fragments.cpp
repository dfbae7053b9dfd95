#include "device/simt/fragments.hpp"

#include <algorithm>
#include <array>

namespace stridelab::simt {
namespace {

using Problem = fault::BadMatrixCall::Problem;

constexpr std::uint32_t row_alignment = 16;

std::optional<fault::BadMatrixCall> check_tile_rows(const Access& access, std::uint64_t address) {
  constexpr LaneMask row_starts = 0x1111'1111;
  const LaneMask bad = lanes_where(access.lanes & row_starts, [&](std::uint32_t lane) {
    return (address + (*access.offsets)[lane]) % row_alignment != 0;
  });
  if (bad == 0) return std::nullopt;
  return {{Problem::misaligned_start, access.op == Op::read ? "ldmatrix" : "stmatrix", access.lanes,
           access.buffer, (*access.offsets)[first_lane(bad)], row_alignment}};
}

/// The addresses of the first tile show both the pointer and the stride that the lanes were given.
std::optional<fault::BadMatrixCall> check_first_tile(const Access& access, std::uint64_t address) {
  const FragmentPart& part = *access.fragment;
  const Fragment& fragment = part.fragment;
  const PerLane<std::int64_t>& offsets = *access.offsets;
  const std::int64_t to_next_run = offsets[1] - offsets[0];
  const std::int64_t to_next_line = offsets[Fragment::lanes_in_a_line] - offsets[0];
  const LaneMask out_of_step = lanes_where(all_lanes, [&](std::uint32_t lane) {
    return offsets[lane] != offsets[0] + lane / Fragment::lanes_in_a_line * to_next_line +
                                lane % Fragment::lanes_in_a_line * to_next_run;
  });
  const std::uint32_t major_bytes =
      (part.is_column_major ? fragment.rows : fragment.columns) * fragment.element_bits / 8;
  const std::uint32_t alignment = std::min(row_alignment, major_bytes);
  const auto found = [&](Problem problem, std::int64_t bytes) {
    return fault::BadMatrixCall{
        problem,      access.op == Op::read ? "load_matrix_sync" : "store_matrix_sync",
        access.lanes, access.buffer,
        bytes,        alignment};
  };
  if (out_of_step != 0 || (part.is_scattered() ? to_next_line : to_next_run) != access.width)
    return found(Problem::differing_arguments, 0);
  const std::int64_t stride = part.is_scattered() ? to_next_run / fragment.run() : to_next_line;
  if (stride % alignment != 0) return found(Problem::misaligned_stride, stride);
  if ((address + offsets[0]) % alignment != 0) return found(Problem::misaligned_start, offsets[0]);
  return std::nullopt;
}

bool is_poison(std::span<const std::byte> bytes) {
  return std::ranges::all_of(bytes, [](std::byte byte) { return byte == poison; });
}

/// Whether every byte of these registers is poison, as in a fragment that was declared and never filled.
bool is_all_poison(std::span<const std::byte* const> registers, const isa::MatrixOperand& operand) {
  return std::ranges::all_of(registers, [&](const std::byte* cells) {
    return is_poison({cells, std::size_t{operand.register_bits()} / 8 * warp_size});
  });
}

/// `registers` has those of A, B and C in turn.
std::optional<Problem> find_unset_operand(std::span<const std::byte* const> registers,
                                          const isa::MatrixProduct& product) {
  for (const auto& [operand, problem] :
       {std::pair(&product.a, Problem::unset_left_factor), std::pair(&product.b, Problem::unset_right_factor),
        std::pair(&product.c, Problem::unset_accumulator)}) {
    if (is_all_poison(registers.first(operand->registers), *operand)) return problem;
    registers = registers.subspan(operand->registers);
  }
  return std::nullopt;
}

}  // namespace

void multiply_matrices(const LaunchState& launch, const isa::MatrixProduct& product, const ir::Action& action,
                       const Lanes& lanes) {
  constexpr std::size_t most_registers = 16;
  std::array<const std::byte*, 3 * most_registers> sources;
  std::array<std::byte*, most_registers> results;
  const auto place = [&](ir::Slot slot) { return lanes.registers().data() + slot.offset; };
  std::ranges::transform(action.sources, sources.begin(), place);
  std::ranges::transform(action.results, results.begin(), place);
  if (const std::optional<Problem> unset = find_unset_operand(sources, product))
    launch.fault(action, lanes.warp, lanes.mask,
                 fault::BadMatrixCall{.problem = *unset, .lanes = lanes.mask});
  isa::multiply(product, std::span(sources).first(action.sources.size()),
                std::span(results).first(action.results.size()), lanes.mask);
}

std::optional<fault::BadMatrixCall> check_fragment_addresses(const Access& access, std::uint64_t address) {
  if (access.fragment->fragment.role == Fragment::Role::tiles) return check_tile_rows(access, address);
  if (access.fragment->first_element != 0 || access.lanes != all_lanes) return std::nullopt;
  return check_first_tile(access, address);
}

bool stores_unset_fragment(const Access& access) {
  return access.op == Op::write && access.fragment->fragment.role == Fragment::Role::accumulator &&
         access.fragment->first_element == 0 && access.lanes == all_lanes && access.values != nullptr &&
         is_poison({access.values, std::size_t{access.width} * warp_size});
}

}  // namespace stridelab::simt
