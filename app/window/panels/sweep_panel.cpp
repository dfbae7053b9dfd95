#include <fmt/format.h>

#include <algorithm>

#include "presentation/sweep.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

using views::SweepMeasure;

Color curve_ink(const views::Theme& theme, std::size_t series) {
  return views::mix(theme.category(series), theme.text, theme.dark ? 0.1F : 0.4F);
}

void draw_range(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  SweepRange range = frame.bench().sweep->range;
  const Offer ending = end_sweep_offer();
  if (ui.button_right(row, {ending.name, button_for(ending).tip, Button::Look::flat, Icon::cross, ""}))
    frame.take(ending);
  const auto word = [&](const char* text) { row.cut_left(8 + ui.text(row, text, ui.muted(13))); };
  word("Vary");
  const Button axis{.name = "Sweep over", .icon = Icon::down, .label = range.axis};
  ui.menu(row.cut_left(ui.width_of(axis)), axis, [&] { offer_items(frame, {"", sweep_axis_offers(frame)}); });
  for (const auto& [name, end] : {std::pair("from", &range.from), std::pair("to", &range.to)}) {
    row.cut_left(8);
    word(name);
    const float width = std::max(60.0F, ui.width(std::to_string(*end), 13, Font::mono) + 22);
    ui.number_field(fmt::format("Sweep {}", name), row.cut_left(width).inset(0, 2), *end);
  }
  if (row.width > 110 && !frame.snapshot.presenting &&
      ui.button_right(row, {"Save as CSV…", "", Button::Look::flat}))
    open_dialog(frame, Dialog::save_sweep);
  if (range != frame.bench().sweep->range) frame.send(command::Sweep{range});
}

void draw_series_key(Frame& frame, const SweepState& sweep, std::optional<std::size_t> place, Rect row) {
  Ui& ui = frame.ui;
  if (place) row.cut_right(12 + ui.text(row, point_words(sweep, *place), ui.bold(13), Align::right));
  for (std::size_t i = 0; i < sweep.series.size(); ++i) {
    ui.paint(views::Box{
        {row.cut_left(16).x, row.center().y - 5, 10, 10}, ui.theme().category(i), i == 0 ? 5.0F : 0.0F});
    row.cut_left(16 + ui.text(row, sweep.series[i].name, {curve_ink(ui.theme(), i), 13, Font::bold}));
  }
}

/// Draws each program's value at the point with index `place`. With two programs, it also draws the ratio of
/// the larger value to the smaller.
void draw_readings(Ui& ui, const SweepState& sweep, const SweepMeasure& measure, std::size_t place,
                   Rect row) {
  const std::vector<std::string> readings = sweep_readings(sweep, measure, place);
  for (std::size_t i = 0; i < sweep.series.size(); ++i)
    row.cut_left(12 + ui.text(row, readings[i], {curve_ink(ui.theme(), i), 14, Font::bold}));
  if (readings.size() > sweep.series.size() && ui.width(readings.back(), 14) <= row.width)
    ui.text(row, readings.back(), ui.plain(14));
}

/// Draws one measure's title, readings and plot. Returns the index of the point under the pointer, if any.
std::optional<std::size_t> draw_plot(Ui& ui, const SweepState& sweep, const SweepMeasure& measure,
                                     std::optional<std::size_t> place, Rect area) {
  area.cut_right(10);
  Rect heading = area.cut_top(22);
  heading.cut_left(14 + ui.text(heading, measure.title, ui.plain(13)));
  if (area.width < 380) heading = area.cut_top(22);
  if (place) draw_readings(ui, sweep, measure, *place, heading);
  const views::SweepPlot plot{measure, sweep.values, sweep.series, area.inset(2)};
  const Pointer pointer = ui.canvas(measure.title, plot.area, plot.draw(ui.theme(), place));
  return pointer.over ? std::optional(plot.nearest(pointer.at.x)) : std::nullopt;
}

void draw_footnote(Frame& frame, std::optional<std::size_t> place, Rect& area) {
  Ui& ui = frame.ui;
  const Note note = sweep_footnote(frame, place);
  const bool offers = !note.offers.empty();
  const Button large = offers ? button_for(note.offers.front(), Button::Look::primary) : Button{};
  const float width = area.width - (offers ? ui.width_of(large) + 12 : 0);
  const float height = ui.paragraphs_height(width, note.paragraphs.front().text, ui.muted(12));
  Rect foot = area.cut_bottom(std::max(height, offers ? Ui::control_height : 0));
  if (offers && ui.button(Rect(foot).cut_right(ui.width_of(large)), large)) frame.take(note.offers.front());
  foot.width = width;
  write_paragraphs(ui, note, foot, 12);
}

}  // namespace

void draw_sweep(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  draw_range(frame, area.cut_top(Ui::control_height));
  const SweepState& sweep = *frame.bench().sweep;
  const Rect bar = area.cut_top(12).inset(0, 4.5F);
  if (const auto share = sweep.activity.share) ui.progress_bar(bar, *share);
  if (sweep.series.empty()) return;

  const std::optional<std::size_t> place = shown_point(frame, frame.state().hovered_point);
  draw_series_key(frame, sweep, place, area.cut_top(24));
  draw_footnote(frame, place, area);

  // The time comes first, and gets about half of the room.
  const std::vector<SweepMeasure> measures = views::sweep_measures(sweep.timed, sweep.series);
  const bool is_wide = area.width > 1.8F * area.height;
  const Rect first = is_wide ? area.cut_left(area.width * 0.46F) : area.cut_top(area.height * 0.55F);
  std::optional<std::size_t> hovered = draw_plot(frame.ui, sweep, measures.front(), place, first);
  const float width = area.width / (measures.size() - 1);
  for (const SweepMeasure& measure : std::span(measures).subspan(1)) {
    if (const auto point = draw_plot(frame.ui, sweep, measure, place, area.cut_left(width))) hovered = point;
  }
  if (std::exchange(frame.state().hovered_point, hovered) != hovered) frame.shell.wants_frame = true;
}

}  // namespace stridelab::window
