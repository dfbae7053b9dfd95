#pragma once

#include <string>
#include <vector>

#include "gpu/study/sweep.hpp"

namespace stridelab::cli {

/// An SVG document: time, bandwidth and sectors side by side, or counters alone where there are no times.
std::string sweep_svg(const std::string& axis, const std::string& device,
                      const std::vector<SweepSeries>& all);

}  // namespace stridelab::cli
