#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "sim/execute/lane_loops.hpp"
#include "sim/execute/regions.hpp"

namespace stridelab::sim {

/// Carries out loads, stores and atomics, makes the bad ones harmless, and reports them all.
class MemoryUnit {
 public:
  explicit MemoryUnit(Launch& launch) : launch_(launch), regions_(launch) {}

  const Regions& regions() const { return regions_; }
  void access(Action& action, const Lanes& lanes);
  void create_local(const Action& action, const Lanes& lanes);

 private:
  /// One instruction, while it is being carried out.
  struct Request {
    Action& action;
    const action::Access& access;
    const Lanes& lanes;
    std::byte* values = nullptr;
    bool has_reported = false;
  };

  /// The lanes of a request that are meant for one region.
  struct Part {
    LaneMask lanes = 0;
    LaneMask outside = 0;
    LaneMask misaligned = 0;
    LaneMask unchanged = 0;
    Survey pattern;
  };

  Part sort_out(const Request& request, const Region& region, LaneMask lanes);
  void refuse(const Request& request, const Region& region, const Part& part);
  LaneMask transfer(const Request& request, const Region& region, const Part& part);
  LaneMask transfer_local(const Request& request, const Region& region, const Part& part);
  LaneMask update(const Request& request, const Region& region, LaneMask lanes);
  void report(Request& request, const Region& region, const Part& part);
  void grow_local(const Action& action, const Lanes& lanes, std::uint64_t bytes);

  static constexpr std::size_t widest = 32;

  Launch& launch_;
  Regions regions_;
  std::uint64_t local_bytes_ = 0;
  alignas(64) Offsets offsets_{};
  alignas(64) std::array<std::byte, widest * warp_size> values_{};
  alignas(64) std::array<std::byte, sizeof(std::uint64_t) * warp_size> previous_{};
};

}  // namespace stridelab::sim
