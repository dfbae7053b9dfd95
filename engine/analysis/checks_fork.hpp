#pragma once

#include <memory>

#include "analysis/launch_checks.hpp"
#include "device/forking_observer.hpp"

namespace stridelab::analysis {

/// The fork counts all accesses, and checks those to shared and local memory, which concern one block alone.
/// Those to allocations are checked by `checks` when it commits. It words no findings: on meeting one, it
/// refuses to commit. `checks` must have seen no fence.
std::unique_ptr<ObserverFork> fork_checks(LaunchChecks& checks, const Memory& memory);

}  // namespace stridelab::analysis
