#include "pictures/speed_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "pictures/views.hpp"
#include "support/durations.hpp"
#include "support/words.hpp"

namespace stridelab::views {
namespace {

/// Estimates that are closer than this are called the same.
constexpr double least_difference = 1.02;

struct ResourceText {
  std::string_view name;
  std::string_view meaning;
};

constexpr std::array<ResourceText, resource_count> resource_texts{{
    {"launch overhead", "Any launch costs this much, even of a kernel that does nothing."},
    {"starting blocks", "The card starts blocks one after another, however little each does."},
    {"issuing instructions", "A multiprocessor starts only a few instructions in each cycle."},
    {"arithmetic", "The units that add, multiply, divide and convert numbers."},
    {"L1 and shared memory", "Every load and store passes here, and scattered lanes take turns."},
    {"L2 cache", "It serves all multiprocessors with whatever their L1 caches lack."},
    {"device memory", "The card's main memory, which supplies whatever the caches lack."},
    {"latency", "Warps wait for results, and too few others are ready to fill the time."},
    {"atomics", "Atomic updates of one address take turns."},
    {"the bus", "A kernel reaches pinned memory, which is the host's, over the PCIe bus."},
}};

std::string percent_words(double share) {
  return share > 0 && share < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * share);
}

/// Of the resources that weigh on the slower launch, the one of which the faster saves most.
std::optional<Resource> greatest_saving(const LaunchEstimate& fast, const LaunchEstimate& slow) {
  std::vector<Resource> resources = resources_by_time(slow);
  std::erase(resources, Resource::launch_overhead);
  std::optional<Resource> best;
  double most = 0;
  for (const Resource resource : resources) {
    const double saving = alone_ms(slow, resource) - alone_ms(fast, resource);
    if (2 * alone_ms(slow, resource) < alone_ms(slow, resources.front()) || saving <= most) continue;
    best = resource;
    most = saving;
  }
  return most >= (slow.ms - fast.ms) / 4 ? best : std::nullopt;
}

/// The count that best explains why `fast` needs less of a resource than `slow`, as a clause. It is empty if
/// no count differs much.
std::string evidence_words(Resource resource, const Launch& fast, const Launch& slow) {
  const auto fewer = [&](const char* verb, const char* things, auto count) -> std::string {
    if (count(slow) == 0 || 2 * count(slow) < 3 * count(fast)) return "";
    if (count(fast) == 0) return fmt::format("{} no {}", verb, things);
    return fmt::format("{} {} fewer {}", verb, factor_words(static_cast<double>(count(slow)) / count(fast)),
                       things);
  };
  if (resource == Resource::block_starts)
    return fewer("has", "blocks", [](const Launch& one) { return one.grid.count(); });
  if (resource == Resource::atomics)
    return fewer("makes", "global atomics",
                 [](const Launch& one) { return one.counters.global_atomic_lanes; });
  if (resource == Resource::issue_slots || resource == Resource::arithmetic) return "";
  if (resource == Resource::latency && fast.threads() >= 2 * slow.threads()) {
    return fmt::format("shares the work among {} as many threads",
                       factor_words(static_cast<double>(fast.threads()) / slow.threads()));
  }
  std::string words = fewer("moves", "sectors of global memory", [](const Launch& one) {
    return one.counters.global_load_sectors + one.counters.global_store_sectors;
  });
  if (!words.empty() || resource != Resource::l1_and_shared) return words;
  return fewer("has", "bank conflicts", [](const Launch& one) {
    return one.counters.shared_load_bank_conflicts + one.counters.shared_store_bank_conflicts;
  });
}

std::string occupancy_limit_words(const LaunchOccupancy& occupancy) {
  switch (occupancy.limit) {
    case OccupancyLimit::warps: return "There is no room for another block's warps.";
    case OccupancyLimit::blocks:
      return "It takes no more blocks than that, so larger ones would fill it better.";
    case OccupancyLimit::registers:
      return fmt::format("Registers limit it: each thread needs {}.", occupancy.registers_per_thread);
    case OccupancyLimit::shared_memory:
      return fmt::format("Shared memory limits it: each block needs {}.",
                         counted(occupancy.shared_bytes_per_block, "byte"));
  }
  return "";
}

}  // namespace

