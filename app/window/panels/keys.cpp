#include <imgui.h>

#include <algorithm>
#include <array>

#include "presentation/details.hpp"
#include "presentation/top_bar.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

using Role = Control::Role;

/// While a chapter is being read, it hides the workbench and its picture, but something is still open.
enum class Needs : std::uint8_t { nothing, something_open, chapter, workbench, picture };

/// The input that fires a shortcut: a key chord, or a typed character, which works on any keyboard layout.
struct Trigger {
  Trigger(ImGuiKeyChord keys) : chord(keys) {}
  Trigger(ImGuiKey key) : chord(key) {}
  Trigger(char typed) : character(typed) {}

  ImGuiKeyChord chord = 0;
  char character = 0;
};

/// A shortcut, with its `keys` and `words` for the help dialog. `act` gets the index of the trigger that
/// fired.
struct Binding {
  const char* keys;
  const char* words;
  Needs needs;
  std::vector<Trigger> triggers;
  void (*act)(Frame&, int which);
  bool while_typing = false;
};

struct Group {
  const char* title;
  std::vector<Binding> bindings;
};

constexpr ImGuiKeyChord ctrl(ImGuiKey key) { return ImGuiKeyChord{ImGuiMod_Ctrl} | ImGuiKeyChord{key}; }
constexpr ImGuiKeyChord shift(ImGuiKey key) { return ImGuiKeyChord{ImGuiMod_Shift} | ImGuiKeyChord{key}; }

template <class Enum>
void cycle(Enum& value, std::size_t count) {
  value = static_cast<Enum>((static_cast<std::size_t>(value) + 1) % count);
}

/// Changes the slider that has this role. `which` is 0 to add one, 1 to subtract one, 2 to double or 3 to
/// halve.
void nudge(Frame& frame, Role role, int which) {
  std::vector<Control> all = frame.bench().controls;
  auto control = std::ranges::find_if(
      all, [&](const Control& one) { return one.role == role && one.axis == frame.state().axis; });
  if (control == all.end()) control = std::ranges::find(all, role, &Control::role);
  if (control == all.end()) return;
  const std::int64_t value = control->value;
  control->value = std::max(control->least, std::array{value + 1, value - 1, value * 2, value / 2}.at(which));
  frame.send(command::SetControl{*control});
}

void step(Frame& frame, int which) {
  const views::View& view = *frame.view;
  frame.send(command::Choose{which == 0 ? view.replay.before(view.moment) : view.replay.after(view.moment)});
}

/// `which` is 0 or 1 to step by a line, and 2 or 3 to go to a breakpoint. The odd ones go backwards.
void step_thread(Frame& frame, int which) {
  const auto direction = which % 2 == 0 ? views::Direction::forwards : views::Direction::backwards;
  frame.take(which < 2 ? step_line_offer(direction) : continue_offer(direction));
}

void handle_clicker(Frame& frame, int which) {
  if (frame.snapshot.shows_chapter()) return;
  if (frame.view && frame.view->state.hides_answers() && which == 1) return frame.send(command::Reveal{});
  if (frame.snapshot.deck.current) return turn_scene(frame, which == 0 ? -1 : 1);
  if (frame.view) step(frame, which);
}

void next_buffer(Frame& frame, int) {
  const auto main = frame.view->main_buffer();
  if (!main) return;
  const auto& buffers = frame.view->launch->buffers();
  const std::size_t next = (std::ranges::find(buffers, *main) - buffers.begin() + 1) % buffers.size();
  frame.send(command::Choose{views::BufferTarget{buffers[next]}});
}

void move_cell(Frame& frame, int which) {
  if (const views::GridPlacement* grid = main_grid(frame)) {
    views::move_cell(frame.next_view, *frame.view, *grid, std::array{-1, 1, 0, 0}.at(which),
                     std::array{0, 0, -1, 1}.at(which));
    frame.state().details = Details::thread;
  }
}

void move_thread(Frame& frame, int which) {
  if (frame.view->launch == nullptr) return;
  const auto by = static_cast<std::int64_t>(which < 2 ? 1 : frame.view->launch->launch().block.count());
  views::move_thread(frame.next_view, *frame.view, which % 2 == 0 ? -by : by);
  frame.state().details = Details::thread;
}

void next_finding(Frame& frame, int) {
  if (frame.own_run() == nullptr || frame.own_run()->findings.empty()) return;
  frame.take(finding_offer(frame, frame.state().next_finding++ % frame.own_run()->findings.size()));
  frame.state().details = Details::findings;
}

