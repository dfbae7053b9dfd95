#include "runtime/time/run_clock.hpp"

#include <utility>

#include "cards/rates.hpp"
#include "libraries/estimate.hpp"
#include "runtime/host/references.hpp"
#include "runtime/nested/launch_family.hpp"
#include "runtime/runtime.hpp"
#include "runtime/time/spinning.hpp"

namespace stridelab::runtime {
namespace {

/// Every call takes some time, or a loop that makes calls until a deadline would never end.
constexpr Nanoseconds least_call_time{100};
/// The driver puts a pageable upload of up to this size in the queue itself, and returns at once.
constexpr std::uint64_t most_queued_bytes = 64 << 10;

bool may_time_itself(const Program& program) {
  return refers_to_any(
      program.executable,
      {"cudaEventElapsedTime", "cudaEventElapsedTime_v2", "__wrap_clock_gettime", "__wrap_timespec_get",
       "__wrap_gettimeofday", "__wrap_clock", "__wrap_omp_get_wtime",
       "__wrap__ZNSt6chrono3_V212steady_clock3nowEv", "__wrap__ZNSt6chrono3_V212system_clock3nowEv"});
}

Schedule schedule_for(const Card* card) { return Schedule(card != nullptr ? card->device.copy_engines : 1); }

double as_milliseconds(Nanoseconds time) { return std::chrono::duration<double, std::milli>(time).count(); }

/// A number that grows with the work, and is the same on every machine and for every card.
Nanoseconds count_work(const Recording& recording, const Call& call) {
  constexpr std::uint64_t for_each_call = 1000;
  constexpr std::uint64_t bytes_for_each = 10;
  const std::uint64_t steps = call.launch ? recording.launches[*call.launch].counters.warp_steps : 0;
  return Nanoseconds(for_each_call + steps + call.bytes / bytes_for_each);
}

}  // namespace

RunClock::RunClock(Runtime& runtime)
    : notes(runtime),
      runtime_(runtime),
      card_(runtime.options.estimates ? runtime.options.card.get() : nullptr),
      needs_measurements_(card_ != nullptr && runtime.options.make_device &&
                          may_time_itself(runtime.program)),
      schedules_{schedule_for(card_), schedule_for(card_)},
      managed_(runtime.memory, [&runtime](const Order& order) { runtime.command(order); }) {}

// The program may send any number, and sums of many must not overflow.
void RunClock::host_code_ran(std::uint64_t nanoseconds) {
  constexpr Nanoseconds longest_run = std::chrono::years(10);
  if (told().host_time() >= longest_run) return;
  const Nanoseconds time(std::min<std::uint64_t>(nanoseconds, longest_run.count()));
  told().spend(time);
  reported_ += time;
}

void RunClock::begin_call(std::string_view function) {
  if (!is_running()) return;
  for (Schedule& schedule : schedules_) schedule.begin_call();
  // The calls that nvcc generates around a launch are part of the launch's own cost.
  if (!function.starts_with("__")) spend(least_call_time);
}

std::uint64_t RunClock::take_waited() {
  return (told().host_time() - std::exchange(reported_, told().host_time())).count();
}

void RunClock::spend(Nanoseconds time) {
  for (Schedule& schedule : schedules_) schedule.spend(time);
}

void RunClock::launch_ended(const LaunchResult& result) {
  clock_use_ = result.clock_use;
  measured_ms_.reset();
  if (!result.hardware) return;
  measured_ms_ = result.untouched_ms.value_or(result.hardware->checked_ms);
  if (!result.untouched_ms) notes.launch_was_not_timed(result.hardware->why_untimed);
}

std::optional<LaunchEstimate> RunClock::library_call_ended(const libraries::Workload& workload) {
  if (!is_running()) return std::nullopt;
  library_estimate_ = libraries::estimate(*card_, workload);
  return runtime_.estimates() ? std::optional(library_estimate_) : std::nullopt;
}

Job RunClock::library_job(const Footprint& footprint) {
  const LaunchEstimate estimate = std::exchange(library_estimate_, {});
  // What the call costs beyond a launch is spent in the library's host code, while the card may be busy.
  const double overhead_us = 1e3 * estimate.alone_ms.at(static_cast<std::size_t>(Resource::launch_overhead));
  const double host_us = std::max(overhead_us - card_->rates->launch_overhead_us, 0.0);
  Job job = timed_launch_job(*card_, estimate.ms - host_us / 1e3);
  job.host_cost += from_microseconds(host_us);
  job.latency += from_microseconds(host_us);
  if (runtime_.estimates())
    job.duration += transfer_time(managed_.touch_on_device(footprint), card_->rates->fault_upload_gb_per_s);
  return job;
}

Location RunClock::location_of(Place place) const {
  const Space space = runtime_.memory.buffer(place.buffer).space;
  if (space == Space::host) return Location::pageable;
  if (space == Space::pinned) return Location::pinned;
  const bool is_on_host =
      space == Space::managed && runtime_.estimates() && !managed_.is_on_device(place.buffer, place.offset);
  return is_on_host ? Location::pageable : Location::device;
}

Job RunClock::launch_job(Launch& launch) {
  if (clock_use_) account_for_spinning(*card_, *clock_use_, launch);
  if (launch.estimate) return estimated_launch_job(*card_, launch);
  if (measured_ms_) return timed_launch_job(*card_, *measured_ms_);
  notes.launch_was_not_timed("its optimised code could not be built");
  return timed_launch_job(*card_, 1e-3 * card_->rates->launch_overhead_us);
}

Job RunClock::job_for(const Work& work, const Call& call, const Footprint& footprint) {
  if (call.kind == CallKind::record_event) return event_job(*card_, work.stamps_time);
  if (call.kind == CallKind::library) return library_job(footprint);
  if (call.kind == CallKind::copy && call.source && call.target) {
    return copy_job(*card_, location_of(*call.source), location_of(*call.target), call.bytes,
                    call.timing ? std::optional(call.timing->median_ms) : std::nullopt);
  }
  if (!call.launch && (call.kind != CallKind::fill || !call.target)) return {};
  // On a real GPU, the lab keeps managed memory on the card.
  const std::uint64_t migrated = runtime_.estimates() ? managed_.touch_on_device(footprint) : 0;
  Job job = call.launch ? launch_job(runtime_.recording.launches[*call.launch])
                        : fill_job(*card_, location_of(*call.target), call.bytes);
  const Nanoseconds migration = transfer_time(migrated, card_->rates->fault_upload_gb_per_s);
  if (call.launch && migration > job.duration) notes.launch_waited_for_pages(call.line);
  job.duration += migration;
  return job;
}

void RunClock::place(const Work& work, CallId id, const Footprint& footprint) {
  if (!is_running()) {
    if (work.perform) counted_work_ += count_work(runtime_.recording, runtime_.recording.calls[id]);
    return;
  }
  Job job = job_for(work, runtime_.recording.calls[id], footprint);
  Call& call = runtime_.recording.calls[id];
  if (call.origin) job = issued_by_kernel(job, *card_, runtime_.family->turn());
  const auto place_in = [&](Schedule& schedule) {
    Job timed = job;
    // The first call that a kernel's work follows is that kernel's launch.
    if (call.origin)
      timed.latency += schedule.end_of(std::span(call.follows).first(1)) - schedule.call_time();
    return schedule.place(timed, call.follows, id);
  };
  place_in(told());
  const TimeSpan span = place_in(recorded());
  if (runtime_.estimates()) {
    call.estimate = {as_milliseconds(recorded().call_time()), as_milliseconds(span.start),
                     as_milliseconds(span.end)};
  }
  if (job.engine != Job::Engine::none) notes.work_was_issued(id);
  const bool is_staged = call.kind == CallKind::copy && call.blocks_host && call.bytes > most_queued_bytes;
  if (work.host_waits || is_staged) wait_for(std::span(&id, 1));
}

void RunClock::extend(CallId call, std::span<const CallId> others) {
  for (Schedule& schedule : schedules_) schedule.extend(call, others);
}

void RunClock::wait_for(std::span<const CallId> calls) {
  for (Schedule& schedule : schedules_) {
    const Nanoseconds end = schedule.end_of(calls);
    if (end > schedule.call_time())
      schedule.wait_until(end + from_microseconds(card_->rates->synchronize_us));
  }
}

void RunClock::wait_for(const VectorClock& ended) {
  if (!is_running()) return;
  wait_for(runtime_.timeline.pending_calls(ended));
  if (!runtime_.estimates() || !runtime_.caller.recorded) return;
  Call& call = runtime_.recording.calls[*runtime_.caller.recorded];
  const double issued = as_milliseconds(recorded().call_time());
  if (call.kind == CallKind::synchronize)
    call.estimate = {issued, issued, as_milliseconds(recorded().host_time())};
}

void RunClock::allocate(const Allocation& allocation) {
  if (!is_running()) return;
  const Rates& rates = *card_->rates;
  // A call that maps nothing only keeps the driver's books, as recording an event does.
  const bool maps = small_allocations_[allocation.space].add(allocation.size);
  spend(from_microseconds(maps ? rates.allocate_us : rates.event_record_us));
  if (allocation.space == Space::pinned) spend(transfer_time(allocation.size, rates.pinning_gb_per_s));
}

void RunClock::free(const Allocation& allocation) {
  if (!is_running()) return;
  const bool unmaps = small_allocations_[allocation.space].remove(allocation.size);
  spend(from_microseconds(unmaps ? card_->rates->free_us : card_->rates->event_record_us));
}

// A prefetch has no call in the Recording for later work to follow, so the host waits for it instead.
void RunClock::prefetch(const Allocation& allocation, ByteRange bytes, bool to_device,
                        const VectorClock& after) {
  const std::uint64_t moved = runtime_.estimates() ? managed_.move(allocation, bytes, to_device) : 0;
  if (moved == 0) return;
  const Job job = to_device ? copy_job(*card_, Location::pinned, Location::device, moved)
                            : copy_job(*card_, Location::device, Location::pinned, moved);
  const std::vector<CallId> follows = runtime_.timeline.last_calls(after);
  for (Schedule& schedule : schedules_) schedule.wait_until(schedule.place(job, follows, {}).end);
}

void RunClock::host_touches_managed(ByteRange addresses) {
  const Allocation* allocation = runtime_.memory.holding(addresses.begin);
  if (allocation == nullptr || allocation->space != Space::managed) return;
  const ByteRange bytes{addresses.begin - allocation->address, addresses.end - allocation->address};
  const std::uint64_t moved = managed_.touch_on_host(*allocation, bytes);
  if (runtime_.estimates()) spend(transfer_time(moved, card_->rates->fault_download_gb_per_s));
}

Nanoseconds RunClock::stamp_of(CallId call) const {
  return is_running() ? schedules_[1].end_of(std::span(&call, 1)) : counted_work_;
}

Nanoseconds RunClock::start_of(const Call& call) const {
  return is_running() ? std::max(schedules_[0].call_time(), schedules_[0].end_of(call.follows))
                      : counted_work_;
}

}  // namespace stridelab::runtime
