#include <fmt/format.h>

#include <algorithm>

#include "presentation/picture.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

constexpr float heading_height = 26;
constexpr float stacked_height = 42;
constexpr float inline_height = 28;

/// The layout of the sliders, `across` to a row. In a narrow panel each is `stacked` under its number field,
/// and in a wide one it is beside the field.
struct Arrangement {
  std::size_t across = 1;
  bool stacked = true;
  std::vector<std::vector<Control>> rows;

  float row_height() const { return stacked ? stacked_height : inline_height; }
};

Arrangement arrange(const std::vector<Control>& all, float width) {
  Arrangement arrangement;
  const auto room = static_cast<std::size_t>(std::max(1.0F, width / 128));
  const std::size_t rows = std::max<std::size_t>((all.size() + room - 1) / room, 1);
  arrangement.across = std::max<std::size_t>((all.size() + rows - 1) / rows, 1);
  arrangement.stacked = width / arrangement.across < 250;
  for (const Control& control : all) {
    if (arrangement.rows.empty() || arrangement.rows.back().size() == arrangement.across)
      arrangement.rows.emplace_back();
    arrangement.rows.back().push_back(control);
  }
  return arrangement;
}

void draw_control(Frame& frame, Control control, Rect area, bool stacked) {
  Ui& ui = frame.ui;
  std::int64_t& value = control.value;
  Rect top = stacked ? area.cut_top(23) : area.inset(0, 2.5F);
  const float field_width = std::max(54.0F, ui.width(std::to_string(value), 13, Font::mono) + 14);
  // Beside a slider the field has a fixed width, so that the slider does not resize while it is dragged.
  const Rect field = top.cut_right(stacked ? field_width : 80);
  const float name_width = ui.text(top, control.name, ui.muted(13));
  if (!stacked) area = {area.x + name_width + 8, area.y, top.width - name_width - 16, area.height};
  const bool typed = ui.number_field(control.name + " field", field, value);
  if (ui.slider(control.name + " slider", area, value, control.least, control.most) || typed)
    frame.send(command::SetControl{control});
}

/// Describes the launch as fully as `width` allows.
std::string summary_of(const Ui& ui, const views::View& view, float width) {
  std::string words;
  for (const std::string& phrase : launch_phrases(view)) {
    const std::string longer = words.empty() ? phrase : fmt::format("{}  ·  {}", words, phrase);
    if (words.empty() || ui.width(longer, ui.muted().size) <= width) words = longer;
  }
  return words;
}

}  // namespace

float launch_panel_height(const Frame& frame, float width) {
  const Arrangement arrangement = arrange(frame.bench().controls, width);
  return frame.view ? heading_height + arrangement.rows.size() * arrangement.row_height() : 0;
}

void draw_launch_panel(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const std::vector<Control>& all = frame.bench().controls;
  Rect heading = area.cut_top(heading_height);
  heading.cut_bottom(3);
  if (heading.width > 380) heading.cut_left(10 + ui.text(heading, "Launch", ui.bold()));
  offer_left(frame, heading, axes_offer(frame));
  std::optional<Offer> reset = reset_sliders_offer(frame);
  if (reset && heading.width <= 420) reset->label = reset->name;
  offer_left(frame, heading, reset);
  if (frame.view->launch != nullptr)
    ui.text(heading, summary_of(ui, *frame.view, heading.width), ui.muted(), Align::right);

  const Arrangement arrangement = arrange(all, area.width);
  constexpr float gap = 18;
  const float pitch = (area.width + gap) / arrangement.across;
  for (const std::vector<Control>& row : arrangement.rows) {
    Rect band = area.cut_top(arrangement.row_height());
    for (const Control& control : row) {
      draw_control(frame, control, band.cut_left(pitch - gap), arrangement.stacked);
      band.cut_left(gap);
    }
  }
}

}  // namespace stridelab::window
