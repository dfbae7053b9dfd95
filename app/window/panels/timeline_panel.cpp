// The timeline panel and the memory panel, which both show the run at the chosen moment.
#include <algorithm>
#include <cmath>

#include "presentation/picture.hpp"
#include "window/panels/debugger_panel.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {

float memory_panel_height(const Frame& frame, float width) {
  return has_memory_panel(frame) ? views::memory_height(*frame.view, width) + 4 : 0;
}

void draw_memory_panel(Frame& frame, Rect area) {
  area = area.inset(0, 2);
  views::Drawing drawing;
  views::draw_memory(drawing, *frame.view, area);
  show_drawing(frame, "memory", area, drawing, *frame.view);
}

float timeline_panel_height(const Frame& frame, float) {
  // A slide has no room for the timeline and a whole chart, so only a scene that asks for both gets them.
  const views::Picture picture = frame.bench().view.picture;
  const bool is_chart = picture == views::Picture::roofline || picture == views::Picture::occupancy;
  if (is_chart && frame.snapshot.presenting && !frame.snapshot.deck.current) return 0;
  return has_timeline(frame) ? views::timeline_height(*frame.view) + launch_row_height(frame) : 0;
}

void draw_timeline_panel(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const views::View& view = *frame.view;
  if (const float height = launch_row_height(frame); height > 0) draw_launch_row(frame, area.cut_top(height));
  Rect buttons = area.cut_left(110);
  buttons = buttons.inset(0, (buttons.height - 30) / 2);
  if (ui.button(buttons.cut_left(28), {"Step back", "One step back (←)", Button::Look::flat, Icon::back, ""}))
    frame.send(command::Choose{view.replay.before(view.moment)});
  const bool playing = frame.bench().playing;
  if (ui.button(buttons.cut_left(44).inset(3, 0),
                {"Play", playing ? "Pause (Space)" : "Play (Space)", Button::Look::primary,
                 playing ? Icon::pause : Icon::play, ""}))
    frame.send(command::Play{!playing});
  if (ui.button(buttons.cut_left(28),
                {"Step forward", "One step on (→)", Button::Look::flat, Icon::forward, ""}))
    frame.send(command::Choose{view.replay.after(view.moment)});

  views::Drawing drawing;
  views::draw_timeline(drawing, view, area);
  const Pointer pointer = ui.canvas("timeline", area, drawing);
  if (pointer.target && !pointer.held) {
    ui.tooltip(views::describe(view, *pointer.target), true);
    frame.hovered_line = views::line_behind(view, *pointer.target);
  }
  if (view.state.shows_speed() && pointer.wheel != 0)
    views::zoom_time(frame.next_view, std::pow(1.5, pointer.wheel));
  // A zoomed timeline moves to centre the chosen call, so dragging along it would race ahead.
  const bool is_zoomed = view.state.shows_speed() && view.state.time_zoom > 1;
  if (!pointer.pressed && (pointer.dragged.x == 0 || is_zoomed)) return;
  if (pointer.target) return frame.send(command::Choose{*pointer.target});
  // Away from any call, scrubbing ignores the pointer's y, and picks the call at its x in any of the
  // timeline's lanes.
  const float x = std::clamp(pointer.at.x, area.x, area.right() - 0.5F);
  const auto hit = std::find_if(drawing.hits.rbegin(), drawing.hits.rend(), [x](const views::Hit& one) {
    return x >= one.rect.x && x < one.rect.right();
  });
  if (hit != drawing.hits.rend()) frame.send(command::Choose{std::get<views::Moment>(hit->target)});
}

}  // namespace stridelab::window
