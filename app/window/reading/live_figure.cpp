#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>

#include "presentation/reading.hpp"
#include "window/reading/reading.hpp"

namespace stridelab::window {
namespace {

/// A figure is run once it comes this near to the screen, so that it is usually ready when it arrives.
constexpr float figure_lookahead = 500;

bool is_near_screen(const Rect& rect, float margin) {
  const ImDrawList& list = *ImGui::GetWindowDrawList();
  return rect.bottom() > list.GetClipRectMin().y - margin && rect.y < list.GetClipRectMax().y + margin;
}

std::string figure_widget(std::size_t index, std::string_view name) {
  return fmt::format("Figure {}/{}", index + 1, name);
}

/// The sliders stand above the picture, so that they stay under the pointer if the picture's height changes.
void draw_figure_sliders(Frame& frame, std::size_t index, const LiveFigure& figure, Rect& area) {
  constexpr float gap = 22;
  Ui& ui = frame.ui;
  const std::vector<Slider>& sliders = figure.scene.sliders;
  if (sliders.empty()) return;
  float widest_name = 0;
  for (const Slider& slider : sliders) widest_name = std::max(widest_name, ui.width(slider.name, 13.5F));
  const auto across = std::clamp<std::size_t>((area.width + gap) / (widest_name + 220), 1, sliders.size());
  const float pitch = (area.width + gap) / across;
  Rect row;
  for (std::size_t i = 0; i < sliders.size(); ++i) {
    if (i % across == 0) row = area.cut_top(30);
    const Slider& slider = sliders[i];
    Rect place = row.cut_left(pitch - gap);
    row.cut_left(gap);
    place.cut_left(ui.text(place, slider.name, ui.plain()) + 8);
    const std::optional<std::int64_t> known = figure.value_of(slider);
    if (!known) continue;
    std::int64_t value = *known;
    const float digits = std::max(std::to_string(slider.least).size(), std::to_string(slider.most).size());
    const Rect field = place.cut_right(std::max(digits, 2.0F) * 8 + 14).inset(0, 3.5F);
    place.cut_right(6);
    const bool dragged = ui.slider(figure_widget(index, slider.name + " slider"), place, value, slider.least,
                                   slider.most, {.is_linear = is_linear(slider), .takes_keyboard = true});
    if (ui.number_field(figure_widget(index, slider.name + " field"), field, value) || dragged)
      frame.send(command::SetFigureSlider{index, slider.name, value});
  }
  area.cut_top(8);
}

void draw_figure_picture(Frame& frame, std::size_t index, const FigureState& state, Rect& area) {
  Ui& ui = frame.ui;
  const LiveFigure& figure = *state.figure;
  const std::optional<Note> message = figure_message(figure);
  if (!figure.problem.empty()) return write_paragraphs(ui, *message, area);
  std::optional<ThreadId>& hovered = frame.shell.reading.hovered_threads[index];
  views::ViewState choices = figure.scene.view;
  choices.hovered_thread = std::exchange(hovered, std::nullopt);
  std::optional<views::View> view;
  if (figure.replay) view.emplace(*figure.replay, choices, ui.theme());
  const Rect rect = area.cut_top(figure_height(figure, view ? &*view : nullptr, area.width));
  if (!state.is_wanted && is_near_screen(rect, figure_lookahead)) frame.send(command::RunFigure{index});
  if (!is_near_screen(rect, 0)) return;
  if (!view)
    return static_cast<void>(ui.text(rect, message->paragraphs.front().text, ui.muted(14), Align::center));

  const Pointer pointer = ui.canvas(figure_widget(index, "picture"), rect, draw_figure(figure, *view, rect));
  if (!pointer.target) return;
  hovered = views::thread_behind(*view, *pointer.target);
  if (!pointer.held) ui.tooltip(views::describe(*view, *pointer.target), true);
  if (pointer.clicked) frame.send(command::ChooseInFigure{index, *pointer.target});
}

void draw_figure_buttons(Frame& frame, std::size_t index, const FigureState& state, Rect& area) {
  Ui& ui = frame.ui;
  const LiveFigure& figure = *state.figure;
  if (figure.program.empty()) return;
  area.cut_top(8);
  Rect row = area.cut_top(Ui::control_height);
  bool& shows_code = frame.shell.reading.shown_code.try_emplace(index, figure.shows("Code")).first->second;
  if (ui.button_left(row, {.name = figure_widget(index, "code"),
                           .label = shows_code ? "Hide the code" : "Show the code"}))
    shows_code = !shows_code;
  offer_left(frame, row, open_figure_offer(index));
  if (state.is_changed) offer_right(frame, row, reset_figure_offer(index));
  if (state.is_running && figure.replay) ui.text(row.inset(6, 0), "Running…", ui.muted(), Align::right);
  if (!shows_code) return;
  area.cut_top(10);
  draw_listing(frame, figure.code, true, area);
}

}  // namespace

void draw_live_figure(Frame& frame, const book::Block& block, Rect& area) {
  Ui& ui = frame.ui;
  const std::size_t index = block.number - 1;
  const FigureState& state = frame.snapshot.reading->figures.at(index);
  Rect inside = area.inset(14, 10);
  draw_figure_sliders(frame, index, *state.figure, inside);
  draw_figure_picture(frame, index, state, inside);
  draw_figure_buttons(frame, index, state, inside);
  ui.paint(
      views::Box{.rect = area.cut_top(inside.y - area.y + 12), .radius = 9, .stroke = ui.theme().border});
  area.cut_top(9);
  Rect words = area.inset(2, 0);
  // The caption's spans identify its links from one frame to the next, so the copy is kept.
  const auto [caption, is_new] = frame.shell.reading.captions.try_emplace(index);
  if (is_new) caption->second = numbered_caption(block);
  draw_rich_text(frame, caption->second, words, {views::mix(ui.theme().text, ui.theme().muted, 0.5F), 14});
  area.cut_top(words.y - area.y);
}

}  // namespace stridelab::window