std::string time_words(double ms) {
  // Beside "5 µs", a beginner reads "983 ns" as the longer time.
  if (ms >= 0.000995) return duration_words(std::max(ms, 0.001) * 1e6);
  return ms >= 0.000005 ? fmt::format("{:.2f} µs", ms * 1e3) : "<0.01 µs";
}

std::string card_words(const CardSummary& card) {
  return "the " + card.title + (card.is_calibrated ? "" : " (unverified)");
}

std::string factor_words(double factor) {
  if (factor < 1.095) return fmt::format("{:.2f}×", factor);
  if (factor < 9.95) return fmt::format("{:.1f}×", factor);
  return grouped(static_cast<std::uint64_t>(std::llround(std::min(factor, 1e15)))) + "×";
}

std::string ratio_words(double ms, double against_ms) {
  if (ms >= least_difference * against_ms) return factor_words(ms / against_ms) + " slower";
  return against_ms >= least_difference * ms ? factor_words(against_ms / ms) + " faster" : "the same";
}

std::string_view resource_name(Resource resource) {
  return resource_texts.at(static_cast<std::size_t>(resource)).name;
}

std::string_view resource_meaning(Resource resource) {
  return resource_texts.at(static_cast<std::size_t>(resource)).meaning;
}

std::vector<Resource> resources_by_time(const LaunchEstimate& estimate) {
  constexpr double least_ms = 5e-6;
  std::vector<Resource> used;
  for (std::size_t i = 0; i < resource_count; ++i) {
    const auto resource = static_cast<Resource>(i);
    if (resource == estimate.limit || alone_ms(estimate, resource) >= least_ms) used.push_back(resource);
  }
  std::ranges::stable_sort(used, {}, [&](Resource resource) {
    return std::pair(resource != estimate.limit, -alone_ms(estimate, resource));
  });
  return used;
}

std::string limit_words(const LaunchEstimate& estimate) {
  return fmt::format("{} {}", is_too_small(estimate) ? "mostly" : "limited by",
                     resource_name(estimate.limit));
}

std::string comparison_words(NamedLaunch one, NamedLaunch other) {
  if (other.launch->estimate->ms < one.launch->estimate->ms) std::swap(one, other);
  const LaunchEstimate& fast = *one.launch->estimate;
  const LaunchEstimate& slow = *other.launch->estimate;
  if (slow.ms < least_difference * fast.ms) {
    return fmt::format("{} and {} take the same time{}.", one.name, other.name,
                       is_too_small(*other.launch) ? " at this size" : "");
  }
  std::string words =
      fmt::format("{} is {} as fast as {}.", one.name, factor_words(slow.ms / fast.ms), other.name);
  const std::optional<Resource> resource = greatest_saving(fast, slow);
  if (!resource) return words;
  const std::string evidence = evidence_words(*resource, *one.launch, *other.launch);
  const std::string cost = alone_ms(fast, *resource) > 0 ? time_words(alone_ms(fast, *resource)) : "nothing";
  return words + fmt::format(" It {}spends {} on {}, not {}.", evidence.empty() ? "" : evidence + ", and ",
                             cost, resource_name(*resource), time_words(alone_ms(slow, *resource)));
}

std::string counterpart_words(const SpeedSummary& summary, std::size_t place) {
  const WorkGroup* kernel = &summary.groups()[place];
  const WorkGroup* library = summary.counterpart_of(place);
  if (library == nullptr) return "";
  if (kernel->kind == WorkKind::library) std::swap(kernel, library);
  const std::string both = fmt::format("{} and {}", kernel->name, library->name);
  if (is_too_small(*summary.launch_of(*kernel)))
    return fmt::format("At this size, {} are mostly launch overhead, so their times say little.", both);
  // The library's time comes from a simpler model than the kernel's does.
  constexpr double least_certain = 1.25;
  if (std::max(kernel->ms, library->ms) < least_certain * std::min(kernel->ms, library->ms))
    return fmt::format("{} take about the same time.", both);
  if (kernel->ms < library->ms) {
    return fmt::format("At this size, {} is {} as fast as {}.", kernel->name,
                       factor_words(library->ms / kernel->ms), library->name);
  }
  return fmt::format("{} reaches {} of the speed of {}.", kernel->name,
                     percent_words(library->ms / kernel->ms), library->name);
}

