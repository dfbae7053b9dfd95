#pragma once

#include <cstdint>
#include <span>

#include "device/simt/launch_state.hpp"

// Tells a loop that is working from one that is waiting for another thread, and from one that can never end.
namespace stridelab::sim {

/// A loop that does not poll is checked only once in this many iterations.
inline constexpr std::uint64_t check_interval = 64;

inline bool is_due_for_check(const ir::Loop& loop, const simt::LoopState& state) {
  return state.trips % check_interval == 0 || loop.polls;
}

/// Checks lanes that are about to go round a loop again. Returns true if they should let other threads run
/// first. Ends the launch if it can prove that they will never leave.
bool check_loop(simt::LaunchState& launch, const simt::Lanes& lanes, std::uint32_t loop);

/// Remembers the state of a barrier object that these lanes have tested, to explain a deadlock with.
void note_barrier_test(const simt::LaunchState& launch, const ir::Action& action, const simt::Lanes& lanes);

/// A period in which every thread has been waiting, and no memory has changed.
struct Stall {
  std::uint64_t changes = 0;  ///< The launch's count of changes throughout, or 0 if there is no such period.
  std::uint64_t first_instruction = 0;
};

/// Ends the launch if these blocks, which are all that can run, only wait for one another. A library's wait
/// reads the clock, so it cannot be proved endless. The launch then ends once `stall` has lasted long.
void check_for_deadlock(simt::LaunchState& launch, std::span<simt::Block* const> blocks, Stall& stall);

/// Ends the launch, blaming the loop that a path of this warp has been round most often.
[[noreturn]] void time_out(simt::LaunchState& launch, const simt::Warp& warp, const simt::Path& path,
                           bool certain);

}  // namespace stridelab::sim
