#include <fmt/format.h>

#include "pictures/slide.hpp"
#include "presentation/top_bar.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

using Look = Button::Look;

void menu_right(Frame& frame, Rect& row, Button button, void (*items)(Frame&)) {
  button.icon = Icon::down;
  frame.ui.menu(row.cut_right(frame.ui.width_of(button)), button, [&] { items(frame); });
  row.cut_right(6);
}

void program_items(Frame& frame) {
  Ui& ui = frame.ui;
  if (ui.menu_item("Home page", "Ctrl+W")) frame.send(command::Close{});
  if (ui.menu_item("Open a file…", "Ctrl+O")) open_dialog(frame, Dialog::open);
  file_menu_items(frame);
  if (frame.view && ui.menu_item("Save this view…", "Ctrl+E")) open_dialog(frame, Dialog::save_view);
  if (frame.view && ui.menu_item("Save the recording…")) open_dialog(frame, Dialog::save_recording);
  if (frame.lesson() != nullptr) {
    if (ui.menu_item("Start this lesson again…")) open_dialog(frame, Dialog::restart);
    if (frame.snapshot.reading &&
        ui.menu_item(frame.snapshot.shows_chapter() ? "Go to the code" : "Read the chapter", "F4"))
      toggle_chapter(frame);
    const std::string* part = nullptr;
    for (const Lesson& lesson : frame.snapshot.course->lessons()) {
      if (part == nullptr || *part != lesson.part)
        ui.menu_heading(lesson.part.empty() ? "Lessons" : lesson.part);
      part = &lesson.part;
      if (ui.menu_item(lesson.title, frame.progress(lesson).completed ? "done" : "",
                       &lesson == frame.lesson()))
        frame.send(command::OpenLesson{lesson.id});
    }
    return;
  }
  ui.menu_heading("Demonstrations");
  for (const Demonstration& demonstration : *frame.snapshot.demonstrations) {
    const std::string name = std::string(demonstration_prefix) + demonstration.id;
    if (ui.menu_item(demonstration.title, "", name == frame.bench().subject.name))
      frame.send(opening_of_demonstration(demonstration.id));
  }
}

void device_items(Frame& frame) {
  if (!frame.snapshot.gpus && !frame.snapshot.looking_for_gpus) frame.send(command::FindGpus{});
  for (const MenuGroup& group : device_menu(frame)) offer_items(frame, group);
}

void draw_device_menu(Frame& frame, Rect& row) {
  std::string label = device_label(frame);
  if (frame.ui.width(label, 13) > 130) label = frame.bench().run.settings.card ? "Real GPU" : "Simulated GPU";
  menu_right(frame, row, {.name = "Device", .look = Look::flat, .label = label}, device_items);
}

void compare_items(Frame& frame) {
  const std::vector<MenuGroup> menu = comparison_menu(frame);
  offer_items(frame, menu.front());
  if (frame.ui.menu_item("Another file…")) open_dialog(frame, Dialog::compare);
  for (const MenuGroup& group : std::span(menu).subspan(1)) offer_items(frame, group);
}

void scene_items(Frame& frame) {
  Ui& ui = frame.ui;
  const Deck& deck = frame.snapshot.deck;
  if (ui.menu_item("Save as a scene…", "Ctrl+D")) open_dialog(frame, Dialog::save_scene);
  if (deck.current && ui.menu_item("Edit this scene's caption and notes…"))
    open_dialog(frame, Dialog::describe_scene);
  if (deck.current && ui.menu_item("Remove this scene…")) open_dialog(frame, Dialog::remove_scene);
  if (!deck.scenes.empty() && ui.menu_item("Export all scenes as a page…"))
    open_dialog(frame, Dialog::save_deck);
  if (bool& notes = frame.shell.shows_notes;
      frame.snapshot.presenting && ui.menu_item("Show the speaker notes", "", notes))
    notes = !notes;
  if (!deck.scenes.empty()) ui.menu_heading(deck.path.filename().string());
  for (std::size_t i = 0; i < deck.scenes.size(); ++i) {
    if (ui.menu_item(fmt::format("{}. {}", i + 1, deck.scenes[i].name), "", deck.current == i))
      frame.send(command::ShowScene{i});
  }
}

