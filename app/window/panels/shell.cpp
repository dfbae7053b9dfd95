#include <algorithm>
#include <array>
#include <cmath>

#include "pictures/slide.hpp"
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
  /// Gives the height of the panel's contents, or 0 to hide it. Null for a panel that fills the remaining
  /// room.
  float (*height)(const Frame&, float width) = nullptr;
  std::optional<Feature> feature;  ///< What a lesson must have introduced for the panel to be shown.
};

float details_height(const Frame& frame, float) {
  const float whole = frame.shell.work_area.height;
  const float chosen = whole * frame.preferences.details_share;
  const auto& excerpt = frame.state().excerpt;
  if (!excerpt || !frame.snapshot.presenting || frame.snapshot.preferences.presenting.contains("Launch"))
    return chosen;
  // On a slide, the findings take the room that a scene's lines leave.
  constexpr float line_height = 18;
  return std::max(chosen, whole - (excerpt->text.line_count() + 2) * line_height - 2 * panel_margins - gap);
}

constexpr std::array panels{
    Panel{"Steps", Column::steps, draw_steps_panel},
    Panel{"Code", Column::code, draw_code_panel},
    Panel{"Details", Column::code, draw_details_panel, details_height},
    Panel{"Launch", Column::picture, draw_launch_panel, launch_panel_height},
    Panel{"Memory", Column::picture, draw_memory_panel, memory_panel_height, Feature::memory},
    Panel{"Picture", Column::picture, draw_picture_panel},
    Panel{"Timeline", Column::picture, draw_timeline_panel, timeline_panel_height, Feature::timeline},
};

bool applies(const Frame& frame, const Panel& panel) {
  if (panel.feature && !frame.offers(*panel.feature)) return false;
  return panel.column != Column::steps || frame.lesson() != nullptr;
}

bool shows_slide_excerpt(Frame& frame) {
  return frame.snapshot.presenting && frame.state().excerpt && frame.panels().contains("Code");
}

/// A scene's few lines leave room under them, so on a slide the sliders go there and the picture is taller.
Column column_of(Frame& frame, const Panel& panel) {
  return panel.draw == draw_launch_panel && shows_slide_excerpt(frame) ? Column::code : panel.column;
}

std::vector<const Panel*> shown_in(Frame& frame, Column column) {
  std::vector<const Panel*> shown;
  for (const Panel& panel : panels) {
    // A compile error must be seen, whichever panels were chosen.
    const bool needed = panel.column == Column::code && frame.bench().run.failed_to_compile;
    if (column_of(frame, panel) == column && applies(frame, panel) &&
        (needed || frame.panels().contains(panel.name)))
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
    if (i + 1 < shown.size() && shown[i + 1]->draw == draw_details_panel) {
      float& share = frame.preferences.details_share;
      share =
          std::clamp(share - frame.ui.splitter("Details splitter", between) / frame.shell.work_area.height,
                     0.12F, 0.75F);
    }
  }
}

/// Returns the code column's fraction of `whole`. Until the user drags its splitter, the column fits a
/// scene's lines, and widens for a lesson's starter if that leaves the picture enough room. To that end it
/// may also take one size off the code, unless the user has chosen a size.
float fit_code_column(const Frame& frame, float whole) {
  constexpr float roomy_picture = 480;
  const Preferences usual;
  const auto share = frame.snapshot.presenting ? &Preferences::slide_code_share : &Preferences::code_share;
  const float chosen = frame.preferences.*share;
  bool& shrinks = frame.state().shrinks_code;
  shrinks = false;
  std::optional<float> wanted = unwrapped_code_width(frame);
  if (!wanted || chosen != usual.*share) return chosen;
  if (frame.snapshot.presenting) return std::min(*wanted / whole, views::most_slide_code_share);
  const float room = whole - gap - roomy_picture;
  if (wanted > room && frame.preferences.code_size == usual.code_size) {
    shrinks = true;
    wanted = unwrapped_code_width(frame);
    shrinks = wanted <= room;
  }
  return wanted <= room ? std::max(chosen, *wanted / whole) : chosen;
}

