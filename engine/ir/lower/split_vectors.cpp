#include "ir/lower/split_vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>

namespace stridelab::ir {
namespace {

/// A plain load or store of one scalar, at a constant distance from a register.
struct VectorPiece {
  std::string_view opcode;
  ptx::Type type;
  bool is_load = false;
  const ptx::Operand* address = nullptr;
  const ptx::Operand* value = nullptr;

  const ptx::Operand& place() const { return address->members.front(); }
};

std::optional<VectorPiece> as_vector_piece(const ptx::Statement& statement) {
  const auto* instruction = std::get_if<ptx::Instruction>(&statement.content);
  if (instruction == nullptr || !instruction->guard.empty() || instruction->operands.size() != 2)
    return std::nullopt;
  const std::string_view opcode = instruction->opcode;
  const bool is_load = opcode.starts_with("ld.");
  if (!is_load && !opcode.starts_with("st.")) return std::nullopt;
  const std::optional<ptx::Type> type = ptx::type_named(opcode.substr(3));
  const ptx::Operand& address = instruction->operands[is_load ? 1 : 0];
  // Accesses to the stack are not counted, so they may as well stay apart.
  if (!type || address.members.size() != 1 || !address.members[0].name.starts_with("%r")) return std::nullopt;
  return VectorPiece{opcode, *type, is_load, &address, &instruction->operands[is_load ? 0 : 1]};
}

/// The pieces at the start of `statements` that go through neighbouring addresses, upwards if `direction` is
/// 1 and downwards if it is -1. They are given from the lowest address up.
std::vector<VectorPiece> run_of_pieces(std::span<const ptx::Statement> statements, int direction) {
  std::vector<VectorPiece> run;
  for (const ptx::Statement& statement : statements) {
    const std::optional<VectorPiece> piece = as_vector_piece(statement);
    const auto follows = [&](const VectorPiece& last) {
      return piece->opcode == last.opcode && piece->place().name == last.place().name &&
             piece->place().bits == last.place().bits + std::int64_t{direction} * last.type.bytes;
    };
    if (!piece || (!run.empty() && !follows(run.back()))) break;
    run.push_back(*piece);
  }
  if (direction < 0) std::ranges::reverse(run);
  return run;
}

std::vector<std::string_view> registers_of(const std::vector<VectorPiece>& run) {
  std::vector<std::string_view> names(run.size());
  std::ranges::transform(run, names.begin(), [](const VectorPiece& piece) { return piece.value->name; });
  return names;
}

SplitVector joined_vector(const std::vector<VectorPiece>& run, Module& module) {
  const VectorPiece& lowest = run.front();
  ptx::Operand values{.kind = ptx::Operand::Kind::vector};
  for (const VectorPiece& piece : run) values.members.push_back(*piece.value);
  ptx::Instruction joined{.opcode = module.keep(fmt::format("{}v{}.{}", lowest.opcode.substr(0, 3),
                                                            run.size(), lowest.opcode.substr(3))),
                          .operands = {*lowest.address, std::move(values)}};
  if (lowest.is_load) std::ranges::reverse(joined.operands);
  return {run.size(), run.size() * lowest.type.bytes, *lowest.address, std::move(joined)};
}

}  // namespace

// nvcc goes through the members of a whole struct from the last to the first, which it does for no other
// code. Only the loads of a struct that it will store again go upwards, just as those of p[0], p[1] and so on
// do.
std::map<std::size_t, SplitVector> find_split_vectors(const ptx::Function& function, Module& module) {
  constexpr std::size_t largest_vector = 16;
  std::map<std::size_t, SplitVector> vectors;
  std::set<std::vector<std::string_view>> stored_whole;
  for (const int direction : {-1, 1}) {
    for (std::size_t first = 0; first < function.body.size();) {
      const std::vector<VectorPiece> run = run_of_pieces(std::span(function.body).subspan(first), direction);
      // A GPU too moves an ordinary struct member by member, since it need not be aligned as a vector is.
      const bool is_vector = (run.size() == 2 || run.size() == 4) &&
                             run.size() * run[0].type.bytes <= largest_vector &&
                             !module.debug().has_struct_of(run[0].type, run.size());
      if (is_vector && (direction < 0 || (run[0].is_load && stored_whole.contains(registers_of(run))))) {
        vectors.emplace(first, joined_vector(run, module));
        if (!run[0].is_load) stored_whole.insert(registers_of(run));
      }
      first += std::max<std::size_t>(run.size(), 1);
    }
  }
  return vectors;
}

}  // namespace stridelab::ir
