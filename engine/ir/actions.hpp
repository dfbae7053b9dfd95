#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>

#include "isa/matrix.hpp"
#include "isa/memory_order.hpp"
#include "isa/operation.hpp"
#include "isa/sampling.hpp"
#include "recording/ids.hpp"
#include "recording/trace.hpp"
#include "support/overloaded.hpp"

// The actions: all the things that a decoded instruction can do. The decoder produces them, and both devices
// consume them. Each comment gives the operands as `sources -> results`, with optional ones in brackets.
namespace stridelab::ir {

enum class Width : std::uint8_t { predicate, b32, b64 };

struct Primitive;

}  // namespace stridelab::ir

namespace stridelab::action {

/// Arithmetic from the isa library.
struct Compute {
  const ir::Primitive* primitive = nullptr;
};
struct Move {};

/// A load, store or atomic: base, index, values... -> values...
///
/// The address is `base + (index ^ flip) * scale + offset`, where the index is an unsigned 32-bit number.
struct MemoryAccess {
  Op op = Op::read;
  Ordering ordering = Ordering::weak;
  Scope scope = Scope::device;
  AtomicKind atomic = AtomicKind::other;
  ValueUse use = ValueUse::other;
  /// The `extern __shared__` name that the address comes from, counted from 1, or 0 if none is known.
  std::uint8_t extern_name = 0;
  std::uint8_t element_bytes = 0;
  std::uint8_t elements = 1;
  bool is_signed = false;
  bool is_result_used = true;
  /// The local object of the struct that this goes to, if the address is one in the frame and names none.
  std::uint16_t local_struct = 0;
  std::uint32_t flip = 0;
  std::uint32_t scale = 0;  ///< A power of two, unless the index is zero.
  std::uint64_t offset = 0;
  isa::AtomicFunction update = nullptr;
  isa::AtomicFunction update_shared = nullptr;
  std::string_view opcode;  ///< The instruction as the PTX spells it.
  /// The load and the store of an asynchronous copy are made at once, but may not be relied on until a wait.
  /// A bulk copy is a loop of them, which stands for the work of the card's copy unit.
  enum class Copy : std::uint8_t { none, asynchronous, bulk } copy = Copy::none;
  std::optional<FragmentPart> fragment;  ///< If it is one of the accesses of a matrix instruction.