void draw_workbench(Frame& frame, Rect area) {
  frame.shell.work_area = area;
  const auto steps = shown_in(frame, Column::steps);
  const auto code = shown_in(frame, Column::code);
  const auto picture = shown_in(frame, Column::picture);
  const bool is_slide = frame.snapshot.presenting;
  const float code_needs = code.empty() ? 0 : is_slide && code.size() == 1 ? 200 : is_slide ? 320 : 300;
  const float picture_needs = picture.empty() ? 0 : is_slide ? 220 : 420;
  const auto draw_resizable = [&](const std::vector<const Panel*>& shown, float share, float& chosen_share,
                                  float least, float others_need, const char* name) {
    if (shown.empty()) return;
    if (others_need == 0) return draw_column(frame, shown, area);
    const float whole = area.width;
    const auto allowed = [&](float width) {
      return std::round(std::max(least, std::min(width, whole - others_need - 2 * gap)));
    };
    const float width = allowed(whole * share);
    draw_column(frame, shown, area.cut_left(width));
    if (const float moved = frame.ui.splitter(name, area.cut_left(gap)); moved != 0)
      chosen_share = allowed(width + moved) / whole;
  };
  Preferences& preferences = frame.preferences;
  // The steps need about 35 characters to a line, and get fewer only if the code or the picture would not
  // fit.
  const float steps_need = std::clamp(area.width - code_needs - picture_needs - 2 * gap, 200.0F, 276.0F);
  draw_resizable(steps, preferences.steps_share, preferences.steps_share, steps_need,
                 code_needs + picture_needs, "Steps splitter");
  draw_resizable(code, fit_code_column(frame, area.width),
                 is_slide ? preferences.slide_code_share : preferences.code_share, code_needs, picture_needs,
                 "Code splitter");
  draw_column(frame, picture, area);
}

void draw_notice(Frame& frame, Rect& area) {
  Ui& ui = frame.ui;
  const std::string notice = frame.snapshot.notice;
  if (notice.empty()) return;
  const float height = ui.paragraphs_height(area.width - 130, notice, ui.plain());
  Rect bar = area.cut_top(std::min(height, 80.0F) + 16);
  area.cut_top(gap);
  ui.paint(views::Box{bar, views::mix(ui.theme().panel, ui.theme().warning, 0.16F), 8});
  bar = bar.inset(14, 4);
  Rect buttons = bar.cut_right(102).cut_top(Ui::control_height);
  if (ui.button_right(buttons, {"Dismiss"})) frame.send(command::Notify{});
  bar.cut_top(4);
  ui.write(bar, notice, ui.plain());
}

void draw_page(Frame& frame, Rect area) {
  if (frame.shell.blank) return frame.ui.paint(views::Box{area, views::rgb(0)});
  area = area.inset(10, 0);
  area.cut_bottom(10);
  draw_top_bar(frame,
               frame.snapshot.presenting ? area.cut_top(36).inset(0, 4) : area.cut_top(48).inset(0, 9));
  draw_notice(frame, area);
  if (frame.snapshot.shows_chapter()) {
    draw_reading_page(frame, area);
  } else if (frame.snapshot.workbench) {
    draw_waiting_lesson(frame, area);
    draw_scene_strip(frame, area);
    draw_workbench(frame, area);
  } else {
    draw_home(frame, area);
  }
  draw_dialog(frame);
}

void switch_file(PanelState& state, const DocumentState& document) {
  BackgroundFile next{.code = editor::TextBuffer(document.text)};
  if (auto known = state.background_files.extract(document.path)) next = std::move(known.mapped());
  std::swap(state.editor, next.editor);
  std::swap(state.code, next.code);
  if (!state.code_path.empty()) state.background_files.emplace(state.code_path, std::move(next));
  state.code_path = document.path;
}