void toggle_comparison(Frame& frame, int) {
  const Subject& subject = frame.bench().subject;
  if (frame.bench().comparison) return frame.send(command::EndComparison{});
  if (subject.is_recording) return open_dialog(frame, Dialog::compare);
  frame.send(
      command::Compare{subject.partner.empty() ? CompareRequest::Kind::shape : CompareRequest::Kind::program,
                       subject.partner});
}

/// Handles Esc. Each press ends the first of these that applies: the blank screen, the notice, presenting,
/// and last the prediction and the selection.
void escape(Frame& frame, int) {
  if (std::exchange(frame.shell.blank, false)) return;
  if (!frame.snapshot.notice.empty()) return frame.send(command::Notify{});
  if (frame.snapshot.presenting) return frame.send(command::Present{false});
  if (frame.snapshot.shows_chapter()) return frame.shell.reading.defined_term.clear();
  if (!frame.snapshot.workbench) return;
  frame.send(command::Predict{false});
  frame.next_view.clear_selection();
}

Group program_keys() {
  return {"Program",
          {{"Ctrl+R",
            "Save and run",
            Needs::workbench,
            {ctrl(ImGuiKey_R), ctrl(ImGuiKey_S)},
            [](Frame& f, int) { f.send(command::SaveAndRun{}); },
            true},
           {"Ctrl+.",
            "Stop",
            Needs::workbench,
            {ctrl(ImGuiKey_Period)},
            [](Frame& f, int) { f.send(command::Stop{}); },
            true},
           {"Ctrl+O",
            "Open a file",
            Needs::nothing,
            {ctrl(ImGuiKey_O)},
            [](Frame& f, int) { open_dialog(f, Dialog::open); },
            true},
           {"Ctrl+N",
            "New file",
            Needs::nothing,
            {ctrl(ImGuiKey_N)},
            [](Frame& f, int) { open_dialog(f, Dialog::new_file); },
            true},
           {"Ctrl+E",
            "Save this view",
            Needs::picture,
            {ctrl(ImGuiKey_E)},
            [](Frame& f, int) { open_dialog(f, f.bench().sweep ? Dialog::save_sweep : Dialog::save_view); },
            true},
           {"Ctrl+W",
            "Home page",
            Needs::something_open,
            {ctrl(ImGuiKey_W)},
            [](Frame& f, int) { f.send(command::Close{}); },
            true},
           {"Ctrl+Q",
            "Quit",
            Needs::nothing,
            {ctrl(ImGuiKey_Q)},
            [](Frame& f, int) { f.shell.wants_to_quit = true; },
            true}}};
}

Group code_keys() {
  return {"Code",
          {{"F2",
            "Edit the code; Esc leaves it",
            Needs::workbench,
            {ImGuiKey_F2},
            [](Frame& f, int) {
              f.state().shows_whole_file = true;
              f.state().editor.focus();
            }},
           {"Ctrl+F",
            "Find in the code",
            Needs::workbench,
            {ctrl(ImGuiKey_F)},
            [](Frame& f, int) {
              f.state().shows_whole_file = true;
              f.state().editor.open_find();
            }},
           {"Ctrl+Z", "Undo; Ctrl+Y redoes", Needs::nothing, {}, nullptr},
           {"Ctrl+Space", "Complete a CUDA name", Needs::nothing, {}, nullptr},
           {"Ctrl+/", "Comment lines out, or back in", Needs::nothing, {}, nullptr},
           {"Ctrl+PgDn",
            "The next file; PgUp goes back",
            Needs::workbench,
            {ctrl(ImGuiKey_PageDown), ctrl(ImGuiKey_PageUp)},
            [](Frame& f, int i) { turn_file(f, i == 0 ? 1 : -1); },
            true},
           {"Ctrl+Shift+S",
            "Save as",
            Needs::workbench,
            {ctrl(ImGuiKey_S) | ImGuiMod_Shift},
            [](Frame& f, int) {
              if (f.bench().document) open_dialog(f, Dialog::save_as);
            },
            true}}};
}

