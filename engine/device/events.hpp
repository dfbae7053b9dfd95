#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ir/kernel_info.hpp"
#include "isa/memory_order.hpp"
#include "recording/buffer.hpp"
#include "recording/trace.hpp"

// The events that a device reports while it runs a kernel. An event covers a whole warp, except for faults,
// which name one thread. The line in an event is the innermost one in the student's files, and is unknown
// inside a library's kernel.
namespace stridelab {

/// Arithmetic on two ints whose result does not fit in one.
struct IndexOverflow {
  SourceLine line;
  char operation = '*';  ///< Or '+'.
  std::int64_t left = 0;
  std::int64_t right = 0;

  std::int64_t result() const { return operation == '*' ? left * right : left + right; }
};

/// One instruction's access to one buffer. If its lanes reach several buffers, there is an event for each.
struct Access {
  WarpId warp;
  std::uint32_t slot = 0;  ///< See Observer::block_started.
  SourceLine line;
  BufferId buffer = 0;
  Space space = Space::global;
  Op op = Op::read;
  Ordering ordering = Ordering::weak;
  Scope scope = Scope::device;
  AtomicKind atomic = AtomicKind::other;
  ValueUse use = ValueUse::other;
  std::uint8_t width = 0;          ///< Bytes for each lane.
  bool continues_request = false;  ///< The previous event came from the same instruction.

  LaneMask lanes = 0;
  /// Those of `lanes` that were out of bounds. The device made them harmless: their loads gave poison, and
  /// their stores were dropped.
  LaneMask outside = 0;
  LaneMask misaligned = 0;  ///< Those of `lanes` whose address is no multiple of `width`.
  LaneMask unchanged = 0;   ///< Those of `lanes` whose store or atomic left the bytes as they were.
  /// The buffer has been freed, or is local to a function that has returned. All of `lanes` are `outside`.
  bool freed = false;

  /// Accesses of a launch that have the same form, other than 0, come from the same instruction, buffer and
  /// lanes. They are in bounds and aligned, and each lane's offset lies at the same distance from `start`.
  /// Only the first of them has `offsets` and `base`. See Observer::wants_all_offsets.
  std::uint32_t form = 0;
  std::int64_t start = 0;  ///< The first lane's offset, if the access has a form.

  /// In bytes from the start of the buffer, for `lanes`.
  const PerLane<std::int64_t>* offsets = nullptr;
  /// If this is set, lane k's offset equals `base + k * stride`, which lets an observer handle the whole warp
  /// at once. If it is false, the lanes may or may not be evenly spaced.
  bool evenly_spaced = false;
  std::int64_t base = 0;
  std::int64_t stride = 0;