void view_items(Frame& frame) {
  Ui& ui = frame.ui;
  bool& dark = frame.preferences.dark;
  if (ui.menu_item("Light theme", "T", !dark)) dark = !dark;
  if (!frame.snapshot.presenting) {
    if (ui.menu_item("Make everything larger", "Ctrl +")) scale_window(frame, 1.1F);
    if (ui.menu_item("Make everything smaller", "Ctrl −")) scale_window(frame, 1 / 1.1F);
  }
  if (ui.menu_item("Keyboard shortcuts", "?")) open_dialog(frame, Dialog::keys);
  if (const auto offer = chapters_first_offer(frame)) offer_items(frame, {"", {*offer}});
  if (!frame.snapshot.workbench || frame.snapshot.shows_chapter()) return;
  if (const auto offer = all_controls_offer(frame)) offer_items(frame, {"", {*offer}});
  ui.menu_heading(frame.snapshot.presenting  ? "Panels while presenting"
                  : frame.bench().comparison ? "Panels while comparing"
                                             : "Panels");
  PanelSet& shown = frame.panels();
  for (const std::string& name : panel_names(frame)) {
    if (ui.menu_item(name, "", shown.contains(name), true) && shown.erase(name) == 0) shown.insert(name);
  }
}

void draw_run_button(Frame& frame, Rect& row) {
  if (!can_run(frame)) return;
  const Rect rect = row.cut_right(66);
  row.cut_right(6);
  if (!frame.bench().activity.busy()) {
    if (frame.ui.button(rect, {"Run", "Save, compile and run (Ctrl+R)", Look::primary}))
      frame.send(command::SaveAndRun{});
  } else if (frame.ui.button(rect, {"Stop", "Stop the program (Ctrl+.)", Look::outlined})) {
    frame.send(command::Stop{});
  }
}

void draw_presenting_bar(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  const Scene* scene = frame.snapshot.deck.scene();
  if (ui.button_right(row, {"Leave", "Stop presenting (Esc)", Look::flat, Icon::cross, ""}))
    frame.send(command::Present{false});
  if (frame.bench().activity.busy()) draw_run_button(frame, row);
  // On a narrow screen the title needs the room, and the two menus become one.
  if (row.width > 600) {
    menu_right(frame, row, {"View", "", Look::flat}, view_items);
    if (frame.view)
      menu_right(frame, row, {.name = "Picture menu", .look = Look::flat, .label = "Picture"}, picture_items);
  } else {
    menu_right(frame, row, {"View", "", Look::flat}, [](Frame& inner) {
      view_items(inner);
      if (!inner.view) return;
      inner.ui.menu_heading("Pictures");
      picture_items(inner);
    });
  }
  if (frame.bench().run.settings.card) draw_device_menu(frame, row);
  scene != nullptr ? draw_scene_steps(frame, row, true)
                   : menu_right(frame, row, {"Scenes", "", Look::flat}, scene_items);
  row.cut_left(6);
  const std::string& title = scene != nullptr ? scene->name : frame.bench().subject.title;
  float size = views::slide_title_size;
  while (size > views::least_slide_text && ui.width(title, size, Font::bold) > row.width) --size;
  ui.text(row, title, ui.bold(size));
}

void draw_reading_bar(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  const ReadingState& reading = *frame.snapshot.reading;
  if (ui.button_right(row, {.name = "Go to the code",
                            .tip = "F4 goes between the chapter and your code",
                            .look = Look::primary,
                            .label = "Go to the code  (F4)"}))
    toggle_chapter(frame);
  menu_right(frame, row, {"View", "", Look::flat}, view_items);
  if (!reading.previous_title.empty() &&
      ui.button_left(row, {.name = "Back", .tip = "Alt+←", .label = "←  Back to " + reading.previous_title}))
    frame.send(command::GoBack{});
}