Group launch_keys() {
  const auto pair = [](ImGuiKey more, ImGuiKey fewer) {
    return std::vector<Trigger>{more, fewer, shift(more), shift(fewer)};
  };
  return {"Launch (with Shift: twice, or half)",
          {{"Q  A", "More or fewer elements", Needs::picture, pair(ImGuiKey_Q, ImGuiKey_A),
            [](Frame& f, int i) { nudge(f, Role::size, i); }},
           {"W  S", "More or fewer blocks", Needs::picture, pair(ImGuiKey_W, ImGuiKey_S),
            [](Frame& f, int i) { nudge(f, Role::blocks, i); }},
           {"E  D", "More or fewer threads", Needs::picture, pair(ImGuiKey_E, ImGuiKey_D),
            [](Frame& f, int i) { nudge(f, Role::threads, i); }},
           {"X  Y  Z",
            "The axis that those change",
            Needs::picture,
            {ImGuiKey_X, ImGuiKey_Y, ImGuiKey_Z},
            [](Frame& f, int i) {
              f.state().axis = i;
              if (i > 0) f.send(command::ShowAllAxes{});
            }},
           {"N",
            "Run it large, to see its speed",
            Needs::picture,
            {ImGuiKey_N},
            [](Frame& f, int) { f.send(command::RunLarge{}); }},
           {"C", "Compare, or stop comparing", Needs::picture, {ImGuiKey_C}, toggle_comparison},
           {"P", "Plot a sweep, or stop", Needs::picture, {ImGuiKey_P}, [](Frame& f, int) {
              f.send(toggled_sweep(f));
            }}}};
}

Group timeline_keys() {
  return {
      "Timeline",
      {{"Space",
        "Play or pause",
        Needs::picture,
        {ImGuiKey_Space},
        [](Frame& f, int) { f.send(command::Play{!f.bench().playing}); }},
       {"←  →", "Back or on by one step", Needs::picture, {ImGuiKey_LeftArrow, ImGuiKey_RightArrow}, step},
       {"Shift+← →",
        "Back or on by one CUDA call",
        Needs::picture,
        {shift(ImGuiKey_LeftArrow), shift(ImGuiKey_RightArrow)},
        [](Frame& f, int i) {
          const views::Moment now = f.view->moment;
          f.send(command::Choose{
              f.view->replay.nearest({i == 0 ? std::max(now.call, 1U) - 1
                                             : now.call + (now.steps == views::Moment::whole ? 1 : 0)})});
        }},
       {"F10",
        "The next line; Shift goes back",
        Needs::picture,
        {ImGuiKey_F10, shift(ImGuiKey_F10)},
        step_thread,
        true},
       {"F8",
        "To a breakpoint; Shift goes back",
        Needs::picture,
        {ImGuiKey_F8, shift(ImGuiKey_F8)},
        [](Frame& f, int i) { step_thread(f, i + 2); },
        true},
       {"Home  End",
        "First or last moment",
        Needs::picture,
        {ImGuiKey_Home, ImGuiKey_End},
        [](Frame& f, int i) {
          f.send(command::Choose{i == 0 ? f.view->replay.first_moment() : f.view->replay.last_moment()});
        }}}};
}

Group picture_keys() {
  return {"Picture",
          {{"V",
            "The next picture",
            Needs::picture,
            {ImGuiKey_V},
            [](Frame& f, int) {
              const std::vector<views::Picture> all = f.view->pictures();
              const auto next = std::ranges::upper_bound(all, f.next_view.picture);
              f.next_view.picture = next == all.end() ? all.front() : *next;
            }},
           {"1 to 8",
            "What the colours show",
            Needs::picture,
            {'1', '2', '3', '4', '5', '6', '7', '8'},
            [](Frame& f, int i) { f.next_view.color_by = static_cast<views::ColorBy>(i); }},
           {"O",
            "Reads, writes or both",
            Needs::picture,
            {ImGuiKey_O},
            [](Frame& f, int) { cycle(f.next_view.touching, views::touching_names.size()); }},
           {"L",
            "Show or hide the arcs of strides",
            Needs::picture,
            {ImGuiKey_L},
            [](Frame& f, int) { f.next_view.arcs = !f.view->state.arcs; }},
           {"M", "Enlarge the next buffer", Needs::picture, {ImGuiKey_M}, next_buffer},
           {"G",
            "Set a buffer's rows and columns",
            Needs::picture,
            {ImGuiKey_G},
            [](Frame& f, int) {
              if (main_grid(f) != nullptr) open_dialog(f, Dialog::shape);
            }},
           {"+  −  0",
            "Zoom in, out, or to fit",
            Needs::picture,
            {'+', '=', '-', '0'},
            [](Frame& f, int i) { zoom_map(f, std::array{1.6, 1.6, 1 / 1.6, 0.0}.at(i)); }},
           {"↑  ↓",
            "Follow a thread; Shift: by block",
            Needs::picture,
            {ImGuiKey_UpArrow, ImGuiKey_DownArrow, shift(ImGuiKey_UpArrow), shift(ImGuiKey_DownArrow)},
            move_thread},
           {"Ctrl+arrows",
            "Choose a cell",
            Needs::picture,
            {ctrl(ImGuiKey_LeftArrow), ctrl(ImGuiKey_RightArrow), ctrl(ImGuiKey_UpArrow),
             ctrl(ImGuiKey_DownArrow)},
            move_cell},
           {"F", "Show the next finding", Needs::picture, {ImGuiKey_F}, next_finding}}};
}

