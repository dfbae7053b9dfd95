#include "runtime/launch_repeat.hpp"

#include <algorithm>

namespace stridelab::runtime {
namespace {

WorkKey key_of(const Runtime& runtime, const LaunchRequest& request) {
  WorkKey key;
  key.add('k', request.kernel, request.grid.x, request.grid.y, request.grid.z, request.block.x,
          request.block.y, request.block.z, request.dynamic_shared_bytes, request.cooperative,
          request.instruction_budget, request.stack_bytes, request.lockstep, request.zeroes_shared_memory,
          runtime.work_can_overlap());
  key.add_bytes(request.parameters);
  // A texture object never changes, and its handle is never reused.
  for (const auto& [handle, texture] : runtime.objects.textures.all()) key.add(handle);
  return key;
}

}  // namespace

// With a seed, each launch runs its warps in another order. A lesson's hook on stores may change memory.
LaunchRepeat::LaunchRepeat(Runtime& runtime, LaunchId launch, const LaunchRequest& request, bool is_eligible)
    : runtime_(runtime), launch_(launch) {
  const RunOptions& options = runtime.options;
  if (is_eligible && options.skips_repeats && request.seed == 0 && !options.hooks.stored && !runtime.family)
    attempt_.emplace(runtime.repeats, key_of(runtime, request));
}

std::optional<Footprint> LaunchRepeat::replay() {
  if (!attempt_) return std::nullopt;
  const auto outcome = attempt_->replay(
      [&](const LaunchOutcome& earlier) { return runtime_.analyses.can_repeat(launch_, *earlier.report); });
  if (!outcome) return std::nullopt;
  const auto& [report, basis] = **outcome;
  Footprint footprint = runtime_.analyses.repeat_launch(launch_, *report);
  Launch& launch = runtime_.recording.launches[launch_];
  if (basis) launch.estimate = runtime_.estimator->repeat_launch(*basis, launch);
  ++runtime_.repeats.launches_skipped;
  if (runtime_.options.skipped) runtime_.options.skipped(launch.call);
  return footprint;
}

bool LaunchRepeat::watch() {
  return is_watched_ = attempt_ && runtime_.analyses.is_trace_full() && attempt_->watch();
}

void LaunchRepeat::finish(const LaunchResult& result, const Footprint& footprint, bool may_wait_for_host) {
  Repeats::Attempt::Effects effects{.footprint = footprint, .instructions = result.instructions};
  bool could_hear_from_host = false;
  for (const BufferUse& use : runtime_.recording.launches[launch_].uses) {
    const Space space = runtime_.memory.buffer(use.buffer).space;
    if (!outlives_launch(space)) continue;
    // Any use of a library's scratch memory makes all of it count as set.
    const bool is_written = use.writes + use.atomics > 0 || runtime_.memory.buffer(use.buffer).in_library;
    if (is_written) runtime_.repeats.changed(use.buffer);
    if (attempt_) effects.is_written[use.buffer] = is_written;
    could_hear_from_host |= may_wait_for_host && is_host_visible(space);
  }
  auto report = runtime_.analyses.take_report();
  const bool has_failed = result.abandoned || result.error != LaunchResult::Error::none;
  if (!attempt_ || has_failed || could_hear_from_host || (is_watched_ && !report)) return;
  // A fetch from a texture raises no event, so the launch may have read any of them.
  for (const auto& [handle, texture] : runtime_.objects.textures.all()) {
    if (const Allocation* texels = runtime_.memory.nearest(texture.address))
      effects.is_written.try_emplace(texels->buffer, false);
  }
  if (is_watched_) effects.outcome = outcome_ = std::make_shared<LaunchOutcome>(std::move(report));
  attempt_->finish(effects);
}

void LaunchRepeat::estimated() {
  if (outcome_ && runtime_.recording.launches[launch_].estimate)
    outcome_->basis = runtime_.estimator->last_basis();
}

}  // namespace stridelab::runtime
