#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "device/events.hpp"
#include "device/simt/local_memory.hpp"
#include "ir/kernel.hpp"

namespace stridelab::simt {

/// The registers of one warp. A register holds the values of all 32 lanes side by side, and a predicate is a
/// mask.
class RegisterFile {
 public:
  void resize(std::uint32_t bytes) { lines_.resize(bytes / sizeof(Line) + 1); }
  std::byte* data() { return lines_.data()->bytes.data(); }

  template <class T>
  PerLane<T>& lanes(std::uint32_t offset) {
    return *reinterpret_cast<PerLane<T>*>(data() + offset);
  }
  LaneMask& predicate(std::uint32_t offset) { return *reinterpret_cast<LaneMask*>(data() + offset); }

  std::uint64_t get(ir::Slot slot, std::uint32_t lane) {
    if (slot.width == ir::Width::b32) return lanes<std::uint32_t>(slot.offset)[lane];
    if (slot.width == ir::Width::b64) return lanes<std::uint64_t>(slot.offset)[lane];
    return has_lane(predicate(slot.offset), lane) ? 1 : 0;
  }

  void set(ir::Slot slot, std::uint32_t lane, std::uint64_t value) {
    if (slot.width == ir::Width::b32) {
      lanes<std::uint32_t>(slot.offset)[lane] = value;
    } else if (slot.width == ir::Width::b64) {
      lanes<std::uint64_t>(slot.offset)[lane] = value;
    } else {
      predicate(slot.offset) = (predicate(slot.offset) & ~(1U << lane)) | (value != 0 ? 1U << lane : 0);
    }
  }

  void fill(ir::Slot slot, LaneMask mask, std::uint64_t value) {
    for_each_lane(mask, [&](std::uint32_t lane) { set(slot, lane, value); });
  }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Line> lines_;
};

/// What a warp remembers about a loop, in order to tell whether it is working, waiting or stuck.
struct LoopState {
  std::uint64_t trips = 0;
  std::uint64_t changes = 0;      ///< The launch's count of changes to memory, when last looked at.
  std::uint64_t quiet_since = 0;  ///< The trip on which that count was last found to have risen.
  LaneMask remembered = 0;
  PerLane<std::uint64_t> fingerprints{};
};

struct CallStack {
  std::vector<std::uint32_t> calls;  ///< The step of each call that has not returned.
  std::vector<std::uint64_t> saved;
};

/// The registers and stacks of a warp that has started and not yet ended. They are then reused for another
/// warp.
struct WarpContext {
  RegisterFile registers;
  LocalMemory local;
  std::vector<LoopState> loops;
  PerLane<CallStack> stacks;
  bool has_called = false;
  /// For each lane, the read of an absent lane that is behind the last undefined value that it got by
  /// shuffle.
  PerLane<fault::AbsentLane> absent_reads;
};

/// Lanes of a warp that are at the same step. A warp whose lanes have diverged has several paths.
struct Path {
  enum class State : std::uint8_t {
    ready,
    yielded,  ///< They are in a loop that waits for another thread, so they let the others run first.
    at_barrier,
    at_exchange,
  };

  std::uint32_t step = 0;  ///< The step to run next, or the one that they are waiting at.
  LaneMask lanes = 0;
  State state = State::ready;
  std::uint8_t barrier = 0;
};

struct Warp {
  WarpId id;
  LaneMask launched = 0;
  LaneMask live = 0;
  std::vector<Path> paths;  ///< All its paths except the one that is running.
  WarpContext* context = nullptr;

  /// Lanes that are proved to repeat their loops until memory changes, that is, for as long as the launch's
  /// count of changes equals `cycling_since`.
  LaneMask cycling = 0;
  std::uint64_t cycling_since = 0;
  bool cycles_through_barrier = false;
  /// Lanes that have yielded in a library's polling loop since the last check for a deadlock, and that loop.
  LaneMask polling = 0;
  std::uint32_t polling_loop = 0;
  /// The last barrier object that it found closed, and the launch's count of changes at that time.
  fault::BarrierWait barrier_wait;
  std::uint64_t barrier_wait_since = 0;

  RegisterFile& registers() const { return context->registers; }

  void add_ready(std::uint32_t step, LaneMask lanes) {
    for (Path& path : paths) {
      if (path.step != step || path.state != Path::State::ready) continue;
      path.lanes |= lanes;
      return;
    }
    paths.push_back({step, lanes});
  }
};

struct BarrierState {
  std::array<LaneMask, 32> arrived{};  ///< For each warp.
  std::uint32_t threads = 0;           ///< The number of threads in `arrived`.
  std::uint32_t expected = 0;          ///< How many threads it waits for, or zero for the whole block.
};

struct Block {
  std::uint64_t index = 0;
  std::uint32_t slot = 0;
  Index3 coordinates;
  std::vector<Warp> warps;
  std::uint32_t live_threads = 0;
  std::vector<std::byte> shared;
  std::array<BarrierState, 16> barriers{};
  std::uint32_t barriers_in_use = 0;  ///< One bit for each barrier that a thread has arrived at.
  bool counts_passes = false;
  bool reports_assignments = false;
  bool reports_forms = false;
};

/// The lanes that are carrying out a step, with the warp and block that they belong to.
struct Lanes {
  Block& block;
  Warp& warp;
  LaneMask mask = 0;

  RegisterFile& registers() const { return warp.registers(); }
};

}  // namespace stridelab::simt
