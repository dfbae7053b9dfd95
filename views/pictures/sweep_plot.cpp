#include "pictures/sweep_plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "pictures/axis.hpp"
#include "pictures/speed_words.hpp"

namespace stridelab::views {
namespace {

using Reading = std::optional<double>;

constexpr SweepMeasure duration_measure{
    "Measured time", [](const SweepPoint& p) { return p.time ? Reading(p.time->median_ms) : Reading(); },
    false, true};
constexpr SweepMeasure estimate_measure{
    "Estimated time", [](const SweepPoint& p) { return p.estimate ? Reading(p.estimate->ms) : Reading(); },
    false, true};
constexpr SweepMeasure bandwidth_measure{
    "Bandwidth (GB/s)", [](const SweepPoint& p) { return p.time ? Reading(p.time->gb_per_s()) : Reading(); },
    true};
constexpr SweepMeasure sectors_measure{
    "Global sectors", [](const SweepPoint& p) {
      return Reading(p.counters.global_load_sectors + p.counters.global_store_sectors);
    }};
constexpr SweepMeasure requests_measure{
    "Global requests", [](const SweepPoint& p) {
      return Reading(p.counters.global_load_requests + p.counters.global_store_requests);
    }};
constexpr SweepMeasure wavefronts_measure{
    "Shared wavefronts", [](const SweepPoint& p) {
      return Reading(p.counters.shared_load_wavefronts + p.counters.shared_store_wavefronts);
    }};

/// The part of the plot's area that lies inside its axes.
Rect inside_axes(const SweepPlot& plot) {
  const float labels = plot.measure.is_time ? 54 : 44;
  return {plot.area.x + labels, plot.area.y + 10, plot.area.width - labels - 4, plot.area.height - 32};
}

float x_of(const SweepPlot& plot, std::int64_t value) {
  const Rect axes = inside_axes(plot).inset(14, 0);
  const double span = std::log(plot.values.back()) - std::log(plot.values.front());
  return axes.x + axes.width * (span > 0 ? (std::log(value) - std::log(plot.values.front())) / span : 0.5);
}

float y_of(const SweepPlot& plot, double reading, const Axis& axis) {
  return inside_axes(plot).bottom() - inside_axes(plot).height * axis.share(reading);
}

/// Draws the horizontal grid lines and the card's peak, and returns the vertical axis.
Axis draw_reading_axis(Drawing& drawing, const Theme& theme, const SweepPlot& plot) {
  double least = INFINITY;
  double most = 0;
  double peak = 0;
  for (const SweepSeries& series : plot.series) {
    for (const SweepPoint& point : series.points) {
      if (plot.measure.has_peak && point.time) peak = point.time->peak_gb_per_s;
      least = std::min(least, plot.measure.of(point).value_or(least));
      most = std::max({most, peak, plot.measure.of(point).value_or(0)});
    }
  }
  const Rect axes = inside_axes(plot);
  const Axis axis = Axis::for_times(plot.measure.is_time ? least : 0, 1.04 * most);
  for (const double tick : axis.ticks(most > 0 ? std::clamp(axes.height / 24, 2.0F, 6.0F) : 1)) {
    const float y = y_of(plot, tick, axis);
    drawing.add(Line{{axes.x, y}, {axes.right(), y}, theme.border.with_alpha(0.6F)});
    drawing.text({{axes.x - 6, y},
                  tick > 0 ? plot.measure.words(tick) : "0",
                  theme.muted,
                  11,
                  Font::regular,
                  Align::right});
  }
  if (peak > 0) {
    const float y = y_of(plot, peak, axis);
    drawing.add(Line{{axes.x, y}, {axes.right(), y}, theme.muted, 1.5F});
    drawing.text({{axes.x + 4, y + 10}, "the card's peak", theme.muted, 11});
  }
  return axis;
}

/// Labels as many of the swept values as there is room for. It starts from the last, which is always
/// labelled.
void draw_value_axis(Drawing& drawing, const Theme& theme, const SweepPlot& plot) {
  float limit = INFINITY;
  for (const std::int64_t value : std::views::reverse(plot.values)) {
    const Point at{x_of(plot, value), plot.area.bottom() - 8};
    if (at.x > limit) continue;
    drawing.text({at, short_number(value), theme.muted, 11, Font::regular, Align::center});
    limit = at.x - 40;
  }
}

/// The first curve is wide and has discs, and the second is narrow and has squares, so that both can be seen
/// where they coincide. A point whose run had a problem is hollow, and no line runs to it.
void draw_curve(Drawing& drawing, const Theme& theme, const SweepPlot& plot, std::size_t number,
                const Axis& axis) {
  const Color color = theme.category(number);
  const bool first = number == 0;
  std::optional<Point> last;
  for (const SweepPoint& point : plot.series[number].points) {
    const Reading reading = point.launch.empty() ? std::nullopt : plot.measure.of(point);
    const bool sound = reading && point.problem.empty();
    const Point at{x_of(plot, point.value), y_of(plot, reading.value_or(0), axis)};
    if (last && sound) drawing.add(Line{*last, at, color, first ? 3.0F : 2.0F});
    const Rect marker = Rect{at.x, at.y}.inset(first ? -4.5F : sound ? -2 : -3);
    if (reading) drawing.add(Box{marker, sound ? color : theme.panel, first ? 4.5F : 0, color, 1.5F});
    last = sound ? std::optional(at) : std::nullopt;
  }
}

}  // namespace

std::string SweepMeasure::words(double reading) const {
  return is_time ? time_words(reading) : short_number(reading);
}

std::vector<SweepMeasure> sweep_measures(bool timed, std::span<const SweepSeries> series) {
  if (timed) return {duration_measure, bandwidth_measure, sectors_measure};
  std::vector measures{estimate_measure, requests_measure, sectors_measure};
  const bool shares = std::ranges::any_of(series, [](const SweepSeries& one) {
    return std::ranges::any_of(one.points,
                               [](const SweepPoint& point) { return wavefronts_measure.of(point) > 0; });
  });
  if (shares) measures.push_back(wavefronts_measure);
  return measures;
}

bool is_all_overhead(std::span<const SweepSeries> series) {
  bool has_estimates = false;
  for (const SweepSeries& one : series) {
    for (const SweepPoint& point : one.points) {
      if (point.estimate && !is_too_small(*point.estimate)) return false;
      has_estimates = has_estimates || point.estimate;
    }
  }
  return has_estimates;
}

std::string short_number(double number) {
  if (number >= 999.5e6) return fmt::format("{:.3g}G", number / 1e9);
  if (number >= 999.5e3) return fmt::format("{:.3g}M", number / 1e6);
  return number >= 1e4 ? fmt::format("{:.3g}k", number / 1e3) : fmt::format("{:.4g}", number);
}

Drawing SweepPlot::draw(const Theme& theme, std::optional<std::size_t> marked) const {
  Drawing drawing;
  if (values.empty() || area.width < 100 || area.height < 40) return drawing;
  const Axis axis = draw_reading_axis(drawing, theme, *this);
  draw_value_axis(drawing, theme, *this);
  if (marked) {
    const float x = x_of(*this, values[*marked]);
    drawing.add(Line{{x, inside_axes(*this).y}, {x, inside_axes(*this).bottom()}, theme.border, 1.5F});
  }
  for (std::size_t number = 0; number < series.size(); ++number)
    draw_curve(drawing, theme, *this, number, axis);
  return drawing;
}

std::size_t SweepPlot::nearest(float x) const {
  const auto distance = [&](std::int64_t value) { return std::abs(x_of(*this, value) - x); };
  return std::ranges::min_element(values, {}, distance) - values.begin();
}

Drawing draw_sweep_page(const std::string& axis, const std::string& device,
                        std::span<const std::int64_t> values, std::span<const SweepSeries> series, Rect page,
                        const Theme& theme) {
  Drawing drawing{{Box{page, theme.panel}}};
  page = page.inset(12);
  Rect key = page.cut_top(28).inset(12, 0);
  key.cut_right(12 + drawing.text_line(key, {device}, theme.muted, 13, Font::regular, Align::right));
  bool timed = false;
  for (std::size_t number = 0; number < series.size(); ++number) {
    drawing.add(Box{key.cut_left(18).inset(4, 9), theme.category(number), number == 0 ? 5.0F : 0.0F});
    key.cut_left(24 + drawing.text_line(key, {series[number].name}, theme.text, 14));
    for (const SweepPoint& point : series[number].points) timed = timed || point.time;
  }
  const std::vector<SweepMeasure> measures = sweep_measures(timed, series);
  const float width = page.width / measures.size();
  for (const SweepMeasure& measure : measures) {
    Rect part = page.cut_left(width).inset(12, 0);
    drawing.text_line(part.cut_top(40), {measure.title}, theme.text, 14, Font::bold);
    drawing.text_line(part.cut_bottom(24), {axis}, theme.text, 13, Font::regular, Align::center);
    for (Shape& shape : SweepPlot{measure, values, series, part}.draw(theme).shapes)
      drawing.add(std::move(shape));
  }
  return drawing;
}

}  // namespace stridelab::views
