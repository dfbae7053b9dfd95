#include "device/simt/block_pool.hpp"

#include <algorithm>
#include <utility>

namespace stridelab::simt {

BlockPool::BlockPool(LaunchState& launch, const Regions& regions)
    : launch_(launch),
      facts_{.grid = launch.request.grid,
             .block = launch.request.block,
             .launch = launch.number,
             .grid_workspace = launch.request.cooperative ? launch.kernel.grid_workspace : 0,
             .dynamic_shared_bytes = static_cast<std::uint32_t>(launch.request.dynamic_shared_bytes),
             .shared_bytes = static_cast<std::uint32_t>(regions.shared_bytes()),
             .multiprocessors = launch.multiprocessors},
      thread_indices_((facts_.block.count() + warp_size - 1) / warp_size) {
  for (const auto& [constant, slot] : launch.kernel.warp_constants)
    warp_constants_.emplace_back(&ir::special_register(constant.value), slot.offset);
  Index3 index;
  for (auto& [xs, ys, zs] : thread_indices_) {
    for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
      xs[lane] = index.x;
      ys[lane] = index.y;
      zs[lane] = index.z;
      if (++index.x == facts_.block.x) index = {0, index.y + 1, index.z};
      if (index.y == facts_.block.y) index = {0, 0, index.z + 1};
    }
  }
}

std::uint64_t BlockPool::bytes_for_each_block() const {
  const ir::Kernel& kernel = launch_.kernel;
  const std::uint64_t warp = sizeof(WarpContext) + kernel.register_file_bytes +
                             kernel.info.local_bytes * warp_size + kernel.loops.size() * sizeof(LoopState);
  return sizeof(Block) + facts_.shared_bytes + warp * thread_indices_.size();
}

Block& BlockPool::start_block(std::uint64_t number) {
  if (idle_blocks_.empty()) {
    blocks_.push_back(std::make_unique<Block>());
    blocks_.back()->slot = blocks_.size() - 1;
    blocks_.back()->warps.resize(thread_indices_.size());
    idle_blocks_.push_back(blocks_.back().get());
  }
  Block& block = *idle_blocks_.back();
  idle_blocks_.pop_back();
  block.index = number;
  block.coordinates = facts_.grid.at(block.index);
  block.live_threads = facts_.block.count();
  block.shared.assign(facts_.shared_bytes, launch_.request.zeroes_shared_memory ? std::byte{0} : poison);
  for_each_lane(std::exchange(block.barriers_in_use, 0),
                [&](std::uint32_t index) { block.barriers[index] = {}; });
  for (std::uint32_t index = 0; index < block.warps.size(); ++index) {
    Warp& warp = block.warps[index];
    warp.id = {block.index, index};
    warp.launched = warp.live =
        all_lanes >> (warp_size - std::min(warp_size, block.live_threads - index * warp_size));
    warp.paths.assign(1, {launch_.kernel.entry, warp.launched});
    warp.cycling = 0;
  }
  block.counts_passes = launch_.observer.wants_passes();
  block.reports_assignments = launch_.observer.wants_assignments();
  block.reports_forms = !block.counts_passes && !launch_.observer.wants_all_offsets();
  launch_.observer.block_started(block.index, block.slot);
  return block;
}

void BlockPool::end_block(Block& block) {
  launch_.observer.block_ended(block.index, block.slot);
  idle_blocks_.push_back(&block);
}

void BlockPool::start_warp(const Block& block, Warp& warp) {
  if (idle_contexts_.empty()) idle_contexts_.push_back(make_context());
  warp.context = idle_contexts_.back();
  idle_contexts_.pop_back();
  facts_.warp = warp.id;
  facts_.block_index = block.coordinates;
  facts_.thread_indices = &thread_indices_[warp.id.warp];
  for (const auto& [special, offset] : warp_constants_)
    special->fill(facts_, warp.registers().lanes<std::uint32_t>(offset));
}

void BlockPool::end_warp(Warp& warp) {
  WarpContext& context = *std::exchange(warp.context, nullptr);
  context.local.clear();
  if (std::exchange(context.has_called, false)) {
    for (CallStack& stack : context.stacks) {
      stack.calls.clear();
      stack.saved.clear();
    }
  }
  idle_contexts_.push_back(&context);
}

WarpContext* BlockPool::make_context() {
  WarpContext& context = *contexts_.emplace_back(std::make_unique<WarpContext>());
  context.registers.resize(launch_.kernel.register_file_bytes);
  context.loops.resize(launch_.kernel.loops.size());
  fill_launch_constants(context.registers);
  return &context;
}

void BlockPool::fill_launch_constants(RegisterFile& registers) const {
  for (const auto& [constant, slot] : launch_.kernel.launch_constants) {
    if (constant.kind == ir::Constant::Kind::special) {
      ir::special_register(constant.value).fill(facts_, registers.lanes<std::uint32_t>(slot.offset));
    } else {
      const bool is_literal = constant.kind == ir::Constant::Kind::literal;
      registers.fill(slot, all_lanes, is_literal ? constant.value : launch_.parameter(constant));
    }
  }
}

}  // namespace stridelab::simt
