#include "gpu/checked_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpu/gpu.hpp"
#include "gpu/log_reader.hpp"
#include "support/round_up.hpp"

namespace stridelab::gpu {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
/// The heap's blocks are never reused, so its buffer is larger than CUDA's default heap.
constexpr std::uint64_t least_heap_bytes = 32 * mebibyte;
/// Loaded values and assignments are logged only this far, which is more than a Recording keeps of them.
constexpr std::uint64_t detail_bytes = 128 * mebibyte;
/// Only this much of an endless launch's log is replayed, since the rest would only repeat it.
constexpr std::uint64_t most_replayed_after_timeout = 32 * mebibyte;
constexpr std::uint32_t bytes_for_each_call = 256;
/// A display's watchdog resets the card after two seconds, which blanks the screen. Kernels stop before that.
constexpr std::chrono::milliseconds time_under_watchdog{1500};
constexpr const char* too_long_for_watchdog =
    "a launch that, with the lab's checks, takes longer than a GPU that drives a display allows (use a "
    "smaller size, or the simulator)";

request::Shape shape_of(const CardKernel& kernel, const LaunchRequest& request) {
  const std::uint32_t shared_bytes =
      round_up(kernel.checked.dynamic_shared_start() + request.dynamic_shared_bytes, 4);
  return {kernel.function, request.grid, request.block, probe_shared_bytes + shared_bytes};
}

/// Chooses the size of the log's chunks. A chunk must hold any record, and a block's cursor must not overflow
/// when all its warps add to it at once. A whole block waits while it changes chunks, so they are made larger
/// if the grid is small enough to afford that.
std::uint32_t chunk_bytes_for(const LaunchRequest& request, const LaunchLimits& limits) {
  const std::uint64_t threads = std::bit_ceil(request.block.count());
  const std::uint64_t affordable = std::bit_floor(2 * limits.first_log_bytes / request.grid.count());
  return std::clamp<std::uint64_t>(std::clamp(affordable, 16 * threads, 128 * threads), 2048, 32768);
}

void give_up(simt::LaunchState& launch, ThreadId thread, SourceLine line, simt::LaunchState::Detail why) {
  launch.observer.faulted({thread, line, std::move(why)});
  launch.result.abandoned = true;
}

}  // namespace

CheckedLauncher::CheckedLauncher(Card& card, const DeviceContext& context, KernelHeap& heap,
                                 LaunchLimits limits, bool has_watchdog)
    : card_(card),
      context_(context),
      heap_(heap),
      limits_(limits),
      has_watchdog_(has_watchdog),
      memory_(card, context.memory),
      tables_(card, context),
      log_(card) {}

bool CheckedLauncher::has_room() {
  const std::uint64_t wanted = memory_.drop_freed();
  return wanted == 0 || wanted <= card_.room();
}

std::vector<Mapping> CheckedLauncher::prepare(CardKernel& kernel, const LaunchRequest& request) {
  if (kernel.function == 0) {
    const std::uint64_t module =
        card_.ask_about(kernel.checked.ptx, request::Load{!kernel.checked.is_large}, Card::limit_for_loading);
    kernel.settings = card_.ask_about("probe_settings", request::FindVariable{module});
    kernel.function = card_.ask_about(checked_entry, request::FindFunction{module});
  }
  if (kernel.checked.allocates && heap_.memory == nullptr) {
    heap_.memory = context_.memory.allocate({.name = std::string(gpu_heap_name),
                                             .bytes = std::max(least_heap_bytes, request.heap_bytes),
                                             .in_library = true});
  }
  memory_.upload();
  return memory_.mappings();
}

CheckedLauncher::Outcome CheckedLauncher::run(CardKernel& kernel, const LaunchRequest& request,
                                              bool wants_detail) {
  const CheckedKernel& checked = kernel.checked;
  Outcome outcome{tables_.write(checked, request, memory_.mappings(), heap_.used)};
  ProbeSettings& settings = outcome.settings;
  settings.log = log_.address();
  settings.chunk_units = chunk_bytes_for(request, limits_) / log_unit;
  settings.chunk_shift = std::countr_zero(settings.chunk_units) + 2;
  settings.chunk_count = log_.bytes() / settings.chunk_bytes() - 1;
  settings.detail_limit = wants_detail ? (detail_bytes / settings.chunk_bytes()) << settings.chunk_shift : 0;
  settings.instruction_budget = request.instruction_budget;
  settings.time_budget_ns =
      std::chrono::nanoseconds(has_watchdog_ ? std::min(limits_.time, time_under_watchdog) : limits_.time)
          .count();
  if (heap_.memory != nullptr) settings.heap = {heap_.memory->address, heap_.memory->size};
  settings.heap_limit = request.heap_bytes;
  card_.write(kernel.settings, bytes_of(settings));

  const std::uint32_t stack_bytes =
      checked.stack_bytes + (CheckedKernel::deepest_calls + 4) * bytes_for_each_call;
  std::ranges::copy(request.parameters, card_.window().begin());
  const request::RunKernel launch{shape_of(kernel, request), checked.parameter_bytes(),
                                  checked.recurses ? stack_bytes : 0};
  outcome.milliseconds = static_cast<double>(card_.ask(launch, limits_.time_to_answer())) / 1e6;
  card_.read(settings.status, std::as_writable_bytes(std::span(&outcome.status, 1)));
  return outcome;
}