  /// `width` bytes for each of the 32 lanes: what the lane read, wrote, or left behind with an atomic.
  const std::byte* values = nullptr;
  /// For an atomic, the old value that each lane found. It is laid out like `values`.
  const std::byte* previous = nullptr;
  /// Each thread's iteration of the innermost source loop. Null outside loops, or if no detail is wanted.
  const PerLane<std::uint32_t>* passes = nullptr;
  /// The name that the address comes from, if that is known and the kernel has several for its dynamic shared
  /// memory.
  const ExternName* extern_name = nullptr;
  /// An overflow in computing the index of a lane that is before the start of the buffer, if there was one.
  const IndexOverflow* overflow = nullptr;
  const FragmentPart* fragment = nullptr;  ///< If it is one of the accesses of a matrix instruction.
  bool is_asynchronous = false;            ///< It is the load or the store of an asynchronous copy.
  /// It is a speculative store that has not been made yet, so `unchanged` comes with ObserverFork::commit.
  bool is_deferred = false;
};

/// Some lanes took a step in waiting for asynchronous copies.
struct CopyProgress {
  WarpId warp;
  std::uint32_t slot = 0;
  SourceLine line;
  LaneMask lanes = 0;
  CopyStep step = CopyStep::commit;
  std::uint32_t groups_left = 0;  ///< For a wait.
  std::uint64_t barrier = 0;      ///< The address of the barrier object, for the steps that have one.
};

/// One thread's texture fetch met memory that has been freed, or a texel that holds poison and so may never
/// have been set. Other fetches raise no event.
struct SuspectFetch {
  ThreadId thread;
  SourceLine line;
  BufferId buffer = 0;
  bool freed = false;
  std::uint8_t width = 0;    ///< Of the texel.
  std::uint64_t offset = 0;  ///< Of the texel in the buffer, unless that has been freed.
};

/// One of the student's scalar variables got a value.
struct Assignment {
  WarpId warp;
  std::uint32_t slot = 0;
  SourceLine line;
  VariableId variable = 0;
  LaneMask lanes = 0;
  const PerLane<std::int64_t>* values = nullptr;  ///< The variable's bytes, as a little-endian number.
};

/// Threads of one block that wait at one place.
struct Waiters {
  SourceLine line;
  std::uint32_t threads = 0;
  ThreadId first;
};

namespace fault {

/// An access to an address that is near no buffer, such as a host pointer or null. It was made harmless.
struct StrayAccess {
  std::uint64_t address = 0;
  Op op = Op::read;
  std::uint32_t threads = 1;
  /// The launch's parameters, and the pointers among them, from which the address may have come.
  std::span<const std::byte> parameters;
  std::span<const PointerParameter> pointers;
  bool is_call = false;  ///< The address was called as a function.
};
/// The block's threads wait at different barriers, or some have exited. They were then let through.
struct BarrierMismatch {
  std::vector<Waiters> waiting;
  std::uint32_t exited = 0;
  ThreadId first_exited;
};
/// A shuffle, vote, match or __syncwarp whose mask does not fit the lanes that made it.
struct BadWarpMask {
  std::string operation;  ///< As CUDA spells it: "__shfl_xor_sync".
  LaneMask mask = 0;
  LaneMask callers = 0;
  /// The lanes that the mask names and that are still running, but that will never make the call.
  LaneMask absent = 0;
};
/// A matrix instruction that was not made as tensor cores require.
struct BadMatrixCall {
  enum class Problem : std::uint8_t {
    partial_warp,
    differing_arguments,
    misaligned_start,
    misaligned_stride,
    // An operand of a product, or a fragment that is stored, was never given values.
    unset_left_factor,
    unset_right_factor,
    unset_accumulator,
    unset_stored,
  };

  Problem problem = Problem::partial_warp;
  std::string_view instruction;  ///< As a programmer would write it: "load_matrix_sync".
  LaneMask lanes = 0;            ///< Those that made the call together.
  BufferId buffer = 0;
  std::int64_t bytes = 0;  ///< The offset in the buffer, or the distance between rows, that is misaligned.
  std::uint32_t alignment = 0;

  bool has_unset_operand() const { return problem >= Problem::unset_left_factor; }
};
struct Assertion {
  std::string expression;  ///< Empty for a bare trap.
};
/// free() in a kernel, of a pointer that is not a live result of its malloc().
struct BadFree {
  std::uint64_t address = 0;
};
struct StackOverflow {};
/// One of the student's scalar variables, or a member of a local struct, was used before it had a value.
struct UnsetVariable {
  std::string name;
  std::uint32_t threads = 1;
};
/// A thread used a value that depends on what a shuffle read from a lane that took no part in it.
struct AbsentLane {
  std::string_view operation;  ///< As CUDA spells it.
  SourceLine shuffle;
  std::uint32_t reader = 0;
  std::uint32_t source = 0;
  LaneMask members = 0;  ///< The lanes that did take part.
};
/// A conversion in printf's format has no argument, or one of another type.
struct BadPrint {
  enum class Type : std::uint8_t { none, integer, wide_integer, floating, pointer, other };

