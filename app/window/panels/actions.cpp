#include <algorithm>
#include <array>

#include "window/panels/frame.hpp"

namespace stridelab::window {

void Frame::take(const Offer& offer) {
  send(offer.command);
  if (offer.line != 0) state().line_to_visit = offer.line;
  if (offer.details) state().details = *offer.details;
}

Color tone_color(const views::Theme& theme, Tone tone) {
  return std::array{theme.text, theme.muted, theme.good, theme.accent, theme.warning, theme.bad}.at(
      static_cast<std::size_t>(tone));
}

Button button_for(const Offer& offer, Button::Look look) {
  return {.name = offer.name,
          .tip = offer.key.empty() ? offer.tip : offer.tip + " (" + offer.key + ")",
          .look = offer.selected == true ? Button::Look::primary : look,
          .label = offer.words()};
}

void offer_left(Frame& frame, Rect& row, const std::optional<Offer>& offer, Button::Look look) {
  if (offer && frame.ui.button_left(row, button_for(*offer, look))) frame.take(*offer);
}

void offer_right(Frame& frame, Rect& row, const std::optional<Offer>& offer, Button::Look look) {
  if (offer && frame.ui.button_right(row, button_for(*offer, look))) frame.take(*offer);
}

void offer_items(Frame& frame, const MenuGroup& group) {
  if (!group.heading.empty()) frame.ui.menu_heading(group.heading);
  for (const Offer& offer : group.items) {
    if (frame.ui.menu_item({.name = offer.name,
                            .label = offer.words(),
                            .keys = offer.key.empty() ? offer.tip : offer.key,
                            .ticked = offer.selected == true}))
      frame.take(offer);
  }
}

void write_paragraphs(Ui& ui, const Note& note, Rect& area, float size) {
  for (const Paragraph& paragraph : note.paragraphs)
    ui.write(area, paragraph.text, {tone_color(ui.theme(), paragraph.tone), size});
}

const views::GridPlacement* main_grid(const Frame& frame) {
  return views::main_grid(*frame.view, frame.state().grids);
}

void zoom_map(Frame& frame, double factor) {
  views::zoom_main(frame.next_view, *frame.view, frame.state().grids, factor);
}

void turn_scene(Frame& frame, int by) {
  const Deck& deck = frame.snapshot.deck;
  const std::size_t next = deck.current ? *deck.current + by : 0;
  if (next < deck.scenes.size()) frame.send(command::ShowScene{next});
}

void scale_window(Frame& frame, float factor) {
  float& scale = frame.preferences.scale;
  scale = std::clamp(scale * factor, 0.6F, 2.0F);
}

}  // namespace stridelab::window
