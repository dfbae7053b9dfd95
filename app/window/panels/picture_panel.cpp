#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/words.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

using views::ViewState;

bool is_own(const Frame& frame, const views::View& view) { return &view == &*frame.view; }

void click(Frame& frame, const views::View& view, views::Target target) {
  if (!is_own(frame, view)) {
    // A click on the other side of a comparison means the same place on this side.
    if (auto* cell = std::get_if<views::Cell>(&target)) {
      const auto buffer = views::counterpart(view, cell->buffer, *frame.view);
      if (!buffer) return;
      cell->buffer = *buffer;
    } else if (std::holds_alternative<views::AccessTarget>(target)) {
      return;
    }
  }
  const bool names_buffer = std::holds_alternative<views::BufferTarget>(target) ||
                            std::holds_alternative<views::SliceTarget>(target);
  views::choose(frame.session().view(), names_buffer ? view : *frame.view, target);
  if (std::holds_alternative<views::AccessTarget>(target)) frame.session().pause();
  if (views::thread_behind(*frame.view, target) && !view.state.hides_answers())
    frame.state().details = Details::thread;
}

void zoom_and_pan(Frame& frame, const views::View& view, const views::Drawing& drawing,
                  const Pointer& pointer) {
  ViewState& state = frame.session().view();
  for (const views::GridPlacement& grid : drawing.grids) {
    if (!grid.area.contains(pointer.at)) continue;
    if (pointer.wheel != 0) {
      views::zoom(state, view, grid, std::pow(1.25, pointer.wheel), pointer.at);
      if (pointer.wheel > 0) state.main_buffer = view.recording.buffers[grid.buffer].name;
    } else if (pointer.dragged.x != 0 || pointer.dragged.y != 0) {
      views::pan(state, view, grid, pointer.dragged);
    }
  }
}

void draw_one_picture(Frame& frame, const std::string& name, const views::View& view, const Rect& area) {
  views::Drawing drawing;
  views::draw_picture(drawing, view, area);
  const Pointer pointer = show_drawing(frame, name, area, drawing, view);
  zoom_and_pan(frame, view, drawing, pointer);
  if (!is_own(frame, view)) return;
  frame.state().grids = drawing.grids;
  if (ViewState& state = frame.session().view(); pointer.clicked && !pointer.target && !state.prediction) {
    state.cell.reset();
    state.thread.reset();
    state.rival.reset();
  }
}

void option_items(Frame& frame) {
  Ui& ui = frame.ui;
  ViewState& state = frame.session().view();
  for (std::size_t i = 0; i < views::touching_names.size(); ++i) {
    const auto touching = static_cast<views::Touching>(i);
    if (ui.menu_item(std::string(views::touching_names[i]), i == 0 ? "O" : "", state.touching == touching))
      state.touching = touching;
  }
  if (ui.menu_item("Stride arcs", "L", state.arcs)) state.arcs = !state.arcs;
  if (main_grid(frame) != nullptr) {
    ui.menu_heading(frame.view->recording.buffers[main_grid(frame)->buffer].name);
    if (ui.menu_item("Shape…", "G")) open_dialog(frame, Dialog::shape);
    if (ui.menu_item("Zoom in", "+ or wheel", false, true)) zoom_map(frame, 2);
    if (ui.menu_item("Zoom out", "−", false, true)) zoom_map(frame, 0.5);
    if (ui.menu_item("Fit", "0")) zoom_map(frame, 0);
  }
}

void draw_toolbar(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  ViewState& state = frame.session().view();
  for (std::size_t i = 0; i < views::picture_names.size(); ++i) {
    const std::string name(views::picture_names[i]);
    if (ui.tab(row, name, name, state.picture == static_cast<views::Picture>(i)))
      state.picture = static_cast<views::Picture>(i);
  }
  if (state.picture != views::Picture::map) return;
  constexpr std::array short_names{"Both", "Reads", "Writes"};
  const Button options{"Map options", "Reads or writes, arcs, shape and zoom", Button::Look::raised,
                       Icon::down, short_names.at(static_cast<std::size_t>(state.touching))};
  ui.menu(row.cut_right(ui.width_of(options)), options, [&] { option_items(frame); });
  row.cut_right(6);
  const auto current = static_cast<std::size_t>(state.color_by);
  std::optional<std::size_t> chosen;
  if (const float least = ui.width_of(views::color_by_names); least <= row.width) {
    chosen =
        ui.segments("Colour", row.cut_right(std::min(row.width, least + 40)), views::color_by_names, current);
    row.cut_right(8);
    if (row.width > 60) ui.text(row, "Colour by", ui.muted(), Align::right);
  } else {
    const Button button{.name = "Colour",
                        .icon = Icon::down,
                        .label = fmt::format("Colour: {}", views::color_by_names.at(current))};
    ui.menu(row.cut_right(ui.width_of(button)), button, [&] {
      for (std::size_t i = 0; i < views::color_by_names.size(); ++i) {
        if (ui.menu_item(std::string(views::color_by_names[i]), std::to_string(i + 1), i == current))
          chosen = i;
      }
    });
  }
  if (chosen) state.color_by = static_cast<views::ColorBy>(*chosen);
}

