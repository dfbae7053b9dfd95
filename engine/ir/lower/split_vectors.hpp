#pragma once

#include <cstddef>
#include <map>

#include "ir/module.hpp"

// With -G, nvcc moves a float4 in one instruction only if it copies it straight from memory to memory. If the
// value passes through registers, as it does when it comes from make_float4 or when the index of its target
// has a call in it, nvcc moves each member by itself. The student wrote one access, and the optimised program
// makes one, so the lab joins the pieces again.
namespace stridelab::ir {

struct SplitVector {
  std::size_t pieces = 0;
  std::uint64_t bytes = 0;
  ptx::Operand address;
  ptx::Instruction joined;  ///< It may take the pieces' place wherever the address is a multiple of `bytes`.
};

/// Finds the split vectors of a function that was built with -G, by the statement of their first piece.
std::map<std::size_t, SplitVector> find_split_vectors(const ptx::Function& function, Module& module);

}  // namespace stridelab::ir
