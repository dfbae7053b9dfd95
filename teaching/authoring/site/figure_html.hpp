#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

#include "export/export_view.hpp"
#include "session/figure.hpp"

namespace stridelab::site {

/// Chooses at most `count` of a slider's values, in ascending order. The value that it opens with comes
/// first, then its ends, then the numbers that the caption mentions, and then round numbers that fill the
/// gaps.
std::vector<std::int64_t> slider_stops(const Slider& slider, std::int64_t opening, std::string_view caption,
                                       std::size_t count);

/// Draws a figure at the width of `size`, and sets the height to what that needs.
views::Drawing draw_at_width(const session::LiveFigure& figure, const views::View& view,
                             exports::PageSize& size);

struct DrawnFigure {
  std::string html;  ///< The sliders and the opening picture, which needs no script.
  std::string data;  ///< The pictures for every stop, for the end of the page.
};

/// Runs a figure at each combination of its sliders' stops, of which there are at most `most_stops`, and
/// draws each for a wide screen and for a phone. Throws an Error if a run fails.
DrawnFigure draw_stops(session::LiveFigure figure, const book::Block& block, session::FigureRunner& runner,
                       const views::Theme& theme, std::size_t most_stops, const std::stop_token& stop);

}  // namespace stridelab::site
