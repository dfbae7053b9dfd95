#pragma once

#include <cstdint>
#include <vector>

#include "device/device.hpp"
#include "gpu/card_memory.hpp"
#include "gpu/rewrite/checked_kernel.hpp"

namespace stridelab::gpu {

/// Tells the probe where a launch's memory, parameters and textures are, and gives it a fresh Status.
class LaunchTables {
 public:
  LaunchTables(Card& card, const DeviceContext& context) : card_(card), context_(context), room_(card) {}

  /// Writes the tables to the card. The caller must still fill in the log, the heap and the budgets of the
  /// settings that this returns.
  ProbeSettings write(const CheckedKernel& kernel, const LaunchRequest& request,
                      const std::vector<Mapping>& mappings, std::uint64_t heap_used);

 private:
  std::vector<TextureEntry> make_textures(const CheckedKernel& kernel, const std::vector<Mapping>& mappings);

  Card& card_;
  const DeviceContext& context_;
  Scratch room_;
};

}  // namespace stridelab::gpu
