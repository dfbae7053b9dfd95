#pragma once

#include <span>

#include "analysis/access_counter.hpp"

namespace stridelab::analysis {

/// Adds notes on uncoalesced accesses, bank conflicts and divergence, where they are marked enough to
/// learn from: at most one of each kind for a launch, on its worst line.
void add_speed_notes(LaunchScope& scope, std::span<const SiteCost> costs,
                     std::span<const LineActivity> activity);

}  // namespace stridelab::analysis
