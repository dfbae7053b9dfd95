#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "pictures/picture_parts.hpp"
#include "support/words.hpp"

namespace stridelab::views {
namespace {

constexpr float legend_line_height = 20;

/// What the colours mean, and what the numbers in the cells add to that.
std::pair<std::string, const char*> key_words(const View& view, const Coloring& coloring) {
  switch (view.state.color_by) {
    case ColorBy::block: return {"Colour is the block", "; the number is threadIdx"};
    case ColorBy::thread: return {"Colour is the thread", "; the number is its global index"};
    case ColorBy::warp: return {"Colour is the warp", "; the number is the lane"};
    case ColorBy::pass: return {"Which pass of the thread's loop touched it", ""};
    case ColorBy::count: return {"How many times it was touched", ""};
    case ColorBy::sector:
      return {coloring.buffer().space == Space::shared ? "Its bank, of 32, in shared memory"
                                                       : "Its sector: memory moves 32 bytes at a time",
              ""};
    case ColorBy::value:
      if (coloring.pixel_format()) return {"Each cell is a pixel", ", with its value"};
      return {fmt::format("The values of {} at this moment", coloring.buffer().name), ""};
    case ColorBy::multiprocessor:
      return {
          view.on_hardware() ? "The multiprocessor that ran its block" : "Multiprocessors need a real GPU",
          ""};
  }
  return {};
}

/// Draws a sample of the colours, and takes that room from the left of `line`.
void draw_swatch(Drawing& drawing, const View& view, const Coloring& coloring, Rect& line) {
  const ColorBy by = view.state.color_by;
  const auto& format = coloring.pixel_format();
  if (format && format->channels > 1) return;
  const auto color_at = [&](double share) {
    if (!format) return ramp(share);
    const std::uint8_t grey = levels_of({share * format->white}, *format).front();
    return Color{grey, grey, grey, 255};
  };
  if (by == ColorBy::pass || by == ColorBy::count || by == ColorBy::value)
    return draw_ramp(drawing, view.theme, line, coloring.least(), coloring.most(), color_at);
  for (const Color color : view.theme.series) drawing.add(Box{line.cut_left(8).inset(0, 5), color});
  line.cut_left(8);
}

/// Says what is wrong with the chosen element or, if that is right, with the first wrong one.
std::string wrong_value_words(const View& view, const Coloring& coloring) {
  const Expectation& expected = *coloring.expectation();
  const bool is_chosen = view.cell && view.cell->buffer == coloring.id() &&
                         !expected.wrong.overlapping({view.cell->index, view.cell->index + 1}).empty();
  const Cell cell{coloring.id(), is_chosen ? view.cell->index : expected.wrong.ranges.front().begin};
  const ElementValue held = view.replay.value(cell, {view.launch->launch().call});
  return fmt::format("{} is {}, and should be {}.", coloring.buffer().element_name(cell.index),
                     held.state == ElementValue::State::known ? held.text(coloring.buffer().type) : "unset",
                     expected.text(cell.index, coloring.buffer().type));
}

/// The most useful thing to add to the key, as a sentence that starts with a space.
std::string key_note(const View& view, const Coloring& coloring, MapTraits traits) {
  const Launch& launch = view.launch->launch();
  if (traits.has_footprint) {
    const std::string block = to_string(launch.grid.at(view.owner().block), launch.grid);
    return fmt::format(" Outlined: what block {} {}.", block,
                       view.launch_ended() ? "touched" : "touched last");
  }
  if (traits.has_several) {
    const bool offers_click = view.in_window && view.state.color_by == ColorBy::block;
    return std::string(" Grey cells have several.") + (offers_click ? " Click a block to see its part." : "");
  }
  if (view.state.arcs && view.launch->passes() > 1 && !coloring.shape().shaped)
    return " Arcs follow " + stridelab::describe(view.thread_or_first(), launch) + ".";
  return traits.has_numbers || !view.in_window ? "" : " The wheel zooms in.";
}

void draw_key(Drawing& drawing, const View& view, const Coloring& coloring, MapTraits traits, Rect line) {
  const Theme& theme = view.theme;
  if (coloring.expectation() != nullptr && view.launch_ended()) {
    drawing.text_line(line, {wrong_value_words(view, coloring), "Some values are wrong."}, theme.bad, 12,
                      Font::bold);
    return;
  }
  draw_swatch(drawing, view, coloring, line);
  if (!coloring.complete()) {
    const std::string untraced = "Blank cells were not traced";
    const std::string kept = grouped(view.launch->trace().accesses.size());
    const std::string why = ": only the first " + kept + " warp accesses are kept.";
    drawing.text_line(line, {untraced + why, untraced + "."}, theme.warning, 12);
    return;
  }
  const auto [colours, numbers] = key_words(view, coloring);
  const std::string words = colours + (traits.has_numbers ? numbers : "") + ".";
  const std::string note = key_note(view, coloring, traits);
  const std::string brief = note.substr(0, note.find('.') + 1);
  const bool is_needed = traits.has_footprint || traits.has_several;
  drawing.text_line(line,
                    {words + note, is_needed ? colours + "." + note : words, colours + "." + brief,
                     is_needed ? brief.substr(1) : words, colours + ".", ""},
                    theme.muted, 12);
}

using Mark = std::function<void(Drawing&, const Theme&, const Rect&)>;

struct LegendEntry {
  std::uint64_t amount = 0;
  std::string words;
  Mark mark;
};

Mark plain_mark(Color color) {
  return [color](Drawing& drawing, const Theme&, const Rect& rect) { drawing.add(Box{rect, color, 3}); };
}

LegendEntry untouched_entry(const View& view, const Coloring& coloring, std::uint64_t amount, bool ended) {
  const Mark blank = plain_mark(view.theme.raised);
  if (!ended) return {amount, "not yet", blank};
  if (!coloring.can_have_faults())
    return {amount, coloring.shows_writes() ? "not written" : "not read", blank};
  switch (coloring.unwritten()) {
    case Coloring::Unwritten::for_other_launches: return {amount, "for other launches", blank};
    case Coloring::Unwritten::border: return {amount, "on the border", blank};
    case Coloring::Unwritten::left_by_data: return {amount, "not written", blank};
    default: return {amount, "missed", mark_missed};
  }
}

/// The counts after some of the launch's steps. The same entries are listed after any number of them.
std::vector<LegendEntry> counts_of(const View& view, const Coloring& coloring, std::uint32_t steps) {
  const TouchIndex& index = coloring.shown_index();
  const bool ended = steps >= view.launch->steps().size();
  const std::string done = coloring.shows_writes() ? "written" : "read";
  std::vector<LegendEntry> counts;
  if (const Expectation* expected = coloring.expectation())
    counts.push_back({ended ? expected->wrong.count : 0, "wrong", mark_wrong});
  if (coloring.complete()) {
    const std::uint64_t elements = coloring.buffer().elements();
    Tally tally = view.replay.coverage().tally(*view.launch, index, elements, steps);
    std::uint64_t padding = coloring.shape().padding_in(index.untouched());
    // Where rows are no whole number of elements, a row's last pixel spills into an element of the padding.
    if (coloring.shape().extents.pitch > 0 && index.repeated().count == 0) {
      padding = coloring.shape().padding_in({{{0, coloring.shape().elements}}});
      tally.touched = std::min(tally.touched, elements - padding);
    }
    const bool once = index.most() <= 1 || index.repeated().count > 0;
    counts.push_back(
        {tally.touched - tally.repeated, once ? done + " once" : done, plain_mark(view.theme.good)});
    counts.push_back(untouched_entry(view, coloring, elements - tally.touched - padding, ended));
    counts.push_back(coloring.can_have_faults()
                         ? LegendEntry{tally.repeated, "repeated", mark_repeated}
                         : LegendEntry{tally.repeated, done + " again", plain_mark(view.theme.muted)});
    if (padding > 0) counts.push_back({padding, "padding", mark_padding});
  }
  const auto has_happened = [&](const OutOfBoundsCell& cell) {
    return !view.launch->until(cell.reads, steps).empty() || !view.launch->until(cell.writes, steps).empty();
  };
  const auto& outside = coloring.touches().out_of_bounds;
  counts.push_back(
      {ended ? outside.size() : std::ranges::count_if(outside, has_happened), "out of bounds", mark_outside});
  if (const auto idle = view.launch->idle_threads()) {
    counts.push_back(
        {*idle, *idle == 1 ? "idle thread" : "idle threads",
         [](Drawing& drawing, const Theme& theme, const Rect& rect) {
           drawing.add(Box{.rect = rect, .radius = rect.width / 2, .stroke = theme.muted, .dashed = true});
         }});
  }
  return counts;
}

std::string words_of(const LegendEntry& count) { return grouped(count.amount) + " " + count.words; }

/// The room for each count, which is enough at any moment, so that the counts stay in place as they change.
/// If they do not fit on one line, those at the end that stay at zero get none.
std::vector<float> count_widths(const View& view, const Coloring& coloring, float room) {
  const std::vector<LegendEntry> first = counts_of(view, coloring, 0);
  const std::vector<LegendEntry> last = counts_of(view, coloring, Moment::whole);
  std::vector<float> widths;
  float total = -8;
  for (std::size_t i = 0; i < last.size(); ++i) {
    const bool is_passed_through = last[i].words.ends_with(" once");
    const LegendEntry most{is_passed_through ? coloring.buffer().elements() : 0, last[i].words};
    total += widths.emplace_back(
        26 + std::max({text_width(words_of(first[i]), 12), text_width(words_of(last[i]), 12),
                       text_width(words_of(most), 12)}));
  }
  for (std::size_t i = last.size(); i-- > 1 && total > room;) {
    if (last[i].amount == 0 && first[i].amount == 0) total -= std::exchange(widths[i], 0);
  }
  return widths;
}

float total_width(const std::vector<float>& widths) {
  return std::accumulate(widths.begin(), widths.end(), -8.0F);
}

}  // namespace

void mark_missed(Drawing& drawing, const Theme& theme, const Rect& cell) {
  const bool roomy = std::min(cell.width, cell.height) >= 12;
  drawing.add(Box{cell.inset(0.5F), roomy ? Color{} : theme.panel, roomy ? 3.0F : 0.0F, theme.warning});
  const Rect slash = cell.inset(cell.width * 0.3F, cell.height * 0.3F);
  if (roomy) drawing.add(Line{{slash.x, slash.bottom()}, {slash.right(), slash.y}, theme.warning, 1.5F});
}

void mark_repeated(Drawing& drawing, const Theme& theme, const Rect& cell) {
  const float least = std::min(cell.width, cell.height);
  const float side = least <= 12 ? least : least * 0.5F;
  const Point top{cell.right() - side, cell.y};
  const Point low{cell.right(), cell.y + side};
  drawing.add(Triangle{top, {cell.right(), cell.y}, low, theme.bad});
  if (side >= 6) drawing.add(Line{top, low, theme.panel, 1.5F});
}

void mark_outside(Drawing& drawing, const Theme& theme, const Rect& cell) {
  drawing.add(Box{cell, mix(theme.panel, theme.bad, 0.25F), 3, theme.bad, 1.6F, true});
}

void mark_wrong(Drawing& drawing, const Theme& theme, const Rect& cell) {
  const float least = std::min(cell.width, cell.height);
  if (least < 12) return drawing.add(Box{cell, theme.bad});
  drawing.add(Box{.rect = cell.inset(1), .radius = 3, .stroke = theme.bad, .stroke_width = 2.5F});
  // The cross keeps to a corner, clear of the value.
  const float side = std::clamp(least * 0.3F, 7.0F, 14.0F);
  const Rect badge{cell.x, cell.y, side, side};
  const Rect cross = badge.inset(side * 0.25F);
  drawing.add(Box{badge, theme.bad, 2});
  drawing.add(Line{{cross.x, cross.y}, {cross.right(), cross.bottom()}, ink_on(theme.bad), 1.2F});
  drawing.add(Line{{cross.x, cross.bottom()}, {cross.right(), cross.y}, ink_on(theme.bad), 1.2F});
}

void mark_padding(Drawing& drawing, const Theme& theme, const Rect& band) {
  constexpr float spacing = 6;
  const Color color = mix(theme.border, theme.muted, 0.3F);
  drawing.add(Box{.rect = band, .stroke = color});
  for (int line = 1; line * spacing < band.width + band.height; ++line) {
    const float along = line * spacing;
    drawing.add(Line{{band.x + std::max(0.0F, along - band.height), band.y + std::min(along, band.height)},
                     {band.x + std::min(along, band.width), band.y + std::max(0.0F, along - band.width)},
                     color});
  }
}

void draw_ramp(Drawing& drawing, const Theme& theme, Rect& line, double least, double most,
               const std::function<Color(double share)>& color_at) {
  const auto number = [&](double amount) {
    const std::string text = fmt::format("{:.{}g}", amount, amount == std::floor(amount) ? 7 : 4);
    line.cut_left(4 + drawing.text({{line.x, line.center().y}, text, theme.text, 11, Font::mono}));
  };
  number(least);
  if (most > least) {
    for (int i = 0; i < 12; ++i) drawing.add(Box{line.cut_left(5).inset(0, 5), color_at(i / 11.0)});
    line.cut_left(4);
    number(most);
  }
  line.cut_left(8);
}

std::string legend_words(const View& view, const Coloring& coloring) {
  std::vector<std::string> counts;
  for (const LegendEntry& count : counts_of(view, coloring, view.steps)) {
    if (count.amount == 0 || count.words.starts_with("idle")) continue;
    const char* done = count.words != "not yet" ? "" : coloring.shows_writes() ? " written" : " read";
    counts.push_back(words_of(count) + done);
  }
  if (!coloring.complete()) counts.emplace_back("not all of its accesses were traced");
  const bool is_wrong = coloring.expectation() != nullptr && view.launch_ended();
  return listed(counts) + "." + (is_wrong ? " " + wrong_value_words(view, coloring) : "");
}

Rect cut_legend(const View& view, const Coloring& coloring, Rect& area) {
  const bool wraps = total_width(count_widths(view, coloring, area.width)) > area.width;
  const Rect legend = area.cut_bottom((wraps ? 3 : 2) * legend_line_height);
  area.cut_bottom(4);
  return legend;
}

void draw_legend(Drawing& drawing, const View& view, const Coloring& coloring, MapTraits traits, Rect area) {
  const Theme& theme = view.theme;
  if (view.state.hides_answers()) {
    drawing.text_line(area, {"The map is hidden. Each cell shows its index."}, theme.muted, 12);
    return;
  }
  draw_key(drawing, view, coloring, traits, area.cut_top(legend_line_height));
  const std::vector<LegendEntry> counts = counts_of(view, coloring, view.steps);
  const std::vector<float> widths = count_widths(view, coloring, area.width);
  Rect line = area.cut_top(legend_line_height);
  const float spare = std::clamp((area.width - total_width(widths)) / counts.size() - 0.1F, 0.0F, 14.0F);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (widths[i] == 0) continue;
    if (widths[i] - 8.5F > line.width) line = area.cut_top(legend_line_height);
    if (line.empty()) return;
    Rect entry = line.cut_left(widths[i] + spare);
    counts[i].mark(drawing, theme, entry.cut_left(17).inset(0, 4).cut_left(12));
    drawing.text_line(entry, {words_of(counts[i])}, counts[i].amount > 0 ? theme.text : theme.muted, 12);
  }
}

}  // namespace stridelab::views
