#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "ir/actions.hpp"
#include "ir/kernel_info.hpp"
#include "ptx/debug_info.hpp"
#include "recording/buffer.hpp"

// A kernel as the interpreter runs it, with all the functions that it can call.
namespace stridelab::ir {

inline constexpr std::uint32_t none = ~std::uint32_t{0};

constexpr std::uint32_t register_bytes(Width width) {
  if (width == Width::predicate) return sizeof(LaneMask);
  return warp_size * (width == Width::b32 ? 4 : 8);
}

/// A register's place in a warp's register file.
struct Slot {
  std::uint32_t offset = 0;
  Width width = Width::b32;
};

/// A register that no instruction writes. It is filled before the warp starts.
struct Constant {
  enum class Kind : std::uint8_t { literal, parameter, signed_parameter, special };

  Kind kind = Kind::literal;
  Width width = Width::b32;
  std::uint8_t bytes = 0;        ///< The size of a parameter.
  std::uint64_t value = 0;       ///< The literal, the parameter's offset, or which special register.
  std::uint8_t extern_name = 0;  ///< For the address of dynamic shared memory. See MemoryAccess::extern_name.
  auto operator<=>(const Constant&) const = default;
};

struct PlacedConstant {
  Constant constant;
  Slot slot;
};

/// A step in computing an index, made on ints, whose result may not fit in one.
struct IndexOperation {
  enum class Kind : std::uint8_t { add, multiply, shift };

  Kind kind = Kind::add;
  SourceLine line;
  Slot left;
  Slot right;
};

/// An instruction that does more than arithmetic, with its operands' places in the register file.
struct Action {
  action::Any what;
  std::vector<Slot> results;
  std::vector<Slot> sources;
  SourceLine line;                     ///< If this is unknown, the line of the call is used.
  std::uint32_t passes = none;         ///< The register that counts the passes of the innermost source loop.
  std::vector<std::uint32_t> targets;  ///< The steps that a Switch or a direct Call goes to.
  /// The registers that a Call must save, because it may re-enter its own function.
  std::vector<Slot> saved;
  /// For a memory access, if it is known: the functions with local objects that may be running when it is
  /// made. An access to an object of any other function is a use after return.
  std::optional<std::vector<std::uint32_t>> running;
  /// For a memory access: the steps that led to its index, whose operands are still in their registers.
  std::vector<IndexOperation> index_operations;
  std::vector<SourceLine> lines_begun;  ///< See Instr::lines_begun.
  /// For a memory access: it is in a loop that changes its base and index only by adding constants to them.
  /// The differences between the lanes of those registers are then the same in every iteration.
  bool keeps_form = false;
};

/// A run of steps with no branch in it, and where it goes afterwards. It is a basic block once that has been
/// emitted.
struct StraightLineRun {
  std::uint32_t weight = 0;  ///< How many PTX instructions it stands for.
  std::uint32_t next = 0;
  std::uint32_t taken = 0;  ///< Where the lanes of `condition` go instead.
  std::uint32_t condition = 0;
  std::uint32_t loop = none;  ///< The innermost loop that it lies in, or the loop that it enters.
  std::vector<SourceLine> lines;
  std::vector<SourceLine> lines_begun;  ///< Those of the instruction that ends it.
};

/// One instruction for the interpreter. Arithmetic is called through `run`; any other step points into a
/// table.
struct KernelStep {
  enum class Kind : std::uint8_t { compute, access, assign, other, jump, branch, enter_loop, repeat, leave };

  isa::LaneFunction run = nullptr;  ///< Set only for `compute`, as are the two that follow.
  isa::Mode mode = 0;
  isa::Slots slots{};
  Kind kind = Kind::compute;
  std::uint8_t results = 0;  ///< For `compute`, how many of `slots` are results, and how many sources follow.
  std::uint8_t sources = 0;
  /// The index of its Action or, for the kinds from `jump` on, of the StraightLineRun that it ends. A `leave`
  /// is followed by a step whose action says where the lanes go.
  std::uint32_t index = 0;
};

struct Loop {
  /// What decides when a thread leaves it.
  enum class Exit : std::uint8_t {
    registers,  ///< Only registers. If their values repeat, the thread never leaves.
    memory,     ///< Memory too. If the registers repeat, the thread stays until memory changes.
    anything,
  };

  Exit exit = Exit::anything;
  bool may_wait = false;  ///< Other threads can affect when it ends.
  /// It may wait, and also does what spin loops do: it sleeps, or uses the result of an atomic or volatile
  /// load.
  bool polls = false;
  bool in_library = false;
  bool stores = false;
  bool synchronizes = false;
  std::uint32_t parent = none;
  /// The register that counts its iterations. Only the student's loops have one.
  std::uint32_t passes = none;
  std::vector<Slot> state;
  std::vector<SourceLine> lines;  ///< Its source lines, with that of the `for` or `while` first.
};

struct SharedArray {
  Buffer description;
  /// Its place in the block's memory. The dynamic array follows all the others.
  std::uint64_t offset = 0;
  bool is_dynamic = false;
  /// Its buffers by size, since each launch chooses the size of the dynamic array.
  std::map<std::uint64_t, BufferId> buffers;
};

/// A number or a pointer within a local object, which the debugger shows as a variable.
struct LocalScalar {
  VariableId variable = 0;
  std::uint64_t offset = 0;  ///< From the start of the object.
  std::uint32_t bytes = 0;
};

/// Part of a frame whose bounds are known.
struct LocalObject {
  Buffer description;
  std::uint32_t function = none;  ///< Whose frame it lies in.
  std::uint64_t offset = 0;
  bool observed = false;             ///< All accesses to it are reported, and not only its overruns.
  std::vector<ptx::Member> members;  ///< Of a variable that is no array.
  std::vector<LocalScalar> scalars;
  std::optional<BufferId> buffer;
};

/// The base pointers from which a kernel's stores and atomics to allocations are computed.
struct StoreRoots {
  std::vector<std::uint64_t> addresses;
  std::vector<std::uint64_t> parameters;  ///< The offsets of the parameters that may be such pointers.
};

struct Kernel {
  KernelInfo info;
  std::uint64_t grid_workspace = 0;

  /// A callee comes before its callers, a loop's body before its exits, and both sides of a branch before
  /// their meeting point. Running the lanes that are furthest behind therefore reconverges them.
  std::vector<KernelStep> steps;
  std::uint32_t entry = 0;
  std::vector<Action> actions;
  std::vector<StraightLineRun> straight_runs;
  std::vector<Loop> loops;
  /// The first step of each function, by the function's address.
  std::map<std::uint64_t, std::uint32_t> entries;
  /// Some instructions must search the call stack for their line or loop iteration.
  bool calls_lack_lines = false;

  std::uint32_t register_file_bytes = 0;
  std::vector<PlacedConstant> launch_constants;
  std::vector<PlacedConstant> warp_constants;

  std::vector<SharedArray> shared_arrays;
  /// Where the arrays of fixed size end. They include the memory that CUDA reserves for its own libraries.
  std::uint64_t fixed_shared_bytes = 0;
  std::vector<ExternName> extern_names;
  std::vector<LocalObject> local_objects{1};
  std::optional<StoreRoots> store_roots;  ///< Empty if a store may go anywhere.
};

}  // namespace stridelab::ir
