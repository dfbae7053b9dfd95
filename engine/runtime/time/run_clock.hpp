#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "device/device.hpp"
#include "runtime/objects.hpp"
#include "runtime/time/jobs.hpp"
#include "runtime/time/managed_pages.hpp"
#include "runtime/time/small_allocations.hpp"
#include "runtime/time/time_notes.hpp"

namespace stridelab::libraries {
struct Workload;
}

namespace stridelab::runtime {

/// The time that passes in a run, as it would on a card. The lab does each piece of work at once, and then
/// tells this, which works out when the card would have done it and how long the host would have waited.
///
/// It keeps two schedules. The program's clocks follow one that includes the time of its host code. That time
/// varies and is inflated by the lab's checks, so the Recording gets another, in which host code takes none.
class RunClock {
 public:
  explicit RunClock(Runtime& runtime);

  /// If false, as in a lesson's check, the program keeps the real clocks, and its events only count work.
  bool is_running() const { return card_ != nullptr; }
  /// Whether a real GPU has to measure the work, since the program may ask how long it took.
  bool needs_measurements() const { return needs_measurements_; }

  void host_code_ran(std::uint64_t nanoseconds);
  void begin_call(std::string_view function);
  /// How many nanoseconds the host has spent in calls and waits since this was last asked.
  std::uint64_t take_waited();

  /// Takes what the device knows of the time of the launch that is about to be placed.
  void launch_ended(const LaunchResult& result);
  /// Likewise for a library's work. It returns the estimate, if the Recording is to have one.
  std::optional<LaunchEstimate> library_call_ended(const libraries::Workload& workload);
  /// Call this once the lab has done the work.
  void place(const Work& work, CallId call, const Footprint& footprint);
  /// From now on, work that follows `call` also waits for `others`.
  void extend(CallId call, std::span<const CallId> others);
  /// Call this before the Timeline learns of the wait.
  void wait_for(const VectorClock& ended);
  void allocate(const Allocation& allocation);
  void free(const Allocation& allocation);
  void prefetch(const Allocation& allocation, ByteRange bytes, bool to_device, const VectorClock& after);
  void host_touches_managed(ByteRange addresses);

  /// The time stamp of an event that this call has just recorded.
  Nanoseconds stamp_of(CallId call) const;
  /// About when the work of this call starts, for the clocks that a kernel reads. It is the same on every
  /// run.
  Nanoseconds start_of(const Call& call) const;

  TimeNotes notes;

 private:
  Job job_for(const Work& work, const Call& call, const Footprint& footprint);
  Job launch_job(Launch& launch);
  Job library_job(const Footprint& footprint);
  Location location_of(Place place) const;
  void spend(Nanoseconds time);
  void wait_for(std::span<const CallId> calls);

  Schedule& recorded() { return schedules_[0]; }
  Schedule& told() { return schedules_[1]; }

  Runtime& runtime_;
  const Card* card_;  ///< On a real GPU it gives only the cost of calls.
  bool needs_measurements_;
  std::array<Schedule, 2> schedules_;
  Nanoseconds reported_{};  ///< The host's time as far as the program knows it.
  ManagedPages managed_;
  std::map<Space, SmallAllocations> small_allocations_;
  std::optional<double> measured_ms_;  ///< Of the latest launch, as is the next member.
  std::optional<LaunchResult::ClockUse> clock_use_;
  LaunchEstimate library_estimate_;  ///< Of the library's work that is about to be placed.
  Nanoseconds counted_work_{};       ///< What events tell if the clock is not running.
};

}  // namespace stridelab::runtime
