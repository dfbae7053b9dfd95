// The choice of picture and of its colours: a row above the picture, or one menu while presenting.
#include <algorithm>
#include <array>

#include "presentation/picture.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

using views::Picture;

void map_option_items(Frame& frame) {
  Ui& ui = frame.ui;
  offer_items(frame, {"", map_option_offers(frame)});
  if (main_grid(frame) == nullptr) return;
  ui.menu_heading("The array " + frame.view->recording.buffers[main_grid(frame)->buffer].name);
  if (ui.menu_item("Set the length of its rows…", "G")) open_dialog(frame, Dialog::shape);
  if (ui.menu_item("Zoom in", "+ or wheel", false, true)) zoom_map(frame, 2);
  if (ui.menu_item("Zoom out", "−", false, true)) zoom_map(frame, 0.5);
  if (ui.menu_item("Fit all of it in view", "0")) zoom_map(frame, 0);
}

/// Draws a tab for each picture, except that the pictures of speed share one. Where their labels do not fit,
/// the tabs have the pictures' short names.
void draw_picture_tabs(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  const auto tab_of = [](Picture picture) {
    return views::is_about_speed(picture) ? Picture::speed : picture;
  };
  std::vector<Picture> tabs = offered_pictures(frame);
  std::ranges::transform(tabs, tabs.begin(), tab_of);
  tabs.erase(std::ranges::unique(tabs).begin(), tabs.end());
  float width = 0;
  for (const Picture tab : tabs) width += ui.width_of_tab(picture_offer(frame, tab).label);
  const bool has_room = width <= row.width + 8;
  for (const Picture tab : tabs) {
    const Offer offer = picture_offer(frame, tab);
    const bool is_chosen = tab == tab_of(frame.next_view.picture);
    if (ui.tab(row, offer.name, has_room ? offer.label : offer.name, is_chosen, offer.tip)) frame.take(offer);
  }
}

void draw_speed_charts_choice(Frame& frame, Rect& row) {
  constexpr auto parts = std::to_array<std::string_view>({"Times", "Roofline", "Occupancy"});
  constexpr auto first = static_cast<std::size_t>(Picture::speed);
  Picture& shown = frame.next_view.picture;
  const Rect rect = row.cut_right(frame.ui.width_of(parts));
  if (const auto chosen = frame.ui.segments("Speed", rect, parts, static_cast<std::size_t>(shown) - first))
    shown = static_cast<Picture>(first + *chosen);
}

void draw_map_menus(Frame& frame, Rect& row) {
  Ui& ui = frame.ui;
  const views::ViewState& state = frame.next_view;
  const bool is_filtered = state.touching != views::Touching::both;
  if (offers_map_options(frame)) {
    constexpr std::array labels{"Options", "Reads", "Writes"};
    const Button options{
        "Map options", "Show only reads or writes, set the length of a row, or zoom", Button::Look::raised,
        Icon::down,
        is_filtered || row.width > 500 ? labels.at(static_cast<std::size_t>(state.touching)) : ""};
    ui.menu(row.cut_right(ui.width_of(options)), options, [&] { map_option_items(frame); });
    row.cut_right(6);
  }
  const MenuGroup colorings = coloring_menu(frame);
  if (colorings.items.size() < 2) return;
  const Button colors{"Colour", "Choose what the colours of the cells mean", Button::Look::raised, Icon::down,
                      coloring_label(frame)};
  ui.menu(row.cut_right(ui.width_of(colors)), colors, [&] { offer_items(frame, colorings); });
}

}  // namespace

void draw_picture_toolbar(Frame& frame, Rect row) {
  // The room for the tabs does not depend on the picture, so that they stay in place when one is clicked.
  const bool has_menus = coloring_menu(frame).items.size() > 1 || frame.offers(Feature::speed);
  Rect tabs = row;
  tabs.cut_right(has_menus ? std::min(236.0F, row.width * 0.44F) : 0);
  if (shows_map(frame)) draw_map_menus(frame, row);
  if (views::is_about_speed(frame.next_view.picture)) draw_speed_charts_choice(frame, row);
  draw_picture_tabs(frame, tabs);
}

void picture_items(Frame& frame) {
  for (const Picture picture : offered_pictures(frame)) {
    const Offer offer = picture_offer(frame, picture);
    if (frame.ui.menu_item(offer.label, "", offer.selected == true)) frame.take(offer);
  }
  if (!shows_map(frame)) return;
  offer_items(frame, coloring_menu(frame));
  frame.ui.menu_heading("Options");
  map_option_items(frame);
}

}  // namespace stridelab::window
