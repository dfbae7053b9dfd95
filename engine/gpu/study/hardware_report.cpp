#include "gpu/study/hardware_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "gpu/checked_launch.hpp"
#include "support/words.hpp"

namespace stridelab {
namespace {

constexpr std::size_t most_entries = 24;

std::string describe(const MeasuredTime& time) {
  std::string text =
      fmt::format("{:.4f} ms ({:.4f} to {:.4f} over {}), {:.1f} GB/s", time.median_ms, time.fastest_ms,
                  time.slowest_ms, counted(time.repeats, "repeat"), time.gb_per_s());
  if (time.peak_gb_per_s > 0) {
    text += fmt::format(", {:.0f}% of the card's {:.0f}", 100 * time.gb_per_s() / time.peak_gb_per_s,
                        time.peak_gb_per_s);
  }
  return text;
}

std::string describe(const Launch& launch) {
  const HardwareRun& run = *launch.hardware;
  if (!run.timing) return fmt::format("  {}\n    not timed: {}\n", spelling(launch), run.why_untimed);
  std::set<std::uint32_t> used;
  for (const BlockRun& block : run.blocks) used.insert(block.multiprocessor);
  return fmt::format(
      "  {}\n    {}\n    on {} of {}, each with room for {} ({:.0f}% occupancy, {} a thread)\n"
      "    {:.4f} ms with the checks that the findings and counters come from\n",
      spelling(launch), describe(*run.timing), used.size(), counted(run.multiprocessors, "multiprocessor"),
      counted(run.blocks_per_multiprocessor, "block"), 100 * run.occupancy,
      counted(run.registers, "register"), run.checked_ms);
}

std::string describe_copy(const Recording& recording, const Call& call) {
  return fmt::format("  {} on line {}: {} from {} to {}\n    {}\n", call.function, call.line.line,
                     counted(call.bytes, "byte"), recording.buffers.at(call.source->buffer).name,
                     recording.buffers.at(call.target->buffer).name, describe(*call.timing));
}

std::string times(const Recording& recording) {
  std::string text = "Times, of the kernels as nvcc built them and without the lab's checks:\n";
  std::size_t entries = 0;
  for (const Call& call : recording.calls) {
    const Launch* launch = call.launch ? &recording.launches.at(*call.launch) : nullptr;
    const bool has_entry =
        launch != nullptr ? launch->hardware.has_value() : call.timing && call.source && call.target;
    if (!has_entry || ++entries > most_entries) continue;
    text += launch != nullptr ? describe(*launch) : describe_copy(recording, call);
  }
  if (entries > most_entries) text += fmt::format("  and {} more\n", entries - most_entries);
  return text;
}

}  // namespace

std::string hardware_report(const Recording& recording) {
  if (std::ranges::none_of(recording.launches,
                           [](const Launch& launch) { return launch.hardware.has_value(); }))
    return "";
  std::string text = fmt::format("Ran on the {}. ", recording.device);
  text += recording.optimized ? times(recording) : "Add --optimized for its times.\n";
  const auto is_heap = [](const Buffer& buffer) { return buffer.name == gpu::heap_name; };
  if (std::ranges::any_of(recording.buffers, is_heap)) {
    text +=
        "Only the simulator finds out-of-bounds, use-after-free and bad-free in what a kernel got from "
        "malloc().\n";
  }
  return text;
}

}  // namespace stridelab