std::string library_words(const Recording& recording, const LibraryCall& work) {
  const std::string size = work.operands.empty() ? ""
                                                 : fmt::format(", where {} {} {}", work.operands.back().name,
                                                               work.operands.back().is_matrix ? "is" : "has",
                                                               size_words(work.operands.back()));
  return fmt::format(
      "Line {} computes {}{}. The library's kernels are closed, so the estimate comes from the "
      "call's sizes and the card's rates.",
      recording.calls[work.call].line.line, work.formula, size);
}

std::pair<std::string, std::string> why_no_estimates(const Recording& recording) {
  const bool has_work = std::ranges::any_of(
      recording.calls, [&](const Call& call) { return call.succeeded() && work_kind(recording, call); });
  if (!has_work) return {"Nothing to time", "The program ran no kernel and made no copy."};
  if (std::ranges::any_of(recording.launches,
                          [](const Launch& launch) { return launch.hardware.has_value(); }))
    return {"This run has no estimates", "It ran on a real GPU. Only the simulator estimates times."};
  if (recording.ending != Ending::exited)
    return {"This run has no estimates", "No kernel or copy ran to its end."};
  return {"This run has no estimates", "It was recorded without them. Run the program again to get them."};
}

std::string advice_words(const Launch& launch) {
  const LaunchEstimate& estimate = *launch.estimate;
  if (!is_too_small(launch)) return estimate.advice.text;
  return fmt::format("This launch is too small to show its speed: any launch costs {}.",
                     time_words(alone_ms(estimate, Resource::launch_overhead)));
}

std::string migration_words(const Recording& recording, const Launch& launch) {
  const auto& span = recording.calls[launch.call].estimate;
  const bool is_managed = std::ranges::any_of(launch.uses, [&](const BufferUse& use) {
    return recording.buffers[use.buffer].space == Space::managed;
  });
  if (!span || !is_managed || span->end_ms - span->start_ms < 1.1 * launch.estimate->ms) return "";
  return fmt::format("With the time for managed memory to reach the device, it takes {}.",
                     time_words(span->end_ms - span->start_ms));
}

std::string larger_run_words(const LargerRun& larger) {
  std::vector<std::string> values;
  values.reserve(larger.parameters.size());
  for (const auto& [name, value] : larger.parameters) values.push_back(name + " = " + grouped(value));
  if (!values.empty()) return fmt::format("Run it large, with {}.", listed(values));
  if (!larger.can_grow) return "";
  return "To see more than that, make its arrays and its grid larger. Any size that comes from lab::param "
         "has a slider.";
}

std::string copy_words(const Recording& recording, const Call& call, double ms) {
  constexpr std::uint64_t small_copy = 256 << 10;
  const std::string rate = bandwidth_words(static_cast<double>(call.bytes) / ms / 1e6);
  std::string words =
      fmt::format("Line {} {} {} at {}.", call.line.line, call.kind == CallKind::fill ? "fills" : "copies",
                  counted(call.bytes, "byte"), rate);
  const auto kind = work_kind(recording, call);
  if (kind != WorkKind::upload && kind != WorkKind::download) return words;
  if (call.bytes < small_copy)
    return words + " So small a copy is mostly overhead: one large copy is faster than many small ones.";
  const auto& host = kind == WorkKind::upload ? call.source : call.target;
  if (host && recording.buffers[host->buffer].space == Space::pinned)
    return words + " The bus limits it. In a stream of its own, it can overlap a kernel.";
  return words + " Ordinary host memory is copied twice on the way. Memory from cudaMallocHost is faster.";
}

