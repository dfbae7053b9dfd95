// The shares and the counts of cycles here were fitted to the times of cuBLAS 13.1 and cuRAND 10.4 on an
// H200. Everything else comes from the card.
#include "libraries/estimate.hpp"

#include <algorithm>

#include "cards/card.hpp"
#include "cards/rates.hpp"
#include "support/round_up.hpp"

namespace stridelab::libraries {
namespace {

constexpr double share_of_peak = 0.78;
constexpr double share_of_bandwidth = 0.9;
/// A product's kernels work on tiles of the result, and do a whole tile's arithmetic even at an edge.
constexpr std::uint64_t result_tile = 64;

/// For one multiprocessor.
double multiply_adds_in_a_cycle(const Card& card, const Workload& workload) {
  // The cards that are built for double precision have tensor cores for it too.
  const bool has_double_tensors =
      workload.kind == Workload::Kind::product && 2 * card.double_units == card.float_units;
  switch (workload.arithmetic) {
    case Arithmetic::f32: return card.float_units;
    case Arithmetic::f64: return card.double_units * (has_double_tensors ? 2.0 : 1.0);
    case Arithmetic::tf32: return card.tensor_units / 2.0;
    case Arithmetic::f16_inputs: return card.tensor_units;
    case Arithmetic::i8_inputs: return card.tensor_units * 2.0;
  }
  return card.float_units;
}

double cycles_in_a_ms(const Card& card) { return card.device.clock_kilohertz; }

double peak_flops_in_a_ms(const Card& card, const Workload& workload) {
  return 2 * multiply_adds_in_a_cycle(card, workload) * card.device.multiprocessors * cycles_in_a_ms(card);
}

bool uses_tensor_cores(const Workload& workload) {
  return workload.kind == Workload::Kind::product && workload.arithmetic != Arithmetic::f32 &&
         workload.arithmetic != Arithmetic::f64;
}

double arithmetic_ms(const Card& card, const Workload& workload) {
  const double steady_ms = workload.flops / (share_of_peak * peak_flops_in_a_ms(card, workload));
  if (workload.kind != Workload::Kind::product) return steady_ms;
  const auto padding = [](std::int64_t size) {
    return static_cast<double>(round_up(size, result_tile)) / size;
  };
  const double padded_ms = steady_ms * padding(workload.m) * padding(workload.n);
  // A small product leaves much of the card idle, and a large one does so only as it starts and ends.
  constexpr double most_idle_cycles = 20'000;
  return padded_ms + std::min(2 * padded_ms, most_idle_cycles / cycles_in_a_ms(card));
}

/// The library's own host code takes about as long as a launch does, and a product's first chooses a kernel.
double overhead_ms(const Rates& rates, Workload::Kind kind) {
  const double launches = kind == Workload::Kind::streaming ? 1 : kind == Workload::Kind::product ? 2 : 5;
  return (rates.launch_overhead_us + launches * rates.queued_launch_us) / 1e3;
}

}  // namespace

LaunchEstimate estimate(const Card& card, const Workload& workload) {
  const Rates& rates = *card.rates;
  LaunchEstimate result{.flops = workload.flops, .requested_bytes = workload.bytes};
  if (uses_tensor_cores(workload)) result.tensor_peak_flops = 1e3 * peak_flops_in_a_ms(card, workload);
  const auto alone = [&](Resource resource) -> double& {
    return result.alone_ms.at(static_cast<std::size_t>(resource));
  };
  alone(Resource::launch_overhead) = overhead_ms(rates, workload.kind);
  alone(Resource::arithmetic) = arithmetic_ms(card, workload);
  alone(Resource::latency) = workload.serial_cycles / cycles_in_a_ms(card);
  alone(Resource::l2) = workload.bytes / rates.l2_read_gb_per_s / 1e6;
  if (workload.bytes > rates.l2_stream_share * card.device.l2_cache_bytes)
    result.device_memory_bytes = workload.bytes;
  alone(Resource::device_memory) =
      result.device_memory_bytes / (share_of_bandwidth * rates.memory_gb_per_s) / 1e6;
  result.ms =
      alone(Resource::launch_overhead) + std::max({alone(Resource::arithmetic) + alone(Resource::latency),
                                                   alone(Resource::l2), alone(Resource::device_memory)});
  result.limit = static_cast<Resource>(std::ranges::max_element(result.alone_ms) - result.alone_ms.begin());
  return result;
}

}  // namespace stridelab::libraries
