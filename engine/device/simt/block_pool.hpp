#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "device/simt/regions.hpp"
#include "ir/special_registers.hpp"

namespace stridelab::simt {

/// Sets up a launch's blocks and warps, and reuses the memory of those that have ended.
class BlockPool {
 public:
  BlockPool(LaunchState& launch, const Regions& regions);

  /// Starts a block. Its warps get their contexts later, from `start_warp`.
  Block& start_block(std::uint64_t number);
  void end_block(Block& block);
  void start_warp(const Block& block, Warp& warp);
  void end_warp(Warp& warp);

  /// Roughly how much of the host's memory a block takes while it is resident.
  std::uint64_t bytes_for_each_block() const;

 private:
  WarpContext* make_context();
  void fill_launch_constants(RegisterFile& registers) const;

  LaunchState& launch_;
  ir::WarpFacts facts_;
  std::vector<std::array<PerLane<std::uint32_t>, 3>> thread_indices_;  ///< For each warp.
  /// The registers that are filled for each warp, with their offsets.
  std::vector<std::pair<const ir::SpecialRegister*, std::uint32_t>> warp_constants_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<Block*> idle_blocks_;
  std::vector<std::unique_ptr<WarpContext>> contexts_;
  std::vector<WarpContext*> idle_contexts_;
};

}  // namespace stridelab::simt
