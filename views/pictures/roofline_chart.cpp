// A roofline plots a kernel's rate of arithmetic against its arithmetic for each byte. The roof is the most
// that the card allows: min(peak rate, bandwidth × operations for each byte). Tensor cores have a higher
// peak than the ordinary units, so a chart with a kernel that uses them has a second roof.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "pictures/axis.hpp"
#include "pictures/speed_parts.hpp"

namespace stridelab::views {
namespace {

/// With more kernels than this there is no room for their names, so only two are plotted.
constexpr std::size_t most_plotted_kernels = 4;

struct PlottedKernel {
  std::string name;
  double rate = 0;
  /// Operations for each byte that the threads ask for, and for each that comes from device memory. They are
  /// infinite if there are no such bytes.
  double as_written = 0;
  double as_moved = 0;
  double tensor_peak = 0;
};

/// The kernel in focus comes first.
std::vector<PlottedKernel> plotted_kernels(const View& view, const SpeedFocus& focus) {
  std::vector<PlottedKernel> kernels;
  const auto add = [&](const std::string& name, const LaunchEstimate* known) {
    if (known == nullptr || known->flops <= 0) return;
    const LaunchEstimate& estimate = *known;
    const auto per = [&](double bytes) { return bytes > 0 ? estimate.flops / bytes : INFINITY; };
    kernels.push_back({name, estimate.flops / estimate.ms * 1e3, per(estimate.requested_bytes),
                       per(estimate.device_memory_bytes), estimate.tensor_peak_flops});
  };
  add(focus.own.name, focus.estimate);
  if (focus.alternative.launch != nullptr) add(focus.alternative.name, &*focus.alternative.launch->estimate);
  const SpeedSummary& summary = view.replay.speed();
  const bool has_room = std::cmp_less_equal(
      std::ranges::count_if(summary.groups(), computes, &WorkGroup::kind), most_plotted_kernels);
  const WorkGroup* counterpart = summary.counterpart_of(focus.place);
  for (const WorkGroup& group : summary.groups()) {
    const Launch* launch = summary.launch_of(group);
    const bool is_plotted =
        &group == &summary.groups()[focus.place] || (launch != nullptr && launch == focus.alternative.launch);
    if (!is_plotted && (has_room || &group == counterpart))
      add(group.name, estimate_of(view.recording, group.typical));
  }
  return kernels;
}

class Roofline {
 public:
  Roofline(Drawing& drawing, const View& view, const std::vector<PlottedKernel>& kernels, const Rect& plot)
      : drawing_(drawing), theme_(view.theme), card_(view.recording.card), plot_(plot) {
    // Kernels may use tensor cores on different types. The roof is then that of the first, which is in focus.
    const auto user = std::ranges::find_if(kernels, [](const auto& one) { return one.tensor_peak > 0; });
    if (user != kernels.end()) tensor_peak_ = user->tensor_peak;
    double left = ridge(card_.peak_flops) / 30;
    double right = std::max(ridge(card_.peak_flops) * 30, ridge(tensor_peak_) * 10);
    double low = card_.peak_flops / 100;
    double high = highest_peak();
    for (const PlottedKernel& kernel : kernels) {
      for (const double intensity : {kernel.as_written, kernel.as_moved}) {
        left = std::min(left, intensity);
        if (std::isfinite(intensity)) right = std::max(right, 2 * intensity);
      }
      low = std::min(low, kernel.rate);
      high = std::max(high, kernel.rate);
    }
    across_ = Axis::in_decades(left, right);
    up_ = Axis::in_decades(low, high);
    // This leaves a line of text above the roof.
    up_.most *= std::pow(up_.most / up_.least, 20 / std::max(plot.height - 20, 20.0F));
  }

  void add_axes() {
    for (const double rate : up_.ticks(plot_.height / 24)) {
      if (rate > 2 * highest_peak()) break;
      const float y = at(1, rate).y;
      drawing_.add(Line{{plot_.x, y}, {plot_.right(), y}, theme_.raised});
      drawing_.text({{plot_.x - 6, y}, flops_words(rate), theme_.muted, 11, Font::regular, Align::right});
    }
    for (const double intensity : across_.ticks(plot_.width / 48)) {
      const float x = at(intensity, 1).x;
      drawing_.add(Line{{x, plot_.y}, {x, plot_.bottom()}, theme_.raised});
      const std::string words = fmt::format("{:g}", intensity);
      if (x + text_width(words, 11) / 2 < plot_.right() + 6)
        drawing_.text({{x, plot_.bottom() + 13}, words, theme_.muted, 11, Font::regular, Align::center});
    }
  }