Waves::Waves(const Launch& launch, const CardSummary& card)
    : multiprocessors(std::max(card.multiprocessors, 1U)),
      room(std::max(launch.estimate->occupancy.blocks_per_multiprocessor, 1U)),
      warps_per_block(std::max<std::uint64_t>((launch.block.count() + warp_size - 1) / warp_size, 1)),
      warp_slots(std::max(launch.estimate->occupancy.most_warps_per_multiprocessor, 1U)) {
  const std::uint64_t blocks = std::max<std::uint64_t>(launch.grid.count(), 1);
  count = (blocks - 1) / blocks_in_full() + 1;
  blocks_in_last = blocks - (count - 1) * blocks_in_full();
}

std::uint64_t Waves::blocks_on(std::uint64_t multiprocessor, std::uint64_t wave) const {
  if (wave + 1 < count) return room;
  return blocks_in_last / multiprocessors + (multiprocessor < blocks_in_last % multiprocessors ? 1 : 0);
}

std::string wave_words(const Launch& launch, const CardSummary& card) {
  const Waves waves(launch, card);
  const std::uint64_t blocks = launch.grid.count();
  if (blocks < waves.multiprocessors) {
    return fmt::format("With {}, {} of the {} multiprocessors {} idle.", counted(blocks, "block"),
                       waves.multiprocessors - blocks, waves.multiprocessors,
                       waves.multiprocessors - blocks == 1 ? "is" : "are");
  }
  const std::string last = percent_words(static_cast<double>(waves.blocks_in_last) / waves.blocks_in_full());
  if (waves.count == 1) {
    return fmt::format("All {} run at once, in {} of the room on {}.", counted(blocks, "block"), last,
                       counted(waves.multiprocessors, "multiprocessor"));
  }
  return fmt::format("{} run in {} of {}, on {}. The last wave is {} full.", counted(blocks, "block"),
                     counted(waves.count, "wave"), grouped(waves.blocks_in_full()),
                     counted(waves.multiprocessors, "multiprocessor"), last);
}

std::string occupancy_words(const Launch& launch, const CardSummary& card) {
  const Waves waves(launch, card);
  const std::uint64_t warps = waves.room * waves.warps_per_block;
  return fmt::format(
      "A multiprocessor has room for {} of {}: {} of its {} warps, or {} occupancy.{}",
      counted(waves.room, "block"), counted(waves.warps_per_block, "warp"), warps, waves.warp_slots,
      percent_words(static_cast<double>(warps) / waves.warp_slots),
      warps >= waves.warp_slots ? "" : " " + occupancy_limit_words(launch.estimate->occupancy));
}

std::string roofline_words(const LaunchEstimate& estimate, const CardSummary& card) {
  const double seconds = estimate.ms / 1e3;
  const double bandwidth = estimate.device_memory_bytes / seconds;
  std::string memory = bandwidth > 0 ? fmt::format("It uses {} of device memory's {}.",
                                                   percent_words(bandwidth / card.memory_bandwidth),
                                                   bandwidth_words(card.memory_bandwidth / 1e9))
                       : estimate.requested_bytes > 0 ? "The caches hold all that it uses."
                                                      : "It uses no global memory.";
  if (bandwidth > 0 && estimate.requested_bytes / seconds > card.memory_bandwidth)
    memory += " Its threads ask for more, which the caches supply.";
  if (estimate.flops <= 0) return "It does no floating-point arithmetic. " + memory;
  const double rate = estimate.flops / seconds;
  if (estimate.tensor_peak_flops > 0) {
    return fmt::format("It reaches {}, {} of the tensor cores' peak for its types. {}", flops_words(rate),
                       percent_words(rate / estimate.tensor_peak_flops), memory);
  }
  // Pairs of halves can do that, and so can tensor cores in a recording that lacks their peak.
  if (rate > card.peak_flops)
    return fmt::format("It reaches {}, which is above the peak for floats. {}", flops_words(rate), memory);
  return fmt::format("It reaches {}, {} of the peak for floats. {}", flops_words(rate),
                     percent_words(rate / card.peak_flops), memory);
}

std::string flops_words(double per_second) {
  constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  for (; per_second >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) per_second /= 1000;
  return fmt::format("{:.3g} {}FLOP/s", per_second, prefixes.at(prefix));
}

}  // namespace stridelab::views
