#pragma once

#include "device/events.hpp"
#include "runtime/run.hpp"

namespace stridelab::runtime {

/// Passes a launch's events on, and then shows each store to a lesson's hook.
class StoreHook final : public Observer {
 public:
  StoreHook(Observer& next, const Memory& memory, const LessonHooks& hooks)
      : next_(next), memory_(memory), hooks_(hooks) {}

  void accessed(const Access& access) override {
    next_.accessed(access);
    if (access.op == Op::read || access.space == Space::shared || access.space == Space::local) return;
    const Allocation* allocation = memory_.nearest(memory_.buffer(access.buffer).address);
    if (allocation != nullptr && !allocation->freed()) hooks_.stored(access, *allocation);
  }

  void block_started(std::uint64_t block, std::uint32_t slot) override { next_.block_started(block, slot); }
  void block_ended(std::uint64_t block, std::uint32_t slot) override { next_.block_ended(block, slot); }
  void local_created(WarpId warp, std::uint32_t slot, LaneMask lanes, BufferId id) override {
    next_.local_created(warp, slot, lanes, id);
  }
  void barrier_passed(std::uint64_t block, std::uint32_t slot, SourceLine line,
                      std::span<const LaneMask> lanes) override {
    next_.barrier_passed(block, slot, line, lanes);
  }
  void warp_synced(WarpId warp, std::uint32_t slot, LaneMask lanes) override {
    next_.warp_synced(warp, slot, lanes);
  }
  void fenced(WarpId warp, std::uint32_t slot, LaneMask lanes, Scope scope) override {
    next_.fenced(warp, slot, lanes, scope);
  }
  void assigned(const Assignment& assignment) override { next_.assigned(assignment); }
  void faulted(const Fault& fault) override { next_.faulted(fault); }
  void finished(std::span<const LineActivity> lines) override { next_.finished(lines); }
  bool wants_passes() const override { return next_.wants_passes(); }
  bool wants_assignments() const override { return next_.wants_assignments(); }

 private:
  Observer& next_;
  const Memory& memory_;
  const LessonHooks& hooks_;
};

}  // namespace stridelab::runtime
