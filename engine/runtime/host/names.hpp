#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "device/memory.hpp"
#include "runtime/host/program_memory.hpp"
#include "runtime/host/symbols.hpp"

namespace stridelab::runtime {

/// Ordinary host memory that an address points into.
struct HostArray {
  Buffer buffer;
  bool named = false;
  /// Whether its real size is known. If not, it ends where the range that was asked about does.
  bool sized = false;
};

/// Gives buffers the student's names and types, by matching addresses against their variables. The outermost
/// frame wins, and then the first declared, since a wrapper around cudaMalloc knows only its own `p`.
class Names {
 public:
  Names(HostSymbols& symbols, const ProgramMemory& host, Memory& memory)
      : symbols_(symbols), host_(host), memory_(memory) {}

  /// Names a new allocation, whose address has just been stored at `stored_at`.
  void name(const Allocation& allocation, Stack stack, std::uint64_t stored_at);
  /// Tries again for a better name at a later use. By then, a function that returns the pointer has stored it
  /// in its caller's variable.
  void improve(const Allocation& allocation, Stack stack);

  HostArray host_array(std::uint64_t address, std::uint64_t bytes, Stack stack);
  /// Describes a block from malloc or new, by a variable that points to its start.
  HostArray heap_block(ByteRange block, Stack stack);
  /// Lists a host array among the buffers, unless it is listed already.
  BufferId declare(const HostArray& array);

 private:
  struct Candidate {
    const Slot* slot;
    std::uint64_t address;  ///< The address of the slot itself.
    int depth;              ///< 0 for a global, 1 for the outermost of the student's frames.
  };
  /// How good an allocation's name is, while a better one may yet turn up.
  struct Attempt {
    int depth;
    bool typed = false;
    int tries = 0;
  };

  std::vector<Candidate> candidates(Stack stack);
  std::uint64_t word_at(std::uint64_t address);
  std::uint64_t pointer_in(const Candidate& candidate);
  void match(const Allocation& allocation, Stack stack, std::uint64_t stored_at);

  HostSymbols& symbols_;
  const ProgramMemory& host_;
  Memory& memory_;
  /// The last block that was read since the candidates were listed. A frame's variables lie close together,
  /// and a system call for each would take most of the time of a small copy.
  std::optional<std::uint64_t> block_address_;
  std::array<std::uint64_t, 128> block_{};
  std::map<BufferId, Attempt> attempts_;
  std::map<std::uint64_t, BufferId> host_buffers_;
};

}  // namespace stridelab::runtime
