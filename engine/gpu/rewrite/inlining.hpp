#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/rewrite/writer.hpp"
#include "ptx/module.hpp"

namespace stridelab::gpu {

/// The body of one of the probe's functions, as a block that does what a call to it would. ptxas inlines
/// nothing itself, and would never see that most of the arguments are constants.
std::string inlined(const ptx::Module& probe, std::string_view function, const std::vector<Value>& arguments,
                    const std::optional<Value>& result);

}  // namespace stridelab::gpu
