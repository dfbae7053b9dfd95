#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "recording/source.hpp"

// What a run would have taken on a card, according to the model in engine/timing. Nothing here was measured,
// so whatever shows these times must call them estimates and name the card. Marks never depend on them.
namespace stridelab {

/// The card that a program was built and estimated for, as far as views need to know it.
struct CardSummary {
  std::string name;            ///< As `--card` takes it: "h100". Empty in a recording that names no card.
  std::string title;           ///< For people: "H100".
  bool is_calibrated = false;  ///< If false, its rates come from a data sheet and are unverified.
  std::uint32_t multiprocessors = 0;
  double peak_flops = 0;        ///< Single-precision operations a second, with a multiply-add as two.
  double memory_bandwidth = 0;  ///< Bytes a second.
};

/// Something that a launch may have to wait for.
enum class Resource : std::uint8_t {
  launch_overhead,
  block_starts,
  issue_slots,
  arithmetic,
  l1_and_shared,
  l2,
  device_memory,
  latency,
  atomics,
  bus,
};
inline constexpr std::size_t resource_count = static_cast<std::size_t>(Resource::bus) + 1;

/// What keeps more blocks from running on one multiprocessor at once.
enum class OccupancyLimit : std::uint8_t { warps, blocks, registers, shared_memory };

/// How a launch's blocks fill the card. The number of waves follows from the grid and the card.
struct LaunchOccupancy {
  std::uint32_t registers_per_thread = 0;  ///< Of the optimised build, according to ptxas.
  std::uint32_t shared_bytes_per_block = 0;
  std::uint32_t blocks_per_multiprocessor = 0;
  std::uint32_t most_warps_per_multiprocessor = 0;  ///< The card's limit.
  OccupancyLimit limit = OccupancyLimit::warps;
};

/// Why a launch takes as long as it does, and what would help.
struct SpeedAdvice {
  SourceLine line;                    ///< The student's line that costs most, if one does.
  std::string text;                   ///< Whole sentences, which name that line and any improved time.
  std::optional<double> improved_ms;  ///< The estimate for the launch with the advice followed.
};

struct LaunchEstimate {
  double ms = 0;  ///< As two events around the launch would measure it.
  Resource limit = Resource::launch_overhead;
  std::array<double, resource_count> alone_ms{};  ///< What each resource would need alone.
  double flops = 0;                               ///< Floating-point operations, for the roofline.
  double requested_bytes = 0;                     ///< What the threads asked of global memory.
  double device_memory_bytes = 0;                 ///< What the caches passed on to device memory.
  LaunchOccupancy occupancy;
  SpeedAdvice advice;
  /// If tensor cores do most of `flops`, their peak in operations a second for the types used. Otherwise 0.
  double tensor_peak_flops = 0;
};

/// When a call's work would run, in milliseconds since the program began.
struct EstimatedSpan {
  double issued_ms = 0;  ///< When the host made the call.
  double start_ms = 0;
  double end_ms = 0;
};

}  // namespace stridelab