  void add_roof() {
    const double start = std::max(across_.least, up_.least / card_.memory_bandwidth);
    const Point foot = at(start, start * card_.memory_bandwidth);
    const Point top = at(ridge(highest_peak()), highest_peak());
    drawing_.add(Line{foot, top, theme_.text, 2});
    if (tensor_peak_ > 0) add_flat_roof("tensor cores", tensor_peak_);
    add_flat_roof(tensor_peak_ > 0 ? "floats" : "peak", card_.peak_flops);
    add_label({(foot.x + 3 * top.x) / 4 - 16, (foot.y + 3 * top.y) / 4 - 10},
              "memory " + bandwidth_words(card_.memory_bandwidth / 1e9), Align::right, theme_.muted);
    constexpr int pieces = 64;
    for (int piece = 0; piece <= pieces; ++piece) {
      const float along = static_cast<float>(piece) / pieces;
      slope_.push_back({std::lerp(foot.x, top.x, along), std::lerp(foot.y, top.y, along)});
    }
  }

  void add_marks(const PlottedKernel& kernel, bool in_focus) {
    const Color color = in_focus ? work_color(theme_, WorkKind::kernel) : theme_.muted;
    const float radius = in_focus ? 6 : 4;
    const Point written = at(kernel.as_written, kernel.rate);
    const Point moved = at(kernel.as_moved, kernel.rate);
    drawing_.add(Line{written, moved, color.with_alpha(0.6F), 1.5F});
    drawing_.add(Box{Rect{written.x, written.y}.inset(-radius), theme_.panel, radius, color, 2});
    drawing_.add(Box{Rect{moved.x, moved.y}.inset(-radius), color, radius});
    taken_.push_back(
        Rect{std::min(written.x, moved.x), moved.y, std::abs(moved.x - written.x), 0}.inset(-radius));
  }

  /// Names a kernel beside one of its marks, wherever there is room, and across the roof only if it must.
  void add_name(const PlottedKernel& kernel, bool in_focus) {
    const Color color = in_focus ? theme_.text : theme_.muted;
    if (!place_name(kernel, color, slope_)) place_name(kernel, color, {});
  }

 private:
  /// The label goes above the roof or, if there is no room, below it.
  void add_flat_roof(std::string_view name, double peak) {
    const Point start = at(ridge(peak), peak);
    drawing_.add(Line{start, {plot_.right(), start.y}, theme_.text, 2});
    const std::string words = fmt::format("{} {}", name, flops_words(peak));
    const bool is_cramped = peak < highest_peak() && start.y - at(1, highest_peak()).y < 20;
    if (is_cramped || !add_label({plot_.right(), start.y - 10}, words, Align::right, theme_.muted))
      add_label({plot_.right(), start.y + 11}, words, Align::right, theme_.muted);
  }

  bool place_name(const PlottedKernel& kernel, Color color, const std::vector<Point>& avoided) {
    const std::string name = fitted(kernel.name, plot_.width / 2, 12);
    for (const double intensity : {kernel.as_written, kernel.as_moved}) {
      const Point mark = at(intensity, kernel.rate);
      for (const float dy : {15.0F, -15.0F}) {
        for (const Align align : {Align::center, Align::left, Align::right}) {
          if (add_label({mark.x, mark.y + dy}, name, align, color, avoided)) return true;
        }
      }
    }
    return false;
  }

  double highest_peak() const { return std::max(card_.peak_flops, tensor_peak_); }
  double ridge(double peak) const { return peak / card_.memory_bandwidth; }
  Point at(double intensity, double rate) const {
    return {plot_.x + static_cast<float>(across_.share(intensity)) * plot_.width,
            plot_.bottom() - static_cast<float>(up_.share(rate)) * plot_.height};
  }

