#include "sim/trial.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "sim/block_runner.hpp"

namespace stridelab::sim {
namespace {

/// The run's allocations as a trial sees them. A page is copied when it is first written.
class ScratchMemory final : public simt::Speculation {
 public:
  Strategy strategy_for(const Allocation& /*allocation*/, simt::Usage usage) override {
    return {.pages = usage == simt::Usage::read ? &for_reads_ : &for_writes_};
  }
  void require_unwritten(const Allocation& /*allocation*/) const override {}
  void defer(const action::MemoryAccess& /*access*/, std::byte* /*data*/, const simt::Offsets& /*offsets*/,
             LaneMask /*lanes*/, const std::byte* /*values*/) override {}
  void defer_store(std::byte* /*first*/, const simt::AccessForm& /*form*/,
                   const std::byte* /*values*/) override {}

  std::byte* redirect(PageTable& table, std::byte* data, LaneMask lanes, std::uint32_t /*width*/,
                      simt::Offsets& offsets, simt::AddressPattern& pattern) override {
    const bool writes = &table == &for_writes_;
    if (std::ranges::find(written_, data) == written_.end()) {
      if (!writes) return data;
      written_.push_back(data);
    }
    // A trial that forgets its old writes may go astray, but one that kept them all could double the run's
    // memory.
    if (pages_.size() > most_pages) {
      pages_.clear();
      recent_ = {};
    }
    const std::int64_t page = offsets[first_lane(lanes) % warp_size] / page_bytes;
    const std::int64_t last = offsets[std::bit_width(lanes >> 1)] / page_bytes;
    if (pattern.evenly_spaced && page == last) return data + shift_of(data + page * page_bytes, writes);
    pattern.evenly_spaced = false;
    for_each_lane(lanes, [&](std::uint32_t lane) {
      offsets[lane] += shift_of(data + offsets[lane] / page_bytes * page_bytes, writes);
    });
    return data;
  }

 private:
  static constexpr std::int64_t page_bytes = 256;
  static constexpr std::size_t most_pages = 1 << 17;
  /// The extra bytes are for a misaligned access that starts at the end of the page.
  using Page = std::array<std::byte, page_bytes + 32>;

  struct Recent {
    const std::byte* home = nullptr;
    std::int64_t shift = 0;
  };

  /// How far the page's copy lies from the page, or 0 if it has none.
  std::int64_t shift_of(const std::byte* home, bool writes) {
    Recent& recent = recent_[reinterpret_cast<std::uintptr_t>(home) / page_bytes % recent_.size()];
    if (recent.home == home && (recent.shift != 0 || !writes)) return recent.shift;
    auto found = pages_.find(home);
    if (found == pages_.end() && writes) {
      found = pages_.try_emplace(home).first;
      // An allocation's storage is a whole number of the host's pages, so a full page lies within it.
      std::memcpy(found->second.data(), home, page_bytes);
    }
    const std::byte* const place = found == pages_.end() ? home : found->second.data();
    recent = {home, reinterpret_cast<std::intptr_t>(place) - reinterpret_cast<std::intptr_t>(home)};
    return recent.shift;
  }

  // These stay empty. Which of them an access is given tells whether it writes.
  PageTable for_reads_;
  PageTable for_writes_;
  std::vector<const std::byte*> written_;  ///< The storage of the allocations that have copied pages.
  std::unordered_map<const std::byte*, Page> pages_;
  std::array<Recent, 61> recent_{};
};

/// Returns whether the block ended.
bool run_alone(simt::LaunchState& launch, BlockRunner& runner, std::uint64_t number) {
  // A block may wait for its own warps, or merely be long. If it seems to wait in so many rounds, it is for
  // another block.
  constexpr int most_idle_rounds = 16;
  simt::Block& block = runner.start(number);
  for (int idle_rounds = 0; block.live_threads != 0 && idle_rounds < most_idle_rounds;) {
    const std::uint64_t changes = launch.changes;
    const std::uint64_t instructions = launch.result.instructions;
    const bool waits = runner.run(block);
    const bool has_worked =
        launch.changes != changes || launch.result.instructions > instructions + (1 << 16);
    idle_rounds = waits && !has_worked ? idle_rounds + 1 : 0;
  }
  return block.live_threads == 0;
}

}  // namespace

TrialResult run_trial(const DeviceContext& context, ir::Kernel& kernel, const LaunchRequest& request,
                      std::uint32_t multiprocessors, std::span<const std::uint64_t> blocks,
                      TrialObserver& observer) {
  ScratchMemory scratch;
  simt::LaunchState launch{.device = context,
                           .kernel = kernel,
                           .request = request,
                           .observer = observer,
                           .multiprocessors = multiprocessors,
                           .speculation = &scratch,
                           .is_trial = true};
  Heap unused(context.memory);
  BlockRunner runner(launch, unused, [&](const simt::Warp&) {
    if (request.stop.stop_requested() || launch.result.instructions >= request.instruction_budget ||
        launch.result.error != LaunchResult::Error::none)
      throw simt::LaunchEnded{};
    if (request.progress) request.progress(0);
    return next_poll_after(launch.result.instructions);
  });
  runner.interpreter().report_paths_to(observer);
  bool is_complete = true;
  for (const std::uint64_t number : blocks) {
    try {
      is_complete &= run_alone(launch, runner, number);
    } catch (const simt::SpeculationFailed&) {
      is_complete = false;
    } catch (const simt::LaunchEnded&) {
      return {launch.result.instructions, false};
    }
  }
  return {launch.result.instructions, is_complete && launch.result.error == LaunchResult::Error::none};
}

}  // namespace stridelab::sim
