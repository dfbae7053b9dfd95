#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "support/words.hpp"
#include "views/pictures.hpp"

namespace stridelab::views {
namespace {

constexpr float legend_line_height = 20;

std::string key_words(const View& view, const Coloring& coloring) {
  switch (view.state.color_by) {
    case ColorBy::block: return "Colour is the block; the number is threadIdx.";
    case ColorBy::thread: return "Colour and number are the thread, counted across the grid.";
    case ColorBy::warp: return "Colour is the warp; the number is the lane.";
    case ColorBy::pass: return "Which pass of the thread's loop touched it.";
    case ColorBy::count: return "How many times it was touched.";
    case ColorBy::sector:
      return coloring.buffer().space == Space::shared ? "Its bank, of 32, in shared memory."
                                                      : "Its sector: memory moves 32 bytes at a time.";
    case ColorBy::value: return fmt::format("The values of {} at this moment.", coloring.buffer().name);
  }
  return "";
}

void draw_key(Drawing& drawing, const View& view, const Coloring& coloring, Rect line) {
  const Theme& theme = view.theme;
  const float y = line.center().y;
  const auto swatch = [&](Color color, float width) {
    drawing.add(Box{line.cut_left(width).inset(0, 5), color});
  };
  const auto number = [&](double amount) {
    line.cut_left(4 + drawing.text({{line.x, y}, fmt::format("{:.6g}", amount), theme.text, 11, Font::mono}));
  };
  const ColorBy by = view.state.color_by;
  if (by == ColorBy::pass || by == ColorBy::count || by == ColorBy::value) {
    number(coloring.least());
    if (coloring.most() > coloring.least()) {
      for (int i = 0; i < 12; ++i) swatch(ramp(i / 11.0), 5);
      line.cut_left(4);
      number(coloring.most());
    }
  } else {
    for (const Color color : theme.series) swatch(color, 8);
  }
  line.cut_left(8);
  std::string words = key_words(view, coloring);
  if (!coloring.complete()) {
    words = "Grey cells were not traced: only the first " + grouped(view.launch->trace().accesses.size()) +
            " warp accesses are kept.";
  } else if (view.state.arcs && view.launch->passes() > 1) {
    const std::string arcs =
        " Arcs follow " + stridelab::describe(view.thread_or_first(), view.launch->launch()) + ".";
    if (text_width(words + arcs, 12) < line.width) words += arcs;
  }
  drawing.text(
      {{line.x, y}, fitted(words, line.width, 12), coloring.complete() ? theme.muted : theme.warning, 12});
}

struct Count {
  std::uint64_t amount = 0;
  std::string words;
  std::function<void(Drawing&, const Theme&, const Rect&)> mark;
};

/// The counts are of the whole launch, whatever the moment.
std::vector<Count> counts_of(const View& view, const Coloring& coloring) {
  const TouchIndex& index = coloring.leading();
  const std::string done = coloring.shows_writes() ? "written" : "read";
  const auto plain = [](Color color) {
    return [color](Drawing& drawing, const Theme&, const Rect& rect) { drawing.add(Box{rect, color, 3}); };
  };
  std::vector<Count> counts;
  if (coloring.complete()) {
    const std::uint64_t touched = coloring.buffer().elements() - index.untouched().count;
    const bool once = index.most() <= 1 || index.repeated().count > 0;
    counts.push_back(
        {touched - index.repeated().count, once ? done + " once" : done, plain(view.theme.good)});
    if (coloring.marks_faults()) {
      counts.push_back(coloring.marks_missed()
                           ? Count{index.untouched().count, "missed", mark_missed}
                           : Count{index.untouched().count, "for other launches", plain(view.theme.raised)});
      counts.push_back({index.repeated().count, "repeated", mark_repeated});
    } else {
      counts.push_back({index.untouched().count, "not " + done, plain(view.theme.raised)});
      counts.push_back({index.repeated().count, done + " again", plain(view.theme.muted)});
    }
  }
  counts.push_back({coloring.touches().strays.size(), "out of bounds", mark_outside});
  if (const auto idle = view.launch->idle_threads()) {
    counts.push_back(
        {*idle, "idle", [](Drawing& drawing, const Theme& theme, const Rect& rect) {
           drawing.add(Box{.rect = rect, .radius = rect.width / 2, .stroke = theme.muted, .dashed = true});
         }});
  }
  return counts;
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

void draw_legend(Drawing& drawing, const View& view, const Coloring& coloring, Rect& area) {
  const Theme& theme = view.theme;
  if (view.state.hides_answers()) {
    const Rect line = area.cut_bottom(2 * legend_line_height + 6);
    drawing.text({{line.x, line.center().y},
                  fitted("The map is hidden. Each cell shows its index.", line.width, 12),
                  theme.muted,
                  12});
    return;
  }
  const std::vector<Count> counts = counts_of(view, coloring);
  const auto words = [](const Count& count) { return grouped(count.amount) + " " + count.words; };
  float needed = 0;
  for (const Count& count : counts) needed += text_width(words(count), 12) + 26;
  const int lines = needed - 10 > area.width ? 2 : 1;
  Rect band = area.cut_bottom(lines * legend_line_height);
  Rect line = band.cut_top(legend_line_height);
  const float spare = std::clamp((area.width - needed) / counts.size(), 0.0F, 14.0F);
  for (const Count& count : counts) {
    if (text_width(words(count), 12) + 17 > line.width && !band.empty())
      line = band.cut_top(legend_line_height);
    count.mark(drawing, theme, {line.x, line.center().y - 6, 12, 12});
    line.cut_left(17);
    line.cut_left(9 + spare +
                  drawing.text({{line.x, line.center().y},
                                fitted(words(count), line.width, 12),
                                count.amount > 0 ? theme.text : theme.muted,
                                12}));
  }
  draw_key(drawing, view, coloring, area.cut_bottom(legend_line_height));
  area.cut_bottom(6);
}

}  // namespace stridelab::views