  std::uint32_t width() const { return element_bytes * elements; }
};

/// A block-level barrier: barrier, threads, [vote] -> [outcome]. Zero threads means the whole block.
struct Barrier {
  enum class Kind : std::uint8_t { wait, arrive, count, all, any };
  Kind kind = Kind::wait;
  bool aligned = false;  ///< Every thread must come through this very instruction.
};

/// A shuffle, vote, match, reduction or __syncwarp: mask, [value], [lane, bounds] -> [value], [predicate]
///
/// In the simulator's code a shuffle has a fifth source and a third result, which say whether the value that
/// goes in, and the value that comes out, are undefined.
struct Exchange {
  enum class Kind : std::uint8_t {
    sync,
    index,
    up,
    down,
    butterfly,
    all,
    any,
    uniform,
    ballot,
    same,
    all_same,
    // The reductions.
    sum,
    least,
    least_unsigned,
    greatest,
    greatest_unsigned,
    bit_and,
    bit_or,
    bit_xor,
    transpose,  ///< Of a tile of 8 × 8 elements of 16 bits, which is laid out as in a Fragment.
  };
  Kind kind = Kind::sync;
  /// The name of the matrix instruction that this is a part of, if any. All 32 lanes must then take part.
  std::string_view matrix_instruction;
};

/// A tensor core's product: the registers of A, B and C -> those of D
struct MultiplyMatrices {
  isa::MatrixProduct product;
  std::string_view opcode;
};

/// A step in waiting for asynchronous copies: [the address of a barrier object], [its state]
///
/// Only CopyStep::pass has a state. Its address is 0 in the lanes that found the phase incomplete.
struct CopySync {
  CopyStep step = CopyStep::commit;
  std::uint32_t groups_left = 0;  ///< How many of the newest groups a wait leaves in flight.
};

struct Fence {
  Scope scope = Scope::device;
};
/// Finds the lanes that are running together: -> mask
struct ActiveMask {};
/// Reads the clock: -> time
struct ReadClock {
  bool in_nanoseconds = false;  ///< Otherwise in cycles.
};
struct Sleep {};

/// A texture fetch: texture, coordinates... -> four channels
struct Sample {
  isa::Lookup lookup;
};
/// Asks for a size along one axis: texture or surface -> extent
struct Extent {
  std::uint8_t axis = 0;
};
/// Finds a texel of a surface: surface, x in bytes, y, z or layer -> address, whether to use it
struct SurfaceAddress {
  enum class Boundary : std::uint8_t { trap, clamp, zero };
  Boundary boundary = Boundary::trap;
  std::uint8_t width = 0;
};

/// printf: format, arguments -> count
struct Print {
  /// A letter for each argument that the call passes, if that is known: `i` for 4 bytes, `d` for a double,
  /// `l` for any other 8 bytes, and `?` for anything else.
  std::optional<std::string_view> arguments;
};
/// malloc: size -> pointer
struct Allocate {};
/// free: pointer
struct Free {};
/// Calls a function of CUDA's device runtime, such as a launch: arguments -> what it returns, what it outputs
///
/// As for printf, the arguments lie in the thread's stack. Each takes 8 bytes.
struct RuntimeCall {
  std::string_view function;  ///< Without a prefix: "StreamDestroy".
  std::uint8_t arguments = 0;
  bool makes_handle = false;  ///< Its output is a new stream or event.
};

/// Reports that one of the student's variables has a new value: value
struct Assign {
  VariableId variable = 0;
  std::uint8_t bytes = 0;
};
/// Reports the use of an undefined value: whether it is undefined. Only the simulator's code has these.
struct CheckSet {
  /// The unset variable that the value comes from. Empty if it comes from a lane that was not in a shuffle.
  std::string_view variable;
};
/// Starts the life of a local variable, which is then unset: [its address] -> [its register]
///
/// Only those of arrays reach a device. `check_undefined_values` takes out the rest.
struct CreateLocal {
  std::string_view variable;  ///< The name of one that is kept in a register.
};
/// Checks for stack overflow: the address of a frame that is about to be used
struct CheckStack {};

/// A call that was not inlined: frame, arguments..., [function pointer] -> results...
struct Call {
  std::optional<std::uint32_t> function;
};
/// Takes an input of the function. Input 0 is its frame, and the arguments follow: -> value
struct Receive {
  std::uint32_t input = 0;
};

// Each basic block ends with one of the actions below, and they occur nowhere else.

struct Jump {};
/// Lanes for which the predicate holds take the first successor, and the rest the second: predicate
struct Branch {};
/// Jumps through a table: the index of a successor
struct Switch {};
struct EnterLoop {
  std::uint32_t loop = 0;
};
/// Goes round a loop again: the registers whose values show whether the loop is making progress
struct Repeat {
  std::uint32_t loop = 0;
};
/// Returns from a call: results...
struct Return {};
struct Exit {};
/// A failed assertion: message, file, line, function. A trap has no operands.
struct Fail {};
struct Unsupported {
  std::string_view what;  ///< Lasts as long as the module.
};

/// The actions that end a basic block.
template <class What>
concept Terminator = OneOf<What, Jump, Branch, Switch, EnterLoop, Repeat, Return, Exit, Fail, Unsupported>;

/// Every visitor over this names each action that it takes, and none has a catch-all overload. An action that
/// is added here therefore fails to compile until the interpreter and the GPU's rewriter and player handle
/// it.
using Any = std::variant<Compute, Move, MemoryAccess, Barrier, Exchange, MultiplyMatrices, CopySync, Fence,
                         ActiveMask, ReadClock, Sleep, Sample, Extent, SurfaceAddress, Print, Allocate, Free,
                         RuntimeCall, Assign, CheckSet, CreateLocal, CheckStack, Call, Receive, Jump, Branch,
                         Switch, EnterLoop, Repeat, Return, Exit, Fail, Unsupported>;

}  // namespace stridelab::action
