#pragma once

#include "pictures/views.hpp"

namespace stridelab::views {

/// A 3 × 3 stencil's arrows can still be followed, but no more than that.
inline constexpr std::size_t most_arrows_into_a_cell = 9;

/// Whether a flow has too many arrows to draw. A tree may have far more than a single cell.
bool would_tangle(const Flow& flow);
Color region_color(const Theme& theme, FlowRegion::Role role);

/// Draws a flow as its buffers, from the inputs on the left to the result on the right, with the elements
/// that take part highlighted. This is for a flow whose arrows would tangle.
void draw_flow_regions(Drawing& drawing, const View& view, const Flow& flow, Rect area);

/// Says of each written value in the view's flow what it was computed from. The result comes first.
std::vector<std::string> flow_sentences(const View& view);

}  // namespace stridelab::views
