#include <fmt/format.h>

#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

using Look = Button::Look;
using Kind = CompareRequest::Kind;

void menu_right(Frame& frame, Rect& row, Button button, void (*items)(Frame&)) {
  button.icon = Icon::down;
  frame.ui.menu(row.cut_right(frame.ui.width_of(button)), button, [&] { items(frame); });
  row.cut_right(6);
}

void program_items(Frame& frame) {
  Ui& ui = frame.ui;
  Session& session = frame.session();
  if (ui.menu_item("Home page", "Ctrl+W")) go_home(frame);
  if (ui.menu_item("Open a file…", "Ctrl+O")) open_dialog(frame, Dialog::open);
  if (frame.view && ui.menu_item("Save this view…", "Ctrl+E")) open_dialog(frame, Dialog::save_view);
  if (frame.view && ui.menu_item("Save the recording…")) open_dialog(frame, Dialog::save_recording);
  if (session.lesson() != nullptr) {
    if (ui.menu_item("Start this lesson again…")) open_dialog(frame, Dialog::restart);
    ui.menu_heading("Lessons");
    for (const Lesson& lesson : frame.lab.course().lessons()) {
      if (ui.menu_item(lesson.title, frame.lab.workspace().progress(lesson).completed ? "done" : "",
                       &lesson == session.lesson()))
        open_later(frame, lesson.id);
    }
    return;
  }
  ui.menu_heading("Demonstrations");
  for (const Demonstration& demonstration : frame.lab.demonstrations()) {
    const std::string name = std::string(demonstration_prefix) + demonstration.id;
    if (ui.menu_item(demonstration.title, "", name == session.subject().name)) open_later(frame, name);
  }
}

void device_items(Frame& frame) {
  Ui& ui = frame.ui;
  const auto chosen = frame.session().runner().settings().card;
  const auto& gpus = frame.lab.gpus();
  if (ui.menu_item("Simulated GPU", "", !chosen)) frame.lab.use_card({});
  for (std::uint32_t card = 0; gpus && card < gpus->names.size(); ++card) {
    if (ui.menu_item(gpus->names[card], gpus->names.size() > 1 ? fmt::format("card {}", card) : "",
                     chosen == card))
      frame.lab.use_card(card);
  }
  if (!gpus) ui.menu_heading("Looking for a real GPU…");
  if (gpus && gpus->names.empty() && ui.menu_item("No real GPU was found: why?"))
    frame.lab.notify(gpus->why_none);
  RunSettings settings = frame.session().runner().settings();
  ui.menu_heading("Build");
  if (ui.menu_item("As written", "every access is kept", !settings.optimized)) settings.optimized = false;
  if (ui.menu_item("Optimised", "timed, on a real GPU", settings.optimized)) settings.optimized = true;
  ui.menu_heading(fmt::format("Order of warps: seed {}", settings.seed));
  if (ui.menu_item("Try the next seed")) ++settings.seed;
  if (settings.seed != 0 && ui.menu_item("Back to seed 0")) settings.seed = 0;
  frame.session().set(settings);
}

void draw_device_menu(Frame& frame, Rect& row) {
  std::string label = "Simulated GPU";
  if (const auto card = frame.session().runner().settings().card) {
    label = frame.lab.gpus()->names.at(*card);
    if (frame.ui.width(label, 13) > 130) label = "Real GPU";
  }
  menu_right(frame, row, {.name = "Device", .look = Look::flat, .label = label}, device_items);
}

void compare_items(Frame& frame) {
  Ui& ui = frame.ui;
  const Session& session = frame.session();
  if (session.comparison() != nullptr && ui.menu_item("Stop comparing", "C")) {
    frame.lab.later_in_session([](Session& shown) { shown.end_comparison(); });
  }
  if (!session.subject().is_recording) {
    if (ui.menu_item("Another launch shape")) compare_later(frame, Kind::shape);
    if (ui.menu_item("Another seed")) compare_later(frame, Kind::seed);
  }
  if (ui.menu_item("Another file…")) open_dialog(frame, Dialog::compare);
  ui.menu_heading("A demonstration");
  for (const Demonstration& demonstration : frame.lab.demonstrations()) {
    const std::string name = std::string(demonstration_prefix) + demonstration.id;
    if (name == session.subject().name) continue;
    if (ui.menu_item(demonstration.title, name == session.subject().partner ? "suggested" : ""))
      compare_later(frame, Kind::program, name);
  }
}

void scene_items(Frame& frame) {
  Ui& ui = frame.ui;
  Lab& lab = frame.lab;
  const Deck& deck = lab.deck();
  if (ui.menu_item("Save as a scene…", "Ctrl+D")) open_dialog(frame, Dialog::save_scene);
  if (deck.current && ui.menu_item("Remove this scene"))
    lab.later([&lab, index = *deck.current] { lab.remove_scene(index); });
  if (!deck.scenes.empty()) ui.menu_heading(deck.path.filename().string());
  for (std::size_t i = 0; i < deck.scenes.size(); ++i) {
    if (ui.menu_item(fmt::format("{}. {}", i + 1, deck.scenes[i].name), "", deck.current == i))
      lab.later([&lab, i] { lab.show_scene(i); });
  }
}