  std::string conversion;      ///< "%5d".
  std::uint32_t position = 0;  ///< Of the argument that it takes, counted from 1 after the format.
  Type wanted = Type::integer;
  Type given = Type::none;  ///< A pointer counts as a wide integer.
  /// It is a small 64-bit integer for %d, and no later argument was misread, so it printed as meant.
  bool is_harmless = false;
};
/// A wait at a barrier object, with the state in which the thread last found it.
struct BarrierWait {
  SourceLine line;
  bool is_initialized = true;
  std::uint32_t expected_arrivals = 0;  ///< In each phase.
  std::uint32_t missing_arrivals = 0;
};
/// The instruction budget ran out, or the threads can make no more progress.
struct Timeout {
  std::uint64_t instructions = 0;
  std::vector<SourceLine> loop;  ///< The lines of the loop that it was in, the header first.
  bool certain = false;          ///< It was proved never to end. Otherwise it may only be slow.
  /// Every thread has long been waiting, and nothing has changed. Only a wait's time limit could end that.
  bool is_stalled = false;
  std::optional<BarrierWait> barrier;  ///< If that is what the threads wait at.
};
struct Unsupported {
  std::string what;  ///< "the instruction wgmma.fence.sync.aligned".
};

}  // namespace fault

/// Something that went wrong and that is not an access to a buffer.
struct Fault {
  ThreadId thread;
  SourceLine line;
  std::variant<fault::StrayAccess, fault::BarrierMismatch, fault::BadWarpMask, fault::Assertion,
               fault::BadFree, fault::StackOverflow, fault::Timeout, fault::Unsupported, fault::UnsetVariable,
               fault::AbsentLane, fault::BadPrint, fault::BadMatrixCall>
      detail;
};

/// How full the warps were on one line, over a whole launch.
struct LineActivity {
  SourceLine line;
  std::uint64_t warp_steps = 0;
  std::uint64_t active_lanes = 0;
  /// What `active_lanes` would be if every lane that the warp began with had taken part.
  std::uint64_t live_lanes = 0;

  void add(std::uint64_t steps, std::uint64_t active, std::uint64_t live) {
    *this = {line, warp_steps + steps, active_lanes + active, live_lanes + live};
  }
};

class HistoryRecorder;

/// Watches one launch. Events come in the order in which they took effect, from one thread at a time.
class Observer {
 public:
  virtual ~Observer() = default;

  /// A block has started, and its shared memory is unset. It holds `slot` until it ends. Slots are small
  /// numbers that are reused, so an observer can keep its state for the running blocks in a vector.
  virtual void block_started(std::uint64_t /*block*/, std::uint32_t /*slot*/) {}
  virtual void block_ended(std::uint64_t /*block*/, std::uint32_t /*slot*/) {}
  virtual void accessed(const Access& /*access*/) {}
  virtual void fetched(const SuspectFetch& /*fetch*/) {}
  /// These lanes now have a fresh, unset copy of a local buffer.
  virtual void local_created(WarpId /*warp*/, std::uint32_t /*slot*/, LaneMask /*lanes*/, BufferId /*id*/) {}
  /// A barrier let its threads through. `lanes` has a mask for each warp of the block.
  virtual void barrier_passed(std::uint64_t /*block*/, std::uint32_t /*slot*/, SourceLine /*line*/,
                              std::span<const LaneMask> /*lanes*/) {}
  /// These lanes met at __syncwarp, which orders their accesses. Shuffles and votes do not.
  virtual void warp_synced(WarpId /*warp*/, std::uint32_t /*slot*/, LaneMask /*lanes*/) {}
  virtual void fenced(WarpId /*warp*/, std::uint32_t /*slot*/, LaneMask /*lanes*/, Scope /*scope*/) {}
  virtual void copies_progressed(const CopyProgress& /*progress*/) {}
  virtual void assigned(const Assignment& /*assignment*/) {}
  virtual void faulted(const Fault& /*fault*/) {}
  /// The last event of a launch, however it ended.
  virtual void finished(std::span<const LineActivity> /*lines*/) {}

  /// Whether the observer still wants loop iteration counts (passes) and assignments, which cost time to
  /// produce. The device asks before each block. Once an answer is false, it stays false.
  virtual bool wants_passes() const { return false; }
  virtual bool wants_assignments() const { return false; }
  /// The same for the offsets of every access. An observer that wants neither those nor passes may be sent
  /// accesses that have a form, which is much quicker.
  virtual bool wants_all_offsets() const { return true; }
  /// Where to record the launch's history, or null if none is wanted. A device that can record one asks once,
  /// before any event.
  virtual HistoryRecorder* history() { return nullptr; }
};

}  // namespace stridelab