Group teaching_keys() {
  return {"Teaching",
          {{"F5",
            "Present, or stop",
            Needs::workbench,
            {ImGuiKey_F5, shift(ImGuiKey_F5), ImGuiKey_F11},
            [](Frame& f, int) { f.send(command::Present{!f.snapshot.presenting}); },
            true},
           {"H",
            "Hide the map, and predict",
            Needs::picture,
            {ImGuiKey_H},
            [](Frame& f, int) { f.send(command::Predict{!f.view->state.prediction}); }},
           {"R",
            "Reveal the hidden map",
            Needs::picture,
            {ImGuiKey_R},
            [](Frame& f, int) { f.send(command::Reveal{}); }},
           {"PgUp  PgDn",
            "Clicker: reveal, scene or step",
            Needs::nothing,
            {ImGuiKey_PageUp, ImGuiKey_PageDown},
            handle_clicker},
           {"B  .",
            "Blank the screen, if presenting",
            Needs::workbench,
            {ImGuiKey_B, '.'},
            [](Frame& f, int) { f.shell.blank = f.snapshot.presenting && !f.shell.blank; }},
           {"Ctrl+D", "Save as a scene", Needs::workbench, {ctrl(ImGuiKey_D)}, [](Frame& f, int) {
              open_dialog(f, Dialog::save_scene);
            }}}};
}

Group chapter_keys() {
  return {"Chapter",
          {{"F4",
            "Read it, or go back to the code",
            Needs::something_open,
            {ImGuiKey_F4},
            [](Frame& f, int) { toggle_chapter(f); },
            true},
           {"↑  ↓  Space",
            "Scroll; so do PgDn and End",
            Needs::chapter,
            {ImGuiKey_UpArrow, ImGuiKey_DownArrow, ImGuiKey_PageUp, ImGuiKey_PageDown, shift(ImGuiKey_Space),
             ImGuiKey_Space, ImGuiKey_Home, ImGuiKey_End},
            [](Frame& f, int i) {
              f.shell.reading.pages_to_scroll =
                  std::array{0.08F, 0.88F, 0.88F, 1e4F}.at(i / 2) * (i % 2 == 0 ? -1 : 1);
            }},
           {"Alt+←",
            "Go back from a link",
            Needs::chapter,
            {ImGuiKeyChord{ImGuiMod_Alt} | ImGuiKeyChord{ImGuiKey_LeftArrow}},
            [](Frame& f, int) { f.send(command::GoBack{}); }}}};
}

Group window_keys() {
  return {"Window",
          {{"Tab  Enter", "Reach any button, and press it", Needs::nothing, {}, nullptr},
           {"T",
            "Light or dark",
            Needs::nothing,
            {ImGuiKey_T},
            [](Frame& f, int) { f.preferences.dark = !f.preferences.dark; }},
           {"Ctrl + −",
            "Larger or smaller",
            Needs::nothing,
            {ctrl(ImGuiKey_Equal), ctrl(ImGuiKey_Minus)},
            [](Frame& f, int i) { scale_window(f, i == 0 ? 1.1F : 1 / 1.1F); }},
           {"Esc", "Leave, or clear what is chosen", Needs::nothing, {ImGuiKey_Escape}, escape},
           {"?", "This list", Needs::nothing, {'?', ImGuiKey_F1}, [](Frame& f, int) {
              open_dialog(f, Dialog::keys);
            }}}};
}

const std::array<Group, 8>& groups() {
  static const std::array all{program_keys(), launch_keys(),   picture_keys(), timeline_keys(),
                              code_keys(),    teaching_keys(), window_keys(),  chapter_keys()};
  return all;
}

bool is_ready(const Frame& frame, Needs needs) {
  const bool is_reading = frame.snapshot.shows_chapter();
  switch (needs) {
    case Needs::nothing: break;
    case Needs::something_open: return frame.snapshot.workbench.has_value();
    case Needs::chapter: return is_reading;
    case Needs::workbench: return frame.snapshot.workbench && !is_reading;
    case Needs::picture: return frame.view && !is_reading;
  }
  return true;
}