/// Takes the toolbar's place.
void draw_prediction(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const views::View& view = *frame.view;
  ViewState& state = frame.session().view();
  const bool revealed = view.state.prediction->revealed;
  ui.card(area, views::mix(ui.theme().panel, ui.theme().accent, 0.16F), [&](Rect& inside) {
    Rect words = inside;
    Rect buttons = words.cut_right(130).cut_top(Ui::control_height);
    if (ui.button_right(buttons,
                        {"End prediction", "Back to the map (H)", Button::Look::flat, Icon::cross, ""}))
      state.prediction.reset();
    if (!revealed && ui.button_right(buttons, {"Reveal", "Show the answer (R)", Button::Look::primary}))
      views::reveal(state, view);
    if (revealed && ui.button_right(buttons, {"Another", "Ask about another cell"}))
      views::start_prediction(state, view);
    ui.write(words, views::prediction_text(view), ui.bold(14));
    const auto& guess = view.state.prediction->guess;
    if (guess && view.launch != nullptr && guess->block < view.launch->launch().grid.count()) {
      ui.write(words, "Your guess: " + describe(*guess, view.launch->launch()), ui.muted());
    } else if (!revealed) {
      ui.write(words, "Click a thread to guess, or another cell to ask about it.", ui.muted());
    }
    inside.cut_top(std::max(words.y - inside.y, Ui::control_height) - 4);
  });
}

void draw_side(Frame& frame, const std::string& name, const std::string& title, const views::View& view,
               Rect area, std::size_t figures) {
  Ui& ui = frame.ui;
  Rect heading = area.cut_top(24);
  heading.cut_left(12 + ui.text(heading, title, ui.bold(14)));
  if (view.launch != nullptr) ui.text(heading, spelling(view.launch->launch()), ui.muted(), Align::right);
  area.cut_top(2);
  Rect foot = area.cut_bottom(figures > 0 ? 42 : 0);
  foot.cut_top(4);
  if (view.launch != nullptr && !view.state.hides_answers()) {
    const float pitch = foot.width / std::max<std::size_t>(figures, 1);
    for (const views::Figure& figure : views::figures_of(view.launch->launch().counters)) {
      Rect box = foot.cut_left(pitch).inset(2, 0);
      ui.paint(views::Box{box, ui.theme().raised, 5});
      box = box.inset(4, 2);
      ui.text(box.cut_top(15), figure.name, ui.muted(11), Align::center);
      ui.text(box, figure.value, ui.bold(pitch > 120 ? 13 : 11), Align::center);
    }
  }
  draw_one_picture(frame, name, view, area);
}

void draw_comparison(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const Session& session = frame.session();
  const Comparison& other = *session.comparison();
  std::string own_title = session.subject().title;
  std::string other_title = other.subject.title;
  if (other.request.kind == CompareRequest::Kind::seed) {
    own_title = fmt::format("Seed {}", session.runner().settings().seed);
    other_title = fmt::format("Seed {}", other.runner.settings().seed);
  } else if (other.request.kind == CompareRequest::Kind::shape) {
    own_title = "Follows the sliders";
    other_title = "Keeps its shape";
  }
  std::size_t figures = 0;
  for (const auto* view : {&frame.view, &frame.other_view}) {
    if (*view && (*view)->launch != nullptr)
      figures = std::max(figures, views::figures_of((*view)->launch->launch().counters).size());
  }
  draw_side(frame, "picture", own_title, *frame.view, area.cut_left(area.width / 2 - 14), figures);
  ui.paint(views::Box{area.cut_left(28).inset(13.5F, 4), ui.theme().border});
  if (frame.other_view && !other.runner.failed_to_compile())
    return draw_side(frame, "other picture", other_title, *frame.other_view, area, figures);
  const std::string words = other.runner.busy() ? other.runner.activity()
                            : other.runner.failed_to_compile()
                                ? other.subject.title + " does not compile. Open it to see why."
                                : other.runner.problem();
  area.cut_top(30);
  ui.write(area, words, ui.muted(14));
}

}  // namespace

