#include "ir/repeatability.hpp"

#include <algorithm>

#include "ir/special_registers.hpp"

namespace stridelab::ir {
namespace {

/// Whether an action depends on nothing but its operands, memory and textures, and changes only memory.
bool is_repeatable_action(const Action& action) {
  using namespace action;
  return std::visit(
      Overloaded{[]<OneOf<ReadClock, Print, Allocate, Free, RuntimeCall> What>(const What&) { return false; },
                 []<OneOf<Compute, Move, MemoryAccess, Barrier, Exchange, MultiplyMatrices, CopySync, Fence,
                          ActiveMask, Sleep, Sample, Extent, SurfaceAddress, Assign, CheckSet, CreateLocal,
                          CheckStack, action::Call, Receive>
                        What>(const What&) { return true; },
                 []<Terminator What>(const What&) { return true; }},
      action.what);
}

bool is_launch_number(const PlacedConstant& placed) {
  return placed.constant.kind == Constant::Kind::special &&
         placed.constant.value == find_special_register("%gridid");
}

}  // namespace

void judge_repeatability(Kernel& kernel) {
  kernel.info.is_repeatable = std::ranges::all_of(kernel.actions, is_repeatable_action) &&
                              std::ranges::none_of(kernel.launch_constants, is_launch_number);
  kernel.info.polls = std::ranges::any_of(kernel.loops, &Loop::polls);
}

}  // namespace stridelab::ir
