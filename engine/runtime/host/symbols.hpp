#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "client/protocol.h"
#include "compile/compiler.hpp"
#include "runtime/host/slots.hpp"
#include "support/unique_fd.hpp"

namespace stridelab::runtime {

using Stack = std::span<const Frame>;

/// Whether an address lies among the frames of a stack. It is then valid, and in no block of the heap.
inline bool is_in_frames(std::uint64_t address, Stack stack) {
  // The outermost frame may have no base.
  return stack.size() > 2 && address >= stack.front().base && address < stack[stack.size() - 2].base &&
         std::ranges::is_sorted(stack.first(stack.size() - 1), {}, &Frame::base) &&
         stack[stack.size() - 2].base - stack.front().base < (std::uint64_t{1} << 20);
}

/// The debug information of the program's host code.
class HostSymbols {
 public:
  struct Location {
    SourceLine line;  ///< Unknown outside the student's files, and then there are no slots.
    std::uint64_t function = 0;
    std::string_view symbol;         ///< The function's name for the linker.
    std::string_view function_name;  ///< Without its scope: "~Tally".
    std::uint32_t last_line = 0;     ///< Where the function ends.
    /// The slots of the variables that have been declared by then, in that order.
    std::vector<Slot> slots;
  };

  explicit HostSymbols(const Program& program);

  /// A position-independent executable lies this far from the addresses in its file. Call this first.
  void set_load_address(std::uint64_t address);
  std::uint64_t load_address() const { return load_address_; }

  const Location& at(std::uint64_t pc);
  /// The innermost line in the student's files.
  SourceLine line_of(Stack stack);
  /// The symbol of the library's function that the innermost of the student's frames has called. It is empty
  /// if that function has no debug information.
  std::string_view library_function(Stack stack);
  const std::vector<Slot>& globals() const { return globals_; }

 private:
  struct Function {
    std::uint64_t end;
    std::uint64_t entry;
    Dwarf_Die die;
  };

  void index(Dwarf_Die* scope, bool in_function);
  bool add_function(Dwarf_Die* function);
  void move_to_load_address(std::vector<Slot>& slots) const;
  Location locate(std::uint64_t pc);
  void enter_scope(Dwarf_Die* scope, std::uint64_t pc, Location& location);
  SourceLine source_line(Dwarf_Die* die, const char* path, std::uint64_t line);
  SourceLine inlined_at(Dwarf_Die* scope, std::uint64_t pc);

  const Program& program_;
  IsStudents is_students_;
  UniqueFd file_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
  std::map<std::uint64_t, Function> functions_;  ///< By the first address of each of their parts.
  std::uint64_t load_address_ = 0;
  std::vector<Slot> globals_;
  std::unordered_map<std::uint64_t, Location> locations_;
  std::unordered_map<const char*, std::optional<std::uint32_t>> files_;
};

}  // namespace stridelab::runtime
