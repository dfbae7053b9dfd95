#include "gpu/log_player.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "device/simt/barriers.hpp"
#include "device/simt/exchanges.hpp"
#include "device/simt/printing.hpp"
#include "device/simt/runtime_calls.hpp"

namespace stridelab::gpu {
namespace {

constexpr std::uint64_t most_block_runs = 1 << 20;

/// Reads a record's columns in turn. Each has an entry only for the lanes that took part.
class Columns {
 public:
  explicit Columns(const Record& record)
      : lanes_(record.lanes),
        next_(reinterpret_cast<const std::byte*>(&record) +
              Record::bytes(record.flags & Record::ticketed, 0, 0)) {}

  template <class T>
  void take(PerLane<T>& values) {
    const auto* entry = reinterpret_cast<const T*>(next_);
    next_ += Record::rounded(sizeof(T) * std::popcount(lanes_));
    if (lanes_ == all_lanes) return void(std::copy_n(entry, warp_size, values.begin()));
    for_each_lane(lanes_, [&](std::uint32_t lane) { values[lane] = *entry++; });
  }

 private:
  LaneMask lanes_;
  const std::byte* next_;
};

/// The log says what runs next, so only the paths that are waiting need to be kept.
void forget_ready_paths(simt::Warp& warp) {
  std::erase_if(warp.paths, [](const simt::Path& path) { return path.state == simt::Path::State::ready; });
}

}  // namespace

LogPlayer::LogPlayer(simt::LaunchState& launch, CheckedKernel& kernel, AccessMonitor& monitor)
    : launch_(launch),
      kernel_(kernel),
      monitor_(monitor),
      memory_(launch),
      block_pool_(launch, memory_.regions()),
      runs_(std::min(launch.request.grid.count(), most_block_runs)) {}

simt::Block& LogPlayer::start_block(const ChunkHeader& header) {
  if (header.block < runs_.size())
    runs_[header.block] = {header.block, header.multiprocessor, header.time_ns};
  return block_pool_.start_block(header.block);
}

std::vector<BlockRun> LogPlayer::block_runs() const {
  std::vector<BlockRun> runs = runs_;
  std::erase_if(runs, [](const BlockRun& run) { return run.end_ns == 0; });
  const std::uint64_t first = runs.empty() ? 0 : std::ranges::min(runs, {}, &BlockRun::start_ns).start_ns;
  for (BlockRun& run : runs) {
    run.end_ns = std::max(run.end_ns, run.start_ns) - first;
    run.start_ns -= first;
  }
  return runs;
}

void LogPlayer::unpack(const Record& record, const std::vector<ir::Slot>& logged,
                       simt::RegisterFile& registers) const {
  Columns columns(record);
  auto& firsts = registers.lanes<std::uint64_t>(replay_slot::first.offset);
  if ((record.flags & Record::lists_firsts) != 0) {
    columns.take(firsts);
  } else {
    std::uint64_t next = record.base;
    for (std::uint64_t& first : firsts) first = std::exchange(next, next + record.stride);
  }
  auto& passes = registers.lanes<std::uint32_t>(replay_slot::pass.offset);
  (record.flags & Record::lists_passes) != 0 ? columns.take(passes) : passes.fill(record.pass);
  if (record.words == 0) return;
  for (const ir::Slot slot : logged) {
    if (slot.width == ir::Width::b32) {
      columns.take(registers.lanes<std::uint32_t>(slot.offset));
      continue;
    }
    std::array<PerLane<std::uint32_t>, 2> halves{};
    for (PerLane<std::uint32_t>& half : halves) columns.take(half);
    std::ranges::transform(halves[0], halves[1], registers.lanes<std::uint64_t>(slot.offset).begin(),
                           [](std::uint64_t low, std::uint64_t high) { return low | high << 32; });
  }
}

void LogPlayer::play(simt::Block& block, const Record& record) {
  simt::Warp& warp = block.warps.at(record.warp);
  if (warp.context == nullptr) block_pool_.start_warp(block, warp);
  const simt::Lanes lanes{block, warp, record.lanes};
  const std::vector<ir::Slot>& logged = kernel_.logged.at(record.site);
  ir::Action& action = kernel_.layout.actions[record.site];
  action.line = kernel_.lines.at(record.line);

  unpack(record, logged, warp.registers());
  record.site < common_sites ? play_common(record, action, lanes) : play_action(record, action, lanes);
}

void LogPlayer::play_action(const Record& record, const ir::Action& action, const simt::Lanes& lanes) {
  using namespace action;
  const Overloaded visitor{
      [&](const MemoryAccess& access) { play_access(record, access, lanes); },
      [&](const Assign&) {
        if (lanes.block.reports_assignments) launch_.assigned(action, lanes);
      },
      [&](const Barrier&) {
        forget_ready_paths(lanes.warp);
        simt::arrive_at_barrier(launch_, lanes, record.site);
      },
      [&](const Exchange&) { play_exchange(action, record.site, lanes); },
      [&](const CopySync& sync) { launch_.sync_copies(sync, action, lanes); },
      [&](const Fence& fence) {
        launch_.observer.fenced(lanes.warp.id, lanes.block.slot, lanes.mask, fence.scope);
      },
      [&](const CreateLocal&) { memory_.create_local(action, lanes); },
      [&](const Print&) { simt::print(launch_, memory_.regions(), action, lanes); },
      [&](const RuntimeCall&) { simt::replay_runtime_call(launch_, memory_.regions(), action, lanes); },
      [&](const Fail&) { simt::report_failure(launch_, memory_.regions(), action, lanes); },
      [&](const Unsupported& unsupported) { launch_.unsupported(action, lanes, unsupported.what); },
      [](const OneOf<Compute, Move, MultiplyMatrices, ActiveMask, ReadClock, Sleep, Sample, Extent,
                     SurfaceAddress, Allocate, Free, CheckSet, CheckStack, Call, Receive, Jump, Branch,
                     Switch, EnterLoop, Repeat, Return, Exit> auto&) {
        throw std::logic_error("A checked kernel logs no such action");
      },
  };
  std::visit(visitor, action.what);
}

void LogPlayer::play_common(const Record& record, const ir::Action& action, const simt::Lanes& lanes) {
  simt::Block& block = lanes.block;
  const std::uint64_t first = lanes.registers().get(replay_slot::first, first_lane(lanes.mask));
  switch (static_cast<CommonSite>(record.site)) {
    case overflow_site: launch_.overflow_stack(action, lanes.warp, lanes.mask);
    case heap_full_site: launch_.unsupported(action, lanes, "this much malloc() in kernels on a real GPU");
    case stray_site:
      launch_.set_error(LaunchResult::Error::illegal_address);
      return launch_.fault(action, lanes.warp, lanes.mask, fault::StrayAccess{first});
    case exit_site:
      if (block.index < runs_.size()) runs_[block.index].end_ns = std::max(runs_[block.index].end_ns, first);
      lanes.warp.live &= ~lanes.mask;
      block.live_threads -= std::popcount(lanes.mask);
      simt::open_full_barriers(launch_, block);
      if (lanes.warp.live == 0) block_pool_.end_warp(lanes.warp);
  }
}

void LogPlayer::play_access(const Record& record, const action::MemoryAccess& access,
                            const simt::Lanes& lanes) {
  const bool has_loaded = access.op == Op::read && record.words != 0;
  if (has_loaded) simt::pack_values(access, kernel_.logged[record.site], lanes, loaded_.data());
  monitor_.set_loaded_values(has_loaded ? loaded_.data() : nullptr);
  monitor_.set_element_bytes(access.element_bytes);
  memory_.access(record.site, lanes);
}

/// The record holds the mask and the lanes that took part. They have already met on the GPU, so any wait is
/// ended at once.
void LogPlayer::play_exchange(const ir::Action& action, std::uint32_t step, const simt::Lanes& lanes) {
  simt::RegisterFile& registers = lanes.registers();
  const auto& masks = registers.lanes<std::uint64_t>(replay_slot::first.offset);
  const std::uint32_t reporter = first_lane(lanes.mask);
  const LaneMask came = registers.get(replay_slot::operand(0, ir::Width::b32), reporter);
  for_each_lane(came, [&](std::uint32_t lane) {
    registers.set(action.sources[0], lane, masks[has_lane(lanes.mask, lane) ? lane : reporter]);
  });
  if (!simt::exchange(launch_, {lanes.block, lanes.warp, came}, step)) {
    while (simt::force_exchanges(launch_, lanes.block)) continue;
  }
  forget_ready_paths(lanes.warp);
}

}  // namespace stridelab::gpu