bool fired(const Trigger& trigger) {
  const ImGuiIO& io = ImGui::GetIO();
  if (trigger.character != 0) return !io.KeyCtrl && io.InputQueueCharacters.contains(trigger.character);
  const auto key = static_cast<ImGuiKey>(trigger.chord & ~ImGuiMod_Mask_);
  constexpr std::array repeating{
      ImGuiKey_LeftArrow, ImGuiKey_RightArrow, ImGuiKey_UpArrow, ImGuiKey_DownArrow, ImGuiKey_Q,  ImGuiKey_A,
      ImGuiKey_W,         ImGuiKey_S,          ImGuiKey_E,       ImGuiKey_D,         ImGuiKey_F10};
  return io.KeyMods == (trigger.chord & ImGuiMod_Mask_) &&
         ImGui::IsKeyPressed(key, std::ranges::count(repeating, key) > 0);
}

/// Returns whether the arrows, Space and Enter belong to ImGui's keyboard navigation in this frame. Tab turns
/// that navigation on, and a click or Esc turns it off.
bool moves_between_buttons(const Frame& frame, bool popup) {
  ImGuiIO& io = ImGui::GetIO();
  bool& tabbing = frame.shell.tabbing;
  const bool was_tabbing = tabbing;
  if (ImGui::IsKeyPressed(ImGuiKey_Tab) && !frame.state().editing) tabbing = true;
  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left) || (ImGui::IsKeyPressed(ImGuiKey_Escape) && !popup))
    tabbing = false;
  if (tabbing && !was_tabbing) ImGui::SetNavCursorVisible(true);
  if (!tabbing && was_tabbing) ImGui::SetNavCursorVisible(false);
  io.ConfigFlags = tabbing || popup ? ImGuiConfigFlags_NavEnableKeyboard : 0;
  return was_tabbing;
}

bool is_navigation_key(const Trigger& trigger) {
  constexpr std::array keys{ImGuiKey_LeftArrow, ImGuiKey_RightArrow, ImGuiKey_UpArrow, ImGuiKey_DownArrow,
                            ImGuiKey_Space,     ImGuiKey_Home,       ImGuiKey_End,     ImGuiKey_Escape};
  return std::ranges::count(keys, trigger.chord) > 0;
}

}  // namespace

void handle_keys(Frame& frame) {
  frame.shell.key_held = false;
  for (int key = ImGuiKey_Tab; key <= ImGuiKey_F10; ++key) {
    const bool modifier = key >= ImGuiKey_LeftCtrl && key <= ImGuiKey_RightSuper;
    if (!modifier && ImGui::IsKeyDown(static_cast<ImGuiKey>(key))) frame.shell.key_held = true;
  }
  const bool popup = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup);
  const bool tabbing = moves_between_buttons(frame, popup);
  if (std::exchange(frame.shell.had_popup, popup) || popup) return;
  const bool typing = frame.state().editing || ImGui::GetIO().WantTextInput;
  for (const Group& group : groups()) {
    for (const Binding& binding : group.bindings) {
      if (!is_ready(frame, binding.needs) || (typing && !binding.while_typing)) continue;
      const auto trigger = std::ranges::find_if(binding.triggers, fired);
      if (trigger == binding.triggers.end() || (tabbing && is_navigation_key(*trigger))) continue;
      binding.act(frame, static_cast<int>(trigger - binding.triggers.begin()));
    }
  }
  if (!frame.snapshot.presenting) frame.shell.blank = false;
}

void draw_key_list(Frame& frame, Rect area) {
  constexpr float line = 22;
  constexpr float least_column_width = 315;
  Ui& ui = frame.ui;
  ui.scroll("keys", area, [&](Rect& rest) {
    std::vector<Rect> columns(std::max<std::size_t>(rest.width / least_column_width, 1));
    Rect row_of_columns = rest;
    for (Rect& column : columns) column = row_of_columns.cut_left(rest.width / columns.size());
    for (const Group& group : groups()) {
      Rect& column = *std::ranges::min_element(columns, {}, &Rect::y);
      ui.text(column.cut_top(line), group.title, ui.bold());
      for (const Binding& binding : group.bindings) {
        Rect row = column.cut_top(line);
        ui.text(row.cut_left(92), binding.keys, {ui.theme().accent, 12.5F, Font::bold});
        ui.text(row, binding.words, ui.plain(13));
      }
      column.cut_top(line / 2);
    }
    rest.cut_top(std::ranges::max(columns, {}, &Rect::y).y - rest.y - line / 2);
  });
}

}  // namespace stridelab::window
