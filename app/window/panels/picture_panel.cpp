#include <algorithm>
#include <cmath>

#include "pictures/comparison.hpp"
#include "presentation/picture.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

using views::ViewState;

bool is_own(const Frame& frame, const views::View& view) { return &view == &*frame.view; }

void zoom_and_pan(Frame& frame, const views::View& view, const views::Drawing& drawing,
                  const Pointer& pointer) {
  ViewState& state = frame.next_view;
  for (const views::GridPlacement& grid : drawing.grids) {
    if (!grid.area.contains(pointer.at)) continue;
    if (pointer.wheel != 0) {
      views::zoom(state, view, grid, std::pow(1.25, pointer.wheel), pointer.at);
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
  if (ViewState& state = frame.next_view; pointer.clicked && !pointer.target && !state.prediction)
    state.clear_selection();
}

/// The height of a prediction's text once it has its longest answer. The card always takes that much, so that
/// neither a guess nor the answer moves the map.
float prediction_height(Ui& ui, const views::View& view, float width) {
  ViewState answered = view.state;
  answered.prediction = {ThreadId{~std::uint64_t{0}}, true};
  const std::string answer = views::prediction_text(views::View(view.replay, answered, view.theme));
  return ui.paragraphs_height(width, answer + " 00", ui.bold(14)) +
         ui.paragraphs_height(width, how_to_guess, ui.muted());
}

/// Draws the prediction's question and buttons, which replace the toolbar during a prediction.
void draw_prediction(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const views::View& view = *frame.view;
  const Note note = prediction_note(frame);
  ui.card(area, views::mix(ui.theme().panel, ui.theme().accent, 0.16F), [&](Rect& inside) {
    Rect words = inside;
    Rect buttons = words.cut_right(130).cut_top(Ui::control_height);
    const Offer& end = note.offers.front();
    if (ui.button_right(buttons, {end.name, button_for(end).tip, Button::Look::flat, Icon::cross, ""}))
      frame.take(end);
    offer_right(frame, buttons, note.offers.back(),
                view.state.prediction->revealed ? Button::Look::raised : Button::Look::primary);
    ui.write(words, note.title, ui.bold(14));
    write_paragraphs(ui, note, words, ui.muted().size);
    inside.cut_top(std::max(words.y - inside.y, prediction_height(ui, view, words.width)) - 4);
  });
}

void draw_comparison(Frame& frame, const Rect& area) {
  Ui& ui = frame.ui;
  views::Drawing drawing;
  auto [own_area, other_area] = views::draw_comparison_frame(drawing, *frame.view, area);
  ui.paint(drawing);
  draw_one_picture(frame, "picture", *frame.view, own_area);
  if (frame.other_view) return draw_one_picture(frame, "other picture", *frame.other_view, other_area);
  other_area.cut_top(30);
  ui.write(other_area, missing_comparison_words(*frame.bench().comparison), ui.muted(14));
}

/// Draws a run's progress in a box in the middle of `area`.
void draw_progress(Frame& frame, const Activity& activity, const Rect& area) {
  Ui& ui = frame.ui;
  const float least = activity.forecast.empty() ? 300 : 440;
  const float width = std::min(area.width, std::max(least, ui.width(activity.words, 13.5F) + 32));
  const float forecast_height =
      activity.forecast.empty() ? 0 : ui.paragraphs_height(width - 32, activity.forecast, ui.plain()) + 4;
  Rect card{area.center().x - width / 2, area.center().y - 40, width, 76 + forecast_height};
  ui.cover(card);
  ui.paint(views::Box{card, ui.theme().raised, 8, ui.theme().border});
  card = card.inset(16, 8);
  ui.text(card.cut_top(26), activity.words, ui.plain());
  const Rect bar = card.cut_top(12).inset(0, 4);
  if (activity.share) ui.progress_bar(bar, *activity.share);
  if (!activity.forecast.empty()) {
    Rect forecast = card.cut_top(forecast_height).inset(0, 2);
    ui.write(forecast, activity.forecast, ui.plain());
  }
  ui.text(card, long_run_words(activity), ui.muted(12));
}

/// Draws a message that explains why there is no picture.
void draw_no_picture(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const Note note = missing_picture_note(frame);
  const float width = std::min(ui.width(note.paragraphs.front().text, 14), 460.0F);
  area = area.inset(std::max(10.0F, (area.width - width) / 2 - 4), 0);
  area.cut_top(area.height * (note.offers.size() > 1 ? 0.3F : 0.4F));
  write_paragraphs(ui, note, area, 14);
  for (const Offer& offer : note.offers) {
    if (area.height < 40) break;
    area.cut_top(8);
    Rect row = area.cut_top(Ui::control_height);
    offer_left(frame, row, offer);
  }
}

void draw_example_bar(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const std::optional<Note> note = example_note(frame);
  if (!note) return;
  Rect row = area.cut_top(32);
  area.cut_top(4);
  const float tint = frame.bench().lesson.example ? 0.22F : 0.08F;
  ui.paint(views::Box{row, views::mix(ui.theme().panel, ui.theme().accent, tint), 7});
  row = row.inset(4, 3);
  row.cut_left(6);
  offer_right(frame, row, note->offers.front());
  ui.text(row, note->title, ui.bold(13));
}

void draw_pictures(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  draw_example_bar(frame, area);
  if (frame.bench().sweep) return draw_sweep(frame, area);
  if (frame.view->state.prediction) {
    draw_prediction(frame, area);
    area.cut_top(8);
  } else if (!frame.snapshot.presenting) {
    draw_picture_toolbar(frame, area.cut_top(Ui::control_height));
    area.cut_top(8);
  }
  frame.bench().comparison ? draw_comparison(frame, area)
                           : draw_one_picture(frame, "picture", *frame.view, area);
  const std::string outdated = outdated_words(frame);
  if (outdated.empty()) return;
  views::Drawing mark;
  mark.add(views::Box{area.inset(-6), ui.theme().panel.with_alpha(0.45F)});
  mark.pill({area.center().x, area.y + 4}, outdated, ui.theme().warning);
  ui.cover(std::get<views::Box>(mark.shapes.at(1)).rect);
  ui.paint(mark);
}

}  // namespace

Pointer show_drawing(Frame& frame, const std::string& name, const Rect& area, const views::Drawing& drawing,
                     const views::View& view) {
  Pointer pointer = frame.ui.canvas(name, area, drawing);
  if (!pointer.target) return pointer;
  const views::Target& target = *pointer.target;
  frame.next_view.hovered_thread = views::thread_behind(view, target);
  if (is_own(frame, view)) frame.hovered_line = views::line_behind(view, target);
  if (!pointer.held) frame.ui.tooltip(views::describe(view, target), true);
  if (pointer.clicked) frame.take(choice_of(frame, target, !is_own(frame, view)));
  return pointer;
}

void draw_picture_panel(Frame& frame, Rect area) {
  const Activity& activity = frame.bench().activity;
  const bool is_long = !long_run_words(activity).empty();
  if (frame.view) {
    draw_pictures(frame, area);
  } else if (!is_long) {
    draw_no_picture(frame, area);
  }
  if (is_long) draw_progress(frame, activity, area);
}

}  // namespace stridelab::window
