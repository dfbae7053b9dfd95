// The row above the editor, with a tab for each of the program's files, and what else concerns those files.
#include <fmt/format.h>
#include <imgui.h>

#include <algorithm>

#include "presentation/code.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

void draw_save_state(Frame& frame, Rect& row) {
  Ui& ui = frame.ui;
  const Paragraph saving = save_state(frame);
  if (frame.state().excerpt) {
    if (ui.button_right(row, {"Show the whole file"})) frame.state().shows_whole_file = true;
  } else if (const auto back = own_code_offer(frame)) {
    offer_right(frame, row, back);
  } else if (saving.tone == Tone::error) {
    row.cut_right(10 + ui.text(row, saving.text, {ui.theme().bad, 12.5F, Font::bold}, Align::right));
  } else {
    // The room is the same while typing, so that no tab comes and goes with it.
    row.cut_right(10 +
                  std::max(ui.text(row, saving.text, ui.muted(), Align::right), ui.width("editing", 12.5F)));
  }
}

void show_path_on_hover(Ui& ui, const Rect& rect, const std::filesystem::path& path) {
  if (ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect({rect.x, rect.y}, {rect.right(), rect.bottom()}))
    ui.tooltip({path.string()});
}

/// Lists every file in a menu, for a row that has no room for their tabs.
void draw_file_menu(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  const std::vector<FileTab>& tabs = frame.bench().files;
  const Button button{
      .name = "Files",
      .icon = Icon::down,
      .label = fmt::format("{} ({} files)", shown_file(frame).filename().string(), tabs.size())};
  ui.menu(row.cut_left(std::min(ui.width_of(button), row.width)), button, [&] {
    for (const FileTab& tab : tabs) {
      if (ui.menu_item(tab_label(frame, tab), has_error(frame, tab) ? "error" : "",
                       tab.path == shown_file(frame)))
        frame.send(command::ShowFile{tab.path});
    }
  });
}

}  // namespace

void visit_line(Frame& frame, SourceLine line) {
  const Recording* recording = frame.own_run();
  if (recording == nullptr || !line.known() || line.file >= recording->sources.size()) return;
  frame.send(command::ShowFile{recording->sources[line.file].path});
  frame.state().line_to_visit = line.line;
}

void turn_file(Frame& frame, int by) {
  const std::vector<FileTab>& tabs = frame.bench().files;
  if (tabs.empty()) return;
  const auto shown = std::ranges::find(tabs, shown_file(frame), &FileTab::path) - tabs.begin();
  frame.send(command::ShowFile{tabs[(shown + std::ssize(tabs) + by) % std::ssize(tabs)].path});
  frame.state().focuses_editor = frame.state().editing;
}

void draw_file_tabs(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  draw_save_state(frame, row);
  const std::vector<FileTab>& tabs = frame.bench().files;
  const std::filesystem::path shown = shown_file(frame);
  if (tabs.size() < 2 || std::ranges::count(tabs, shown, &FileTab::path) == 0)
    return show_path_on_hover(ui, row.cut_left(ui.text(row, shown.filename().string(), ui.muted())), shown);
  float needed = 0;
  for (const FileTab& tab : tabs) needed += ui.width(tab_label(frame, tab), 13.5F, Font::bold) + 19;
  if (needed > row.width) return draw_file_menu(frame, row);
  for (const FileTab& tab : tabs) {
    const std::string label = tab_label(frame, tab);
    const float left = row.x;
    if (ui.tab(row, "File " + label, label, tab.path == shown)) frame.send(command::ShowFile{tab.path});
    if (has_error(frame, tab)) ui.paint(views::Box{{row.x - 12, row.y + 3, 6, 6}, ui.theme().bad, 3});
    row.cut_left(4);
    show_path_on_hover(ui, {left, row.y, row.x - left, row.height}, tab.path);
  }
}

void file_menu_items(Frame& frame) {
  Ui& ui = frame.ui;
  const WorkbenchState& bench = frame.bench();
  if (ui.menu_item("New file…", "Ctrl+N")) open_dialog(frame, Dialog::new_file);
  if (!bench.document || bench.listing) return;
  if (ui.menu_item("Save as…", "Ctrl+Shift+S")) open_dialog(frame, Dialog::save_as);
  if (!takes_more_sources(frame)) return;
  if (ui.menu_item("Add a source file…")) open_dialog(frame, Dialog::add_source);
  if (const auto removal = remove_source_offer(frame)) offer_items(frame, {"", {*removal}});
}

}  // namespace stridelab::window
