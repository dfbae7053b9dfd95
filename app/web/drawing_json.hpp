#pragma once

#include <string>

#include "pictures/theme.hpp"
#include "web/painting.hpp"

namespace stridelab::web {

/// The name by which the page refers to a target.
std::string target_name(const views::Target& target, bool in_comparison);

/// Returns the protocol's `Drawing`. It is written straight out as text, since it has thousands of shapes and
/// is sent for each move of a slider.
std::string drawing_json(const Painting& painting, const views::Theme& theme);

}  // namespace stridelab::web
