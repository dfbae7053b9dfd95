#pragma once

#include "analysis/launch_scope.hpp"

namespace stridelab::analysis {

/// Puts into words a launch that could not end, or that did not end within its budget.
Finding describe_timeout(const LaunchScope& scope, const Fault& fault, const fault::Timeout& timeout);

}  // namespace stridelab::analysis