/// Draws the buttons that study a run in other ways.
void draw_study_buttons(Frame& frame, Rect& row, bool has_room) {
  offer_right(frame, row, quiz_offer(frame));
  std::optional<Offer> sweep = sweep_offer(frame);
  if (sweep && !has_room) sweep->label = "Plot";
  offer_right(frame, row, sweep);
  if (offers_comparison(frame)) {
    menu_right(frame, row,
               {.name = "Compare",
                .tip = "Show a second run beside this one (C)",
                .label = has_room ? "Compare with" : "Compare"},
               compare_items);
  }
}

}  // namespace

void draw_scene_steps(Frame& frame, Rect& row, bool number_is_menu) {
  const Deck& deck = frame.snapshot.deck;
  Ui& ui = frame.ui;
  // The buttons keep their room at the ends of the deck, so that repeated clicks land on the same one.
  const Rect next = row.cut_right(Ui::control_height);
  if (*deck.current + 1 < deck.scenes.size() &&
      ui.button(next, {"Next scene", "Next scene (Page Down)", Look::flat, Icon::forward, ""}))
    turn_scene(frame, 1);
  const std::string number = fmt::format("{} / {}", *deck.current + 1, deck.scenes.size());
  if (number_is_menu) {
    menu_right(frame, row, {.name = "Scenes", .look = Look::flat, .label = number}, scene_items);
  } else {
    ui.text(row.cut_right(100), "Scene " + number, ui.muted(), Align::center);
  }
  const Rect previous = row.cut_right(Ui::control_height);
  if (*deck.current > 0 &&
      ui.button(previous, {"Previous scene", "Previous scene (Page Up)", Look::flat, Icon::back, ""}))
    turn_scene(frame, -1);
}

void draw_top_bar(Frame& frame, Rect row) {
  Ui& ui = frame.ui;
  if (frame.snapshot.workbench && frame.snapshot.presenting) return draw_presenting_bar(frame, row);
  const bool has_room = row.width > 1240;
  const Rect brand = row.cut_left(98);
  row.cut_left(8);
  if (frame.snapshot.workbench && ui.row("Home", brand)) frame.send(command::Close{});
  ui.text(brand, "Stridelab", ui.bold(18), Align::center);
  if (!frame.snapshot.workbench) {
    if (ui.button_right(row, {"Open a file…", "A .cu file, a recording or scenes (Ctrl+O)"}))
      open_dialog(frame, Dialog::open);
    if (ui.button_right(row, {"New file…", "Start a program from a template (Ctrl+N)"}))
      open_dialog(frame, Dialog::new_file);
    menu_right(frame, row, {"View"}, view_items);
    return;
  }

  Button title{.name = "Program", .icon = Icon::down, .label = frame.bench().subject.title};
  ui.menu(row.cut_left(std::min(ui.width_of(title), row.width * 0.28F)), title,
          [&] { program_items(frame); });
  row.cut_left(14);
  if (frame.snapshot.shows_chapter()) return draw_reading_bar(frame, row);
  draw_run_button(frame, row);
  if (frame.offers(Feature::lecturing) &&
      ui.button_right(row, {"Present", "Fill the screen with large type and only the chosen panels (F5)"}))
    frame.send(command::Present{true});
  draw_study_buttons(frame, row, has_room);
  if (frame.offers(Feature::lecturing))
    menu_right(frame, row, {"Scenes", "Save what is shown as a slide of a lecture", Look::flat}, scene_items);
  menu_right(frame, row, {"View", "", Look::flat}, view_items);
  if (offers_devices(frame)) draw_device_menu(frame, row);
  offer_right(frame, row, show_controls_offer(frame), Look::flat);
  ui.text(row, status_words(frame), ui.muted(13));
}

}  // namespace stridelab::window
