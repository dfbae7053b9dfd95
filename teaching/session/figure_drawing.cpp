// How a chapter's figure is laid out, from the same views that fill the window's panels.
#include <algorithm>
#include <ranges>

#include "pictures/description.hpp"
#include "session/figure.hpp"
#include "support/replaced.hpp"
#include "support/text_format.hpp"
#include "support/words.hpp"
#include "text/prose.hpp"
#include "text/run_summary.hpp"

namespace stridelab::session {
namespace {

constexpr float usual_picture_height = 340;
constexpr float launch_line_height = 24;
constexpr float part_gap = 10;

bool has_launch_line(const LiveFigure& figure) {
  return figure.shows("Picture") && !figure.scene.view.shows_speed();
}

float picture_height(const LiveFigure& figure) {
  if (!figure.shows("Picture")) return 0;
  const float usual = figure.scene.view.shows_speed() ? 400 : usual_picture_height;
  return (figure.scene.height != 0 ? figure.scene.height : usual) + part_gap;
}

/// A timeline is a thin strip, so where it is the whole figure and there is room, it is enlarged.
float timeline_scale(const LiveFigure& figure, float width) {
  return !figure.shows("Picture") && !figure.shows("Memory") && width > 600 ? 1.25F : 1;
}

/// Draws the first findings and the start of the output at the top of `area`, and takes that room from it.
void draw_figure_details(views::Drawing& drawing, const views::View& view, views::Rect& area) {
  constexpr std::size_t most_findings = 2;
  constexpr std::size_t most_lines = 12;
  const views::Theme& theme = view.theme;
  const std::string output = to_plain_text(view.recording.output.substr(0, 4096));
  const std::vector<std::string_view> lines = lines_of(output);
  for (const std::string_view line : lines | std::views::take(most_lines))
    drawing.text_line(area.cut_top(18), {std::string(line)}, theme.text, 12.5F, views::Font::mono);
  if (lines.size() > most_lines)
    drawing.text_line(area.cut_top(18), {"The output goes on."}, theme.muted, 12.5F);
  if (!lines.empty()) area.cut_top(6);

  std::size_t shown = 0;
  for (const Finding& finding : view.recording.findings) {
    if (finding.severity == Severity::note || ++shown > most_findings) continue;
    drawing.paragraph(area, finding.title, finding.severity == Severity::error ? theme.bad : theme.warning,
                      14);
    drawing.paragraph(area, replaced(finding.what, "`", ""), theme.text, 13);
    area.cut_top(6);
  }
  if (shown == 0) drawing.paragraph(area, summarize(view.recording).text(), theme.muted, 13);
}

}  // namespace

float figure_height(const LiveFigure& figure, const views::View* view, float width) {
  float height = (has_launch_line(figure) ? launch_line_height : 0) + picture_height(figure);
  if (figure.shows("Memory"))
    height += (view != nullptr ? views::memory_height(*view, width) : 110) + part_gap;
  if (figure.shows("Timeline"))
    height +=
        (view != nullptr ? views::timeline_height(*view) : 60) * timeline_scale(figure, width) + part_gap;
  if (figure.shows("Details")) {
    views::Drawing unused;
    views::Rect area{0, 0, width, 1e4F};
    if (view != nullptr) draw_figure_details(unused, *view, area);
    height += (view != nullptr ? area.y : 60) + part_gap;
  }
  return height - part_gap;
}

views::Drawing draw_figure(const LiveFigure& figure, const views::View& view, views::Rect area) {
  views::Drawing drawing;
  area.height += part_gap;
  const auto cut = [&](float height) { return area.cut_top(height + part_gap).cut_top(height); };
  if (figure.shows("Memory")) views::draw_memory(drawing, view, cut(views::memory_height(view, area.width)));
  if (has_launch_line(figure)) {
    const views::Rect row = area.cut_top(launch_line_height).cut_top(18);
    if (view.launch != nullptr) {
      const Launch& launch = view.launch->launch();
      drawing.text_line(row,
                        {spelling(launch) + "  ·  " + counted(launch.threads(), "thread"), spelling(launch)},
                        view.theme.muted, 13);
    }
  }
  if (figure.shows("Picture")) views::draw_picture(drawing, view, cut(picture_height(figure) - part_gap));
  if (figure.shows("Timeline")) {
    const float scale = timeline_scale(figure, area.width);
    const views::Rect strip = cut(views::timeline_height(view) * scale);
    views::Drawing timeline;
    views::draw_timeline(timeline, view, {0, 0, strip.width / scale, strip.height / scale});
    drawing.add_enlarged(std::move(timeline), scale, {strip.x, strip.y});
  }
  if (figure.shows("Details")) draw_figure_details(drawing, view, area);
  return drawing;
}

std::vector<std::string> describe_figure(const LiveFigure& figure, const views::View& view) {
  views::Description words;
  const auto add = [&](views::Description more) { std::ranges::move(more, std::back_inserter(words)); };
  if (figure.shows("Memory")) add(views::describe_memory(view));
  if (figure.shows("Picture")) add(views::describe_picture(view));
  if (figure.shows("Timeline")) add(views::describe_timeline(view));
  if (!figure.shows("Details")) return words;
  views::Drawing details;
  views::Rect unlimited{0, 0, 1e4F, 1e4F};
  draw_figure_details(details, view, unlimited);
  add(views::read_labels(details));
  return words;
}

}  // namespace stridelab::session
