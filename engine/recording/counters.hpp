#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "recording/source.hpp"

namespace stridelab {

/// The memory counters mean what they mean in Nsight Compute.
struct Counters {
  std::uint64_t global_load_requests = 0;
  std::uint64_t global_load_sectors = 0;
  std::uint64_t global_store_requests = 0;
  std::uint64_t global_store_sectors = 0;
  std::uint64_t global_atomic_requests = 0;
  std::uint64_t global_atomic_lanes = 0;
  std::uint64_t shared_load_requests = 0;
  std::uint64_t shared_load_wavefronts = 0;
  std::uint64_t shared_load_bank_conflicts = 0;
  std::uint64_t shared_store_requests = 0;
  std::uint64_t shared_store_wavefronts = 0;
  std::uint64_t shared_store_bank_conflicts = 0;
  std::uint64_t shared_atomic_requests = 0;
  std::uint64_t warp_steps = 0;    ///< How often a warp ran a stretch of code with no branch in it.
  std::uint64_t active_lanes = 0;  ///< Summed over those steps.

  Counters& operator+=(const Counters& other);
  bool operator==(const Counters&) const = default;
};

struct CounterField {
  std::string_view name;
  std::uint64_t Counters::* value;
};

/// Every counter, under the name that reports use.
inline constexpr auto counter_fields = std::to_array<CounterField>({
    {"global_load_requests", &Counters::global_load_requests},
    {"global_load_sectors", &Counters::global_load_sectors},
    {"global_store_requests", &Counters::global_store_requests},
    {"global_store_sectors", &Counters::global_store_sectors},
    {"global_atomic_requests", &Counters::global_atomic_requests},
    {"global_atomic_lanes", &Counters::global_atomic_lanes},
    {"shared_load_requests", &Counters::shared_load_requests},
    {"shared_load_wavefronts", &Counters::shared_load_wavefronts},
    {"shared_load_bank_conflicts", &Counters::shared_load_bank_conflicts},
    {"shared_store_requests", &Counters::shared_store_requests},
    {"shared_store_wavefronts", &Counters::shared_store_wavefronts},
    {"shared_store_bank_conflicts", &Counters::shared_store_bank_conflicts},
    {"shared_atomic_requests", &Counters::shared_atomic_requests},
    {"warp_steps", &Counters::warp_steps},
    {"active_lanes", &Counters::active_lanes},
});

inline Counters& Counters::operator+=(const Counters& other) {
  for (const CounterField& field : counter_fields) this->*field.value += other.*field.value;
  return *this;
}

struct LineCounters {
  SourceLine line;
  Counters counters;
};

}  // namespace stridelab
