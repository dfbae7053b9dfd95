#pragma once

#include <optional>

#include "device/simt/launch_state.hpp"

// What the matrix instructions need beyond ordinary accesses and exchanges.
namespace stridelab::simt {

void multiply_matrices(const LaunchState& launch, const isa::MatrixProduct& product, const ir::Action& action,
                       const Lanes& lanes);

/// Checks what a matrix instruction asks of its addresses: that each row is aligned and, for wmma, that all
/// the lanes were given the same matrix. `access` is one of the instruction's, to a buffer at `address`.
std::optional<fault::BadMatrixCall> check_fragment_addresses(const Access& access, std::uint64_t address);

/// Whether `access` begins the store of a fragment that was declared and never filled.
bool stores_unset_fragment(const Access& access);

}  // namespace stridelab::simt
