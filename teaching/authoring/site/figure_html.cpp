#include "authoring/site/figure_html.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <set>

#include "export/frames.hpp"
#include "export/markup.hpp"
#include "export/svg.hpp"
#include "support/numbers.hpp"

namespace stridelab::site {
namespace {

/// The widths for a wide screen and for a phone. site.js chooses between them.
constexpr std::array figure_widths{700.0F, 360.0F};
/// A run with estimates takes far longer than any other. This still gives each of three sliders both its
/// ends.
constexpr std::size_t most_speed_stops = 27;
constexpr std::size_t most_stops_of_one_slider = 33;

std::vector<std::int64_t> numbers_in(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  std::vector<std::int64_t> numbers;
  for (std::size_t at = text.find_first_of(digits); at != std::string_view::npos;) {
    const std::size_t end = text.find_first_not_of(digits, at);
    if (const auto number = whole_number<std::int64_t>(text.substr(at, end - at))) numbers.push_back(*number);
    at = text.find_first_of(digits, end);
  }
  return numbers;
}

/// Returns the number strictly between two others that is divisible by the highest power of two.
std::int64_t roundest_between(std::int64_t low, std::int64_t high) {
  // Where the ends are far apart by ratio, the next power of two above the middle ratio divides them better.
  if (low >= 0 && high > 4 * (low + 1))
    return static_cast<std::int64_t>(
        std::bit_ceil(static_cast<std::uint64_t>(std::sqrt((low + 1.0) * high))));
  for (std::int64_t step = std::int64_t{1} << 32; step > 1; step /= 2) {
    if (const std::int64_t multiple = (high - 1) & -step; multiple > low) return multiple;
  }
  return low + 1;
}

/// Shares the runs out among the sliders. One with few values gets all of them, and leaves more to the
/// others.
std::vector<std::size_t> stop_counts(const std::vector<Slider>& sliders, std::size_t most) {
  std::vector<std::size_t> counts(sliders.size(), 1);
  std::size_t runs = 1;
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const std::size_t values =
          std::min<std::uint64_t>(sliders[i].most - sliders[i].least + 1, most_stops_of_one_slider);
      if (counts[i] == values || runs + runs / counts[i] > most) continue;
      runs += runs / counts[i]++;
      has_grown = true;
    }
  }
  return counts;
}

std::string slider_html(const Slider& slider, const std::vector<std::int64_t>& stops, std::int64_t opening) {
  return fmt::format(
      R"(<label><span>{}</span><input type="range" min="0" max="{}" value="{}" data-stops="{}")"
      R"( autocomplete="off" disabled><output>{}</output></label>)",
      exports::escaped(slider.name), stops.size() - 1, std::ranges::find(stops, opening) - stops.begin(),
      fmt::join(stops, " "), opening);
}

}  // namespace

views::Drawing draw_at_width(const session::LiveFigure& figure, const views::View& view,
                             exports::PageSize& size) {
  constexpr float margin = 4;
  size.height = figure_height(figure, &view, size.width - 2 * margin) + 2 * margin;
  return draw_figure(figure, view, views::Rect{0, 0, size.width, size.height}.inset(margin));
}

std::vector<std::int64_t> slider_stops(const Slider& slider, std::int64_t opening, std::string_view caption,
                                       std::size_t count) {
  std::set<std::int64_t> stops{opening};
  std::vector<std::int64_t> wanted = numbers_in(caption);
  wanted.insert(wanted.begin(), {slider.most, slider.least});
  for (const std::int64_t value : wanted) {
    if (stops.size() < count && value >= slider.least && value <= slider.most) stops.insert(value);
  }
  while (stops.size() < count) {
    // Gaps are compared by ratio, so that the small values, where each one matters, get more stops.
    const auto place = [&](std::int64_t value) {
      return std::log(static_cast<double>(value - *stops.begin()) + 4);
    };
    double widest = 0;
    std::int64_t next = 0;
    for (auto low = stops.begin(), high = std::next(low); high != stops.end(); ++low, ++high) {
      if (*high - *low < 2 || place(*high) - place(*low) <= widest) continue;
      widest = place(*high) - place(*low);
      next = roundest_between(*low, *high);
    }
    if (widest == 0 || !stops.insert(next).second) break;
  }
  return {stops.begin(), stops.end()};
}

DrawnFigure draw_stops(session::LiveFigure figure, const book::Block& block, session::FigureRunner& runner,
                       const views::Theme& theme, std::size_t most_stops, const std::stop_token& stop) {
  figure.show(runner.run(figure, stop));
  const session::LiveFigure opening = figure;
  const std::string caption = plain_text(block.text);
  const std::vector<Slider>& sliders = opening.scene.sliders;
  const std::vector<std::size_t> counts = stop_counts(
      sliders, figure.scene.view.shows_speed() ? std::min(most_stops, most_speed_stops) : most_stops);

  std::string html = R"(<div class="sliders">)";
  std::vector<std::vector<std::int64_t>> stops;
  std::size_t runs = 1;
  for (const Slider& slider : sliders) {
    const std::int64_t value = opening.value_of(slider).value_or(slider.least);
    stops.push_back(slider_stops(slider, value, caption, counts[stops.size()]));
    runs *= stops.back().size();
    html += slider_html(slider, stops.back(), value);
  }

  exports::PictureSet pictures;
  for (std::size_t run = 0; run < runs; ++run) {
    // The first slider's position is the lowest digit of the run's number.
    figure = opening;
    bool has_moved = false;
    for (std::size_t i = 0, rest = run; i < sliders.size(); rest /= stops[i++].size()) {
      const std::int64_t value = stops[i][rest % stops[i].size()];
      figure.scene.settings.parameters[sliders[i].name] = value;
      has_moved = has_moved || value != opening.value_of(sliders[i]);
    }
    if (has_moved) figure.show(runner.run(figure, stop));
    const views::View view(*figure.replay, figure.scene.view, theme);
    for (const float width : figure_widths) {
      exports::PageSize size{width};
      const views::Drawing drawing = draw_at_width(figure, view, size);
      pictures.add(view, drawing, size);
    }
  }

  exports::PageSize size{figure_widths.front()};
  const views::Drawing still =
      draw_at_width(opening, views::View(*opening.replay, opening.scene.view, theme), size);
  return {html + "</div>\n" + exports::to_svg(still, size, caption),
          fmt::format("<script id=\"stops:{}\" type=\"text/plain\">{}</script>\n", block.number,
                      pictures.packed())};
}

}  // namespace stridelab::site