void view_items(Frame& frame) {
  Ui& ui = frame.ui;
  bool& dark = frame.lab.preferences().dark;
  if (ui.menu_item("Light theme", "T", !dark)) dark = !dark;
  if (ui.menu_item("Larger", "Ctrl +")) scale_window(frame, 1.1F);
  if (ui.menu_item("Smaller", "Ctrl −")) scale_window(frame, 1 / 1.1F);
  if (ui.menu_item("Keys", "?")) open_dialog(frame, Dialog::keys);
  if (frame.lab.session() == nullptr) return;
  ui.menu_heading(frame.lab.presenting()                    ? "Panels while presenting"
                  : frame.session().comparison() != nullptr ? "Panels while comparing"
                                                            : "Panels");
  PanelSet& shown = frame.lab.panels();
  for (const std::string& name : panel_names(frame)) {
    if (ui.menu_item(name, "", shown.contains(name), true) && shown.erase(name) == 0) shown.insert(name);
  }
}

const std::string& title_of(Lab& lab) {
  const Deck& deck = lab.deck();
  return deck.current ? deck.scenes[*deck.current].name : lab.session()->subject().title;
}

std::string status_of(Session& session) {
  if (session.busy()) return session.activity().words;
  if (session.runner().failed_to_compile()) return "Does not compile";
  if (const auto& check = session.check(); check && check->status == CheckResult::Status::checked) {
    return fmt::format("{} of {} steps pass", check->steps_passed(), check->steps.size());
  }
  if (session.replay() != nullptr && session.replay()->recording().ending == Ending::cancelled)
    return "Stopped";
  return "";
}

void draw_run_button(Frame& frame, Rect& row) {
  Session& session = frame.session();
  if (session.document() == nullptr) return;
  const Rect rect = row.cut_right(66);
  row.cut_right(6);
  if (!session.busy()) {
    if (frame.ui.button(rect, {"Run", "Save, compile and run (Ctrl+R)", Look::primary})) session.run();
  } else if (frame.ui.button(rect, {"Stop", "Stop the program (Ctrl+.)", Look::outlined})) {
    session.stop();
  }
}

void draw_scene_steps(Frame& frame, Rect& row) {
  const Deck& deck = frame.lab.deck();
  if (!deck.current) return;
  Ui& ui = frame.ui;
  if (*deck.current + 1 < deck.scenes.size() &&
      ui.button_right(row, {"Next scene", "Next scene (Page Down)", Look::flat, Icon::forward, ""}))
    turn_scene(frame, 1);
  row.cut_right(6 + ui.text(row, fmt::format("{} / {}", *deck.current + 1, deck.scenes.size()), ui.muted(),
                            Align::right));
  if (*deck.current > 0 &&
      ui.button_right(row, {"Previous scene", "Previous scene (Page Up)", Look::flat, Icon::back, ""}))
    turn_scene(frame, -1);
}

void draw_presenting_bar(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  Session& session = frame.session();
  if (ui.button_right(row, {"Leave", "Stop presenting (Esc)", Look::flat})) frame.lab.present(false);
  if (session.busy()) draw_run_button(frame, row);
  menu_right(frame, row, {"View", "", Look::flat}, view_items);
  menu_right(frame, row, {"Scenes", "", Look::flat}, scene_items);
  if (session.runner().settings().card) draw_device_menu(frame, row);
  draw_scene_steps(frame, row);
  row.cut_left(6);
  ui.text(row, title_of(frame.lab), ui.bold(19));
}

}  // namespace

void draw_top_bar(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  if (frame.lab.session() != nullptr && frame.lab.presenting()) return draw_presenting_bar(frame, row);
  const Rect brand = row.cut_left(98);
  row.cut_left(8);
  if (frame.lab.session() != nullptr && ui.row("Home", brand)) go_home(frame);
  ui.text(brand, "Stridelab", ui.bold(18), Align::center);
  if (frame.lab.session() == nullptr) {
    if (ui.button_right(row, {"Open a file…", "A .cu file, a recording or scenes (Ctrl+O)"}))
      open_dialog(frame, Dialog::open);
    menu_right(frame, row, {"View"}, view_items);
    return;
  }

  Session& session = frame.session();
  Button title{.name = "Program", .icon = Icon::down, .label = title_of(frame.lab)};
  ui.menu(row.cut_left(std::min(ui.width_of(title), row.width * 0.28F)), title,
          [&] { program_items(frame); });
  row.cut_left(14);
  draw_run_button(frame, row);
  if (ui.button_right(row, {"Present", "Full screen, large type and only the chosen panels (F5)"}))
    frame.lab.present(true);
  if (frame.view && frame.view->main_buffer() &&
      ui.button_right(row, {"Predict", "Hide the map, and guess who touches a cell (H)",
                            frame.view->state.prediction ? Look::primary : Look::raised})) {
    toggle_prediction(frame);
  }
  if (const bool sweeps = session.sweeper() != nullptr;
      (sweeps || !sweep_choices(frame).empty()) &&
      ui.button_right(row, {"Sweep", "Plot counters, or a GPU's times, as one number grows (P)",
                            sweeps ? Look::primary : Look::raised})) {
    toggle_sweep(frame);
  }
  menu_right(frame, row, {"Compare"}, compare_items);
  menu_right(frame, row, {"Scenes", "", Look::flat}, scene_items);
  menu_right(frame, row, {"View", "", Look::flat}, view_items);
  if (session.document() != nullptr) draw_device_menu(frame, row);
  draw_scene_steps(frame, row);
  ui.text(row, status_of(session), ui.muted(13));
}

}  // namespace stridelab::window
