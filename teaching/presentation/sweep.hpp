#pragma once

#include "pictures/sweep_plot.hpp"
#include "presentation/screen.hpp"

// The plots of a sweep, which must have begun.
namespace stridelab::presentation {

Offer end_sweep_offer();
/// One for each quantity that can be varied.
std::vector<Offer> sweep_axis_offers(const Screen& screen);

/// Returns the index of the point whose values are shown: the `hovered` one, or else the one nearest to the
/// swept slider if that lies in the range, or else the last that every program has reached.
std::optional<std::size_t> shown_point(const Screen& screen, std::optional<std::size_t> hovered);
/// "At n = 1024".
std::string point_words(const session::SweepState& sweep, std::size_t place);
/// Returns each program's value at a point, in words. With two programs, the ratio of the larger value to the
/// smaller follows.
std::vector<std::string> sweep_readings(const session::SweepState& sweep, const views::SweepMeasure& measure,
                                        std::size_t place);
/// Gives the problem with the sweep or with the point at `place`. If there is none, it says whether the
/// numbers come from a GPU or the simulator.
Note sweep_footnote(const Screen& screen, std::optional<std::size_t> place);

}  // namespace stridelab::presentation
