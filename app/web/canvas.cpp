#include "web/canvas.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "pictures/description.hpp"
#include "pictures/navigation.hpp"
#include "presentation/picture.hpp"
#include "presentation/sweep.hpp"
#include "support/numbers.hpp"
#include "web/drawing_json.hpp"
#include "web/lab.hpp"

namespace stridelab::web {

using namespace presentation;
using namespace session;

namespace {

/// Draws each measure's title, readings and plot. The time comes first, and gets half of the room.
void paint_sweep(Painting& painting, const Screen& screen, views::Rect area) {
  const SweepState& sweep = *screen.bench().sweep;
  const views::Theme& theme = screen.view->theme;
  if (sweep.series.empty()) return;
  views::Drawing& drawing = painting.drawing;
  const auto place = shown_point(screen, std::nullopt);
  views::Rect key = area.cut_top(24);
  if (place)
    key.cut_left(16 +
                 drawing.text_line(key, {point_words(sweep, *place)}, theme.text, 13, views::Font::bold));
  for (std::size_t i = 0; i < sweep.series.size(); ++i) {
    drawing.add(views::Box{
        {key.cut_left(16).x, key.center().y - 5, 10, 10}, theme.category(i), i == 0 ? 5.0F : 0.0F});
    key.cut_left(16 + drawing.text_line(key, {sweep.series[i].name}, theme.text, 13));
  }
  const std::vector<views::SweepMeasure> measures = views::sweep_measures(sweep.timed, sweep.series);
  const views::Rect first = area.cut_top(area.height / 2);
  const float width = area.width / (measures.size() - 1);
  for (const views::SweepMeasure& measure : measures) {
    views::Rect plot = &measure == &measures.front() ? first : area.cut_left(width);
    plot.cut_right(10);
    drawing.text_line(plot.cut_top(20), {measure.title}, theme.text, 13);
    const auto readings = [&](std::size_t point) {
      return fmt::to_string(fmt::join(sweep_readings(sweep, measure, point), ", "));
    };
    drawing.text_line(plot.cut_top(20), {place ? readings(*place) : ""}, theme.text, 14, views::Font::bold);
    drawing.add_enlarged(views::SweepPlot{measure, sweep.values, sweep.series, plot}.draw(theme, place), 1,
                         {});
    std::string& words = painting.description.emplace_back(measure.title).append(".");
    for (std::size_t point = 0; point < sweep.series.back().points.size(); ++point)
      words += fmt::format(" {}: {}.", point_words(sweep, point), readings(point));
  }
}

void paint_picture(Painting& painting, const Screen& screen, const views::Rect& area) {
  const views::View& view = *screen.view;
  painting.other_side = views::draw_picture_or_comparison(painting.drawing, view, area);
  painting.selection = views::describe_selection(view);
  for (const views::View* side : {&view, view.beside}) {
    if (side == nullptr) continue;
    if (view.beside != nullptr) painting.description.push_back(side->title + ":");
    std::ranges::move(views::describe_picture(*side), std::back_inserter(painting.description));
  }
}

Painting paint_figure(const LiveFigure& figure, float width, const views::Theme& theme,
                      std::optional<ThreadId> hovered) {
  views::ViewState state = figure.scene.view;
  state.hovered_thread = hovered;
  const views::View view(*figure.replay, state, theme);
  const float height = figure_height(figure, &view, width);
  return {.drawing = draw_figure(figure, view, {0, 0, width, height}),
          .width = width,
          .height = height,
          .description = describe_figure(figure, view),
          .selection = views::describe_selection(view)};
}

}  // namespace

Canvas::Canvas(const Json& request)
    : name(request.at("name").get<std::string>()),
      width(std::clamp(request.at("width").get<float>(), 200.0F, 4096.0F)),
      height(std::clamp(request.value("height", 400.0F), 150.0F, 4096.0F)) {
  constexpr std::array names{"picture", "memory", "timeline", "thread"};
  constexpr std::string_view figure_prefix = "figure:";
  kind = static_cast<Kind>(std::ranges::find(names, name) - names.begin());
  if (kind != Kind::figure) return;
  const auto number = name.starts_with(figure_prefix)
                          ? whole_number<std::size_t>(name.substr(figure_prefix.size()))
                          : std::nullopt;
  if (!number) throw Refused(400, fmt::format("There is no canvas called {}.", name));
  figure = *number;
}

const LiveFigure* figure_in(const SessionSnapshot& snapshot, const Canvas& canvas) {
  if (canvas.kind != Canvas::Kind::figure || !snapshot.shows_chapter() ||
      canvas.figure >= snapshot.reading->figures.size())
    return nullptr;
  const LiveFigure& figure = *snapshot.reading->figures[canvas.figure].figure;
  return figure.replay && figure.problem.empty() ? &figure : nullptr;
}

std::optional<Painting> paint(const Screen& screen, const Canvas& canvas, const views::Theme& theme,
                              std::optional<ThreadId> hovered) {
  if (const LiveFigure* figure = figure_in(screen.snapshot, canvas))
    return paint_figure(*figure, canvas.width, theme, hovered);
  if (!screen.view) return std::nullopt;
  const views::View& view = *screen.view;
  Painting painting{.width = canvas.width, .height = canvas.height};
  // The margin leaves room for outlines, which are centred on their edges.
  constexpr float margin = 3;
  views::Rect area = views::Rect{0, 0, canvas.width, canvas.height}.inset(margin);
  switch (canvas.kind) {
    case Canvas::Kind::picture:
      screen.bench().sweep ? paint_sweep(painting, screen, area) : paint_picture(painting, screen, area);
      break;
    case Canvas::Kind::memory:
      if (!has_memory_panel(screen) || !screen.offers(Feature::memory)) return std::nullopt;
      area.height = views::memory_height(view, area.width);
      views::draw_memory(painting.drawing, view, area);
      painting.description = views::describe_memory(view);
      break;
    case Canvas::Kind::timeline:
      if (!has_timeline(screen) || !screen.offers(Feature::timeline)) return std::nullopt;
      area.height = views::timeline_height(view);
      views::draw_timeline(painting.drawing, view, area);
      painting.description = views::describe_timeline(view);
      painting.selection = painting.description.front();
      break;
    case Canvas::Kind::thread:
      area.height = 1e4F;
      views::draw_thread(painting.drawing, view, area);
      area.height = 0;
      painting.description = views::read_labels(painting.drawing);
      break;
    case Canvas::Kind::figure: return std::nullopt;
  }
  painting.height = area.bottom() + margin;
  return painting;
}

std::optional<Pointed> find_target(const Screen& screen, const Canvas& canvas, const std::string& name) {
  const views::Theme& theme = screen.view ? screen.view->theme : views::dark_theme();
  const std::optional<Painting> painting = paint(screen, canvas, theme);
  if (!painting) return std::nullopt;
  const auto hit = std::ranges::find(painting->drawing.hits, name, [&](const views::Hit& one) {
    return target_name(one.target, painting->is_other_side(one));
  });
  if (hit == painting->drawing.hits.end()) return std::nullopt;
  const auto seen_in = [&](const views::View& view) {
    return Pointed{hit->target, painting->is_other_side(*hit), views::describe(view, hit->target),
                   views::thread_behind(view, hit->target)};
  };
  if (const LiveFigure* figure = figure_in(screen.snapshot, canvas))
    return seen_in({*figure->replay, figure->scene.view, theme});
  if (painting->is_other_side(*hit)) return seen_in(*screen.other_view);
  Pointed pointed = seen_in(*screen.view);
  pointed.line = views::line_behind(*screen.view, hit->target);
  return pointed;
}

}  // namespace stridelab::web
