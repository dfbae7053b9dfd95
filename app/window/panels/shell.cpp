#include <algorithm>
#include <array>
#include <cmath>

#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

constexpr float gap = 8;
constexpr float panel_margins = 16;

enum class Column : std::uint8_t { steps, code, picture };

struct Panel {
  const char* name;
  Column column;
  void (*draw)(Frame&, Rect);
  /// Null for a panel that takes the room that is left. A panel with no height is not shown.
  float (*height)(const Frame&, float width) = nullptr;
};

float details_height(const Frame& frame, float) {
  return frame.shell.work_area.height * frame.lab.preferences().details_share;
}

constexpr std::array panels{
    Panel{"Steps", Column::steps, draw_steps_panel},
    Panel{"Code", Column::code, draw_code_panel},
    Panel{"Details", Column::code, draw_details_panel, details_height},
    Panel{"Launch", Column::picture, draw_launch_panel, launch_panel_height},
    Panel{"Memory", Column::picture, draw_memory_panel, memory_panel_height},
    Panel{"Picture", Column::picture, draw_picture_panel},
    Panel{"Timeline", Column::picture, draw_timeline_panel, timeline_panel_height},
};

bool applies(const Frame& frame, const Panel& panel) {
  return panel.column != Column::steps || frame.session().lesson() != nullptr;
}

std::vector<const Panel*> shown_in(const Frame& frame, Column column) {
  std::vector<const Panel*> shown;
  for (const Panel& panel : panels) {
    // A compile error must be seen, whichever panels were chosen.
    const bool needed = panel.column == Column::code && frame.session().runner().failed_to_compile();
    if (panel.column == column && applies(frame, panel) &&
        (needed || frame.lab.panels().contains(panel.name)))
      shown.push_back(&panel);
  }
  return shown;
}

void draw_column(Frame& frame, const std::vector<const Panel*>& shown, Rect area) {
  std::vector<float> heights;
  float left = area.height + gap;
  for (const Panel* panel : shown) {
    const bool fixed = panel->height != nullptr && (shown.size() > 1 || panel->column != Column::code);
    const float height = fixed ? std::ceil(panel->height(frame, area.width - 28)) : -1;
    heights.push_back(height > 0 ? height + panel_margins : height);
    if (height != 0) left -= std::max(heights.back(), 0.0F) + gap;
  }
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (heights[i] == 0) continue;
    const Rect rect = area.cut_top(heights[i] < 0 ? std::max(left, 60.0F) : heights[i]);
    frame.ui.panel(shown[i]->name, rect, [&](Rect& inside) { shown[i]->draw(frame, inside); });
    const Rect between = area.cut_top(gap);
    if (shown[i]->column == Column::code && i + 1 < shown.size()) {
      float& share = frame.lab.preferences().details_share;
      share =
          std::clamp(share - frame.ui.splitter("Details splitter", between) / frame.shell.work_area.height,
                     0.12F, 0.75F);
    }
  }
}

void draw_workbench(Frame& frame, Rect area) {
  frame.shell.work_area = area;
  const auto steps = shown_in(frame, Column::steps);
  const auto code = shown_in(frame, Column::code);
  const auto picture = shown_in(frame, Column::picture);
  const float code_needs = code.empty() ? 0 : 300;
  const float picture_needs = picture.empty() ? 0 : 420;
  const auto draw_resizable = [&](const std::vector<const Panel*>& shown, float& share, float least,
                                  float others_need, const char* name) {
    if (shown.empty()) return;
    if (others_need == 0) return draw_column(frame, shown, area);
    const float whole = area.width;
    const auto allowed = [&](float width) {
      return std::round(std::max(least, std::min(width, whole - others_need - 2 * gap)));
    };
    const float width = allowed(whole * share);
    draw_column(frame, shown, area.cut_left(width));
    if (const float moved = frame.ui.splitter(name, area.cut_left(gap)); moved != 0)
      share = allowed(width + moved) / whole;
  };
  Preferences& preferences = frame.lab.preferences();
  // Prose needs some 35 letters to a line, and gets fewer only where the code or the picture would not fit.
  const float steps_need = std::clamp(area.width - code_needs - picture_needs - 2 * gap, 200.0F, 276.0F);
  draw_resizable(steps, preferences.steps_share, steps_need, code_needs + picture_needs, "Steps splitter");
  draw_resizable(code, frame.lab.presenting() ? preferences.slide_code_share : preferences.code_share,
                 code_needs, picture_needs, "Code splitter");
  draw_column(frame, picture, area);
}

void draw_notice(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const std::string notice = frame.lab.notice();
  if (notice.empty()) return;
  const float height = ui.paragraphs_height(area.width - 130, notice, ui.plain());
  Rect bar = area.cut_top(std::min(height, 80.0F) + 16);
  area.cut_top(gap);
  ui.paint(views::Box{bar, views::mix(ui.theme().panel, ui.theme().warning, 0.16F), 8});
  bar = bar.inset(14, 4);
  Rect buttons = bar.cut_right(102).cut_top(Ui::control_height);
  if (ui.button_right(buttons, {"Dismiss"})) frame.lab.notify("");
  bar.cut_top(4);
  ui.write(bar, notice, ui.plain());
}

void draw_page(Frame& frame, Rect area) {
  if (frame.shell.blank) return frame.ui.paint(views::Box{area, views::rgb(0)});
  area = area.inset(10, 0);
  area.cut_bottom(10);
  draw_top_bar(frame, area.cut_top(48).inset(0, 9));
  draw_notice(frame, area);
  frame.lab.session() == nullptr ? draw_home(frame, area) : draw_workbench(frame, area);
  draw_dialog(frame);
}

}  // namespace

std::vector<std::string> panel_names(const Frame& frame) {
  std::vector<std::string> names;
  for (const Panel& panel : panels) {
    if (applies(frame, panel)) names.emplace_back(panel.name);
  }
  return names;
}

void draw_shell(Ui& ui, Lab& lab, ShellState& shell) {
  if (std::exchange(shell.sessions_seen, lab.sessions_opened()) != lab.sessions_opened()) {
    shell.session = {};
    // The other dialogs are about the session that has gone.
    if (shell.dialog.shown != Dialog::open && shell.dialog.shown != Dialog::keys)
      shell.dialog.shown = Dialog::none;
  }
  shell.wants_frame = false;
  ui.begin_frame(lab.preferences().dark ? views::dark_theme() : views::light_theme());

  Session* session = lab.session();
  const views::ViewState state = session != nullptr ? session->view() : views::ViewState{};
  views::ViewState other_state;
  Frame frame{ui, lab, shell};
  // When a card refuses a run, the last picture may be the simulator's, and must not pass for the card's.
  if (session != nullptr && session->replay() != nullptr &&
      !(session->runner().settings().card && !session->runner().problem().empty())) {
    frame.view.emplace(*session->replay(), state, ui.theme());
    if (const auto* other =
            session->comparison() != nullptr ? session->comparison()->runner.replay() : nullptr) {
      other_state = views::translated(*frame.view, *other);
      frame.other_view.emplace(*other, other_state, ui.theme());
    }
  }
  ui.screen([&](Rect& area) {
    handle_keys(frame);
    shell.session.editing = false;
    draw_page(frame, area);
  });
  ui.end_frame();

  if (session == nullptr) return;
  session->view().hovered_thread = frame.hovered_thread;
  session->view().lit_line = frame.lit_line;
  shell.session.hovered_line = frame.hovered_line;
  if (session->view() != state) shell.wants_frame = true;
}

}  // namespace stridelab::window