std::optional<CheckedLauncher::Outcome> CheckedLauncher::run_until_logged(CardKernel& kernel,
                                                                          const LaunchRequest& request,
                                                                          bool wants_detail) {
  const auto room = [&] { return std::min(card_.room(log_.bytes()), largest_log_bytes); };
  // A kernel that passes once over its arrays logs about as much as they hold.
  std::uint64_t likely = limits_.first_log_bytes;
  for (const Mapping& mapping : memory_.mappings()) likely += mapping.bounds.bytes;
  if (log_.bytes() == 0) log_.make_room(std::min(likely, room()));
  for (;; memory_.upload()) {
    const Outcome outcome = run(kernel, request, wants_detail);
    if (!outcome.overflowed() || outcome.ran_out_of_time()) return outcome;
    const std::uint64_t needed = (outcome.status.chunks + std::uint64_t{1}) * outcome.settings.chunk_bytes();
    if (needed > room()) return std::nullopt;
    log_.make_room(std::min(needed + needed / 4, room()));
  }
}

void CheckedLauncher::report_time_out(const CheckedKernel& kernel, const Status& status,
                                      simt::LaunchState& launch) const {
  const std::vector<ir::Loop>& loops = kernel.layout.loops;
  const auto loop = status.loop < loops.size() ? loops[status.loop].lines : std::vector<SourceLine>();
  const ThreadId thread{status.block, status.thread};
  const SourceLine line = loop.empty() ? kernel.lines.at(status.line) : loop.front();
  const bool is_endless = status.stop == Status::endless;
  // A correct kernel may well need longer than the watchdog allows, so that alone is no mistake.
  if (has_watchdog_ && !is_endless && status.instructions <= launch.request.instruction_budget)
    return give_up(launch, thread, line, fault::Unsupported{too_long_for_watchdog});
  give_up(launch, thread, line, fault::Timeout{status.instructions, loop, is_endless});
}

void CheckedLauncher::replay(CheckedKernel& kernel, const Outcome& outcome, simt::LaunchState& launch,
                             AccessMonitor& monitor) {
  const Status& status = outcome.status;
  const ProbeSettings& settings = outcome.settings;
  std::uint64_t bytes = std::uint64_t{std::min(status.chunks, settings.chunk_count)} * settings.chunk_bytes();
  if (outcome.ran_out_of_time()) bytes = std::min(bytes, most_replayed_after_timeout);
  launch.has_lost_threads = status.stop != Status::running;
  launch.result.instructions = status.instructions;

  LogPlayer player(launch, kernel, monitor);
  LogReader reader(player, settings.chunk_bytes(), status.tickets != 0);
  try {
    for (std::uint64_t done = 0; done < bytes; done += Card::window_bytes) {
      if (launch.request.stop.stop_requested()) launch.abandon();
      const std::uint64_t count = std::min<std::uint64_t>(Card::window_bytes, bytes - done);
      card_.ask(request::Read{settings.log + done, count});
      reader.read(card_.window().first(count));
      if (launch.request.progress) launch.request.progress(reader.blocks_ended());
    }
    // A GPU would have ended the launch at a failed assertion, so threads that go on waiting for the failed
    // one are not reported as a timeout.
    const bool has_failed = launch.result.error == LaunchResult::Error::assertion ||
                            launch.result.error == LaunchResult::Error::trap;
    if (outcome.ran_out_of_time() && !has_failed) {
      report_time_out(kernel, status, launch);
    } else if (status.stop == Status::running && reader.blocks_ended() != launch.request.grid.count()) {
      throw Error(
          "The GPU's log of a launch is incomplete, which is a fault in the lab. Run it on the simulator.");
    }
  } catch (const simt::LaunchEnded&) {  // NOLINT(bugprone-empty-catch): its result says why
  }
  launch.result.hardware = {.blocks = player.block_runs(), .checked_ms = outcome.milliseconds};
}

std::vector<LineActivity> CheckedLauncher::read_activity(const ProbeSettings& settings) {
  std::vector<Tally> tallies(std::size_t{Tally::copies} * settings.tally_count);
  card_.read(settings.tallies, std::as_writable_bytes(std::span(tallies)));
  std::vector<LineActivity> sums(settings.tally_count);
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    const Tally& tally = tallies[index];
    const std::uint64_t lanes = warp_size * tally.steps;
    sums[index % sums.size()].add(tally.steps, lanes - tally.idle_lanes, lanes - tally.absent_lanes);
  }
  return sums;
}

LaunchResult CheckedLauncher::launch(CardKernel& kernel, const LaunchRequest& request,
                                     AccessMonitor& monitor) {
  simt::LaunchState launch{context_, kernel.checked.layout, request, monitor};
  const SourceLine line = kernel.checked.layout.info.line;
  std::vector<LineActivity> activity;
  try {
    if (const auto outcome =
            run_until_logged(kernel, request, monitor.wants_passes() || monitor.wants_assignments())) {
      heap_.used = outcome->status.heap_used;
      replay(kernel.checked, *outcome, launch, monitor);
      activity = read_activity(outcome->settings);
      for (const auto& [buffer, use] : monitor.uses()) {
        if (use.is_written) memory_.download(*use.allocation);
      }
    } else {
      give_up(launch, {}, line,
              fault::Unsupported{"a launch with more accesses than this GPU has the memory to log"});
    }
  } catch (const Interrupted&) {
    if (!request.stop.stop_requested()) give_up(launch, {}, line, fault::Timeout{});
    launch.result.abandoned = true;
  } catch (const WatchdogReset&) {
    give_up(launch, {}, line, fault::Unsupported{too_long_for_watchdog});
  } catch (const KernelFault& fault) {
    give_up(launch, {}, line,
            fault::Unsupported{fmt::format("something that ends in {} on this GPU", fault.what())});
  }
  launch.finish(activity);
  return std::move(launch.result);
}

}  // namespace stridelab::gpu