/// Gives the panels a new state. A lesson that only waits for a figure gets its own back afterwards, with its
/// cursor and its undo history.
void start_panels_afresh(ShellState& shell, const SessionSnapshot& snapshot) {
  PanelState left = std::exchange(shell.panels, PanelState());
  if (snapshot.reading && snapshot.reading->lesson_waits) {
    if (!shell.waiting_panels) shell.waiting_panels = std::move(left);
    return;
  }
  std::optional<PanelState> waiting = std::exchange(shell.waiting_panels, std::nullopt);
  const auto& bench = snapshot.workbench;
  if (waiting && bench && bench->document && bench->document->path == waiting->code_path) {
    shell.panels = std::move(*waiting);
  } else {
    shell.reading = {};
  }
}

/// Resets the panels' state when something else is opened, and copies the snapshot's texts into the editor.
void follow_snapshot(ShellState& shell, const SessionSnapshot& snapshot) {
  const auto& bench = snapshot.workbench;
  PanelState& state = shell.panels;
  if (std::exchange(shell.generation, snapshot.generation) != snapshot.generation) {
    start_panels_afresh(shell, snapshot);
    // Close any dialog that refers to the previous program. The Open and Keys dialogs do not.
    if (shell.dialog.shown != Dialog::open && shell.dialog.shown != Dialog::keys)
      shell.dialog.shown = Dialog::none;
  }
  if (!bench) return;
  if (bench->document && bench->document->path != state.code_path) switch_file(state, *bench->document);
  if (std::exchange(state.focuses_editor, false)) state.editor.focus();
  // The texts differ only after another editor has saved the file. Undo then brings the earlier one back.
  if (bench->document && bench->document->text != state.code.text())
    state.code.replace_all(bench->document->text);
  if (!bench->listing) state.listing.reset();
  if (bench->listing && (!state.listing || state.listing->text() != bench->listing->text))
    state.listing.emplace(bench->listing->text);
  if (state.line_to_visit != 0) state.shows_whole_file = true;
  follow_scene(state, snapshot);
  if (state.line_to_visit != 0) state.editor.go_to_line(std::exchange(state.line_to_visit, 0));
}

/// Returns the frame's commands. Changes to the preferences, the code and the view come first, so that a
/// command to run or to close includes the last keystroke.
std::vector<command::Any> commands_of(const Frame& frame) {
  std::vector<command::Any> commands;
  if (frame.preferences != frame.snapshot.preferences)
    commands.emplace_back(command::SetPreferences{frame.preferences});
  if (const auto& bench = frame.snapshot.workbench) {
    const std::string& code = frame.state().code.text();
    if (bench->document && code != bench->document->text)
      commands.emplace_back(command::Edit{code, bench->document->path});
    if (frame.next_view != bench->view) commands.emplace_back(command::SetView{frame.next_view});
  }
  commands.insert(commands.end(), frame.commands.begin(), frame.commands.end());
  return commands;
}

}  // namespace

std::vector<std::string> panel_names(const Frame& frame) {
  std::vector<std::string> names;
  for (const Panel& panel : panels) {
    if (applies(frame, panel)) names.emplace_back(panel.name);
  }
  return names;
}

std::vector<command::Any> draw_shell(Ui& ui, const SessionSnapshot& snapshot, ShellState& shell) {
  follow_snapshot(shell, snapshot);
  shell.wants_frame = false;
  ui.begin_frame(snapshot.preferences.theme());
  ui.least_text_size = snapshot.presenting ? views::least_slide_text : 0;

  Frame frame{{snapshot, ui.theme()}, ui, shell, snapshot.preferences};
  if (const auto& bench = snapshot.workbench) {
    frame.next_view = bench->view;
    frame.next_view.hovered_thread.reset();
    frame.next_view.lit_line = 0;
  }
  ui.screen([&](Rect& area) {
    handle_keys(frame);
    shell.panels.editing = false;
    draw_page(frame, area);
  });
  ui.end_frame();
  shell.panels.hovered_line = frame.hovered_line;
  return commands_of(frame);
}

}  // namespace stridelab::window