  /// Adds nothing, and returns false, if the label would leave the plot or cover something.
  bool add_label(Point point, const std::string& words, Align align, Color color,
                 const std::vector<Point>& avoided = {}) {
    const float width = text_width(words, 12) + 2;
    const Rect rect{point.x - width * static_cast<float>(align) / 2, point.y - 8, width, 16};
    const bool covers =
        std::ranges::any_of(taken_, [&](const Rect& other) { return !rect.within(other).empty(); }) ||
        std::ranges::any_of(avoided, [&](Point dot) { return rect.contains(dot); });
    if (covers || rect.x < plot_.x || rect.right() > plot_.right() + 1 || rect.y < plot_.y - 2 ||
        rect.bottom() > plot_.bottom())
      return false;
    taken_.push_back(rect);
    drawing_.text({point, words, color, 12, Font::regular, align});
    return true;
  }

  Drawing& drawing_;
  const Theme& theme_;
  const CardSummary& card_;
  Rect plot_;
  double tensor_peak_ = 0;
  Axis across_, up_;
  std::vector<Rect> taken_;
  std::vector<Point> slope_;  ///< Points along the sloping roof.
};

void draw_roofline_key(Drawing& drawing, const Theme& theme, Rect row) {
  const Color color = work_color(theme, WorkKind::kernel);
  const bool is_wide = row.width > 480;
  const auto words = [&](const char* text) {
    row.cut_left(10 + drawing.text_line(row, {text}, theme.muted, 12));
  };
  const auto mark = [&](Color fill) {
    drawing.add(Box{{row.cut_left(14).x, row.center().y - 4.5F, 9, 9}, fill, 4.5F, color, 1.5F});
  };
  words(is_wide ? "Across: operations for each byte" : "FLOP a byte");
  mark(theme.panel);
  words(is_wide ? "that threads ask for" : "asked for");
  mark(color);
  words("from device memory");
}

/// A kernel with no floating-point arithmetic has no place under the roof, so only its bandwidth is shown.
void draw_bandwidth_gauge(Drawing& drawing, const View& view, const LaunchEstimate& estimate, Rect area) {
  const Theme& theme = view.theme;
  const double peak = view.recording.card.memory_bandwidth;
  const double asked = estimate.requested_bytes / estimate.ms * 1e3;
  const double moved = estimate.device_memory_bytes / estimate.ms * 1e3;
  const Axis axis{0, std::max({peak, asked, moved})};
  const auto add = [&](const char* name, double rate, Color color) {
    if (area.height < 34) return;
    Rect row = area.cut_top(18);
    row.cut_right(8 + drawing.text_line(row, {bandwidth_words(rate / 1e9)}, theme.text, speed_text_size,
                                        Font::bold, Align::right));
    drawing.text_line(row, {name}, theme.text, speed_text_size);
    const Rect track = area.cut_top(20).inset(0, 4);
    drawing.add(Box{track, theme.raised, 2});
    drawing.add(Box{Rect(track).cut_left(static_cast<float>(axis.share(rate)) * track.width), color, 2});
  };
  add("The roof: device memory's peak", peak, theme.muted);
  add("From device memory", moved, work_color(theme, WorkKind::kernel));
  add("Asked for by the threads", asked, theme.shade(work_color(theme, WorkKind::kernel)));
}

}  // namespace

void draw_roofline_chart(Drawing& drawing, const View& view, const SpeedFocus& focus, Rect area) {
  const CardSummary& card = view.recording.card;
  if (card.peak_flops <= 0 || card.memory_bandwidth <= 0) return;
  drawing.paragraph(area, roofline_words(*focus.estimate, card), view.theme.text, speed_text_size);
  area.cut_top(6);
  const LaunchEstimate& estimate = *focus.estimate;
  if (estimate.flops <= 0) return draw_bandwidth_gauge(drawing, view, estimate, area);
  if (area.height < 100 || area.width < 200) return;
  draw_roofline_key(drawing, view.theme, area.cut_bottom(18));
  area.cut_bottom(22);
  area.cut_left(78);
  area.cut_right(8);
  area.cut_top(6);
  const std::vector<PlottedKernel> kernels = plotted_kernels(view, focus);
  Roofline chart(drawing, view, kernels, area);
  chart.add_axes();
  for (std::size_t i = kernels.size(); i-- > 0;) chart.add_marks(kernels[i], i == 0);
  chart.add_roof();
  for (std::size_t i = 0; i < kernels.size(); ++i) chart.add_name(kernels[i], i == 0);
}

}  // namespace stridelab::views
