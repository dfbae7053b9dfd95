#pragma once

#include "ir/kernel.hpp"

namespace stridelab::ir {

/// Fills in KernelInfo::is_repeatable and KernelInfo::polls, from all the code that the kernel can reach.
void judge_repeatability(Kernel& kernel);

}  // namespace stridelab::ir