Pointer show_drawing(Frame& frame, const std::string& name, const Rect& area, const views::Drawing& drawing,
                     const views::View& view) {
  Pointer pointer = frame.ui.canvas(name, area, drawing);
  if (!pointer.target) return pointer;
  const views::Target& target = *pointer.target;
  frame.hovered_thread = views::thread_behind(view, target);
  if (is_own(frame, view)) frame.hovered_line = views::line_behind(view, target);
  if (!pointer.held) frame.ui.tooltip(views::describe(view, target), true);
  if (pointer.clicked) click(frame, view, target);
  return pointer;
}

void draw_picture_panel(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  Session& session = frame.session();
  if (!frame.view) {
    const Runner& runner = session.runner();
    const std::string words = runner.busy()                ? runner.activity()
                              : runner.failed_to_compile() ? "The picture appears once the program compiles."
                              : runner.problem().empty()   ? "Stopped. Press Run to start again."
                                                           : runner.problem();
    Rect middle = area.inset(std::max(10.0F, (area.width - ui.width(words, 14)) / 2 - 4), 0);
    middle.cut_top(area.height * 0.45F);
    return ui.write(middle, words, ui.muted(14));
  }
  frame.view->state.prediction ? draw_prediction(frame, area)
                               : draw_toolbar(frame, area.cut_top(Ui::control_height));
  area.cut_top(8);
  session.comparison() != nullptr ? draw_comparison(frame, area)
                                  : draw_one_picture(frame, "picture", *frame.view, area);
  if (session.outdated()) {
    views::Drawing mark;
    mark.add(views::Box{area.inset(-6), ui.theme().panel.with_alpha(0.45F)});
    mark.pill({area.center().x, area.y + 4}, "The code has changed since this picture", ui.theme().warning);
    ui.paint(mark);
  }
}

float memory_panel_height(const Frame& frame, float width) {
  return frame.view ? views::memory_height(*frame.view, width) + 4 : 0;
}

void draw_memory_panel(Frame& frame, Rect area) {
  area = area.inset(0, 2);
  views::Drawing drawing;
  views::draw_memory(drawing, *frame.view, area);
  show_drawing(frame, "memory", area, drawing, *frame.view);
}

float timeline_panel_height(const Frame& frame, float) {
  return frame.view && !frame.view->recording.calls.empty() ? views::timeline_height(*frame.view) : 0;
}

void draw_timeline_panel(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const views::View& view = *frame.view;
  Rect buttons = area.cut_left(110);
  buttons = buttons.inset(0, (buttons.height - 30) / 2);
  if (ui.button(buttons.cut_left(28), {"Step back", "One step back (←)", Button::Look::flat, Icon::back, ""}))
    go_to(frame, view.replay.before(view.moment));
  const bool playing = frame.session().playing();
  if (ui.button(buttons.cut_left(44).inset(3, 0),
                {"Play", playing ? "Pause (Space)" : "Play (Space)", Button::Look::primary,
                 playing ? Icon::pause : Icon::play, ""}))
    toggle_playing(frame);
  if (ui.button(buttons.cut_left(28),
                {"Step forward", "One step on (→)", Button::Look::flat, Icon::forward, ""}))
    go_to(frame, view.replay.after(view.moment));

  views::Drawing drawing;
  views::draw_timeline(drawing, view, area);
  const Pointer pointer = ui.canvas("timeline", area, drawing);
  if (pointer.target && !pointer.held) {
    ui.tooltip(views::describe(view, *pointer.target), true);
    frame.hovered_line = views::line_behind(view, *pointer.target);
  }
  if (!pointer.pressed && pointer.dragged.x == 0) return;
  // Scrubbing follows the pointer's x alone, in whichever lane has a call there.
  const float x = std::clamp(pointer.at.x, area.x, area.right() - 0.5F);
  const auto hit = std::find_if(drawing.hits.rbegin(), drawing.hits.rend(), [x](const views::Hit& one) {
    return x >= one.rect.x && x < one.rect.right();
  });
  if (hit != drawing.hits.rend()) go_to(frame, std::get<views::Moment>(hit->target));
}

}  // namespace stridelab::window
