#include <fmt/format.h>

#include <algorithm>

#include "presentation/code.hpp"
#include "session/documents.hpp"
#include "session/file_templates.hpp"
#include "storage/recording_file.hpp"
#include "support/files.hpp"
#include "support/letter_case.hpp"
#include "window/panels/frame.hpp"

namespace stridelab::window {
namespace {

using Look = Button::Look;

bool saves(Dialog dialog) {
  return dialog == Dialog::save_view || dialog == Dialog::save_recording || dialog == Dialog::save_sweep ||
         dialog == Dialog::save_deck;
}

bool names_new_source(Dialog dialog) { return dialog == Dialog::new_file || dialog == Dialog::save_as; }

/// Returns the file extension that a save dialog proposes. Only a view may be saved with a different one.
std::string usual_ending(Dialog dialog) {
  return std::string(dialog == Dialog::save_view    ? ".svg"
                     : dialog == Dialog::save_sweep ? ".csv"
                     : dialog == Dialog::save_deck  ? ".html"
                                                    : recording_extension);
}

bool is_listed(Dialog dialog, const std::string& file) {
  const std::string name = lower_case(file);
  const auto ends_in = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
  };
  if (dialog == Dialog::save_view) return ends_in({".svg", ".png", ".html"});
  if (saves(dialog)) return ends_in({usual_ending(dialog)});
  if (ends_in({".cu", ".cpp", ".cc", ".cxx", ".c", ".cu.txt"})) return true;
  if (dialog == Dialog::compare) return ends_in({recording_extension});
  return is_header_name(name) || (dialog == Dialog::open && ends_in({recording_extension, scenes_extension}));
}

void enter_folder(DialogState& dialog, const fs::path& folder) {
  std::error_code error;
  dialog.folder = fs::weakly_canonical(folder, error);
  dialog.entries.clear();
  for (fs::directory_iterator entry(dialog.folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code ignored;
    const FolderEntry next{entry->path().filename().string(), entry->is_directory(ignored)};
    if (!next.name.starts_with('.') && (next.is_folder || is_listed(dialog.shown, next.name)))
      dialog.entries.push_back(next);
  }
  std::ranges::sort(dialog.entries, {}, [](const FolderEntry& entry) {
    return std::pair<bool, std::string_view>(!entry.is_folder, entry.name);
  });
  dialog.problem = error ? fmt::format("Cannot list {}: {}", folder.string(), error.message()) : "";
}

/// Returns `name`, with a number after its stem if the folder has a file of that name.
std::string unused_name(const fs::path& folder, const fs::path& name) {
  std::string unused = name;
  std::error_code ignored;
  for (int number = 2; fs::exists(folder / unused, ignored); ++number)
    unused = fmt::format("{}-{}{}", name.stem().string(), number, name.extension().string());
  return unused;
}

command::Any command_for(const DialogState& dialog, const fs::path& path, bool may_replace) {
  using Kind = command::SaveFile::Kind;
  switch (dialog.shown) {
    case Dialog::new_file:
      return command::NewFile{std::string(file_templates.at(dialog.chosen_template).file), path};
    // Pressing Enter twice is too easy a way to lose code, so only the Replace button confirms this one.
    case Dialog::save_as: return command::SaveAs{path};
    case Dialog::add_source: return command::AddSource{path};
    case Dialog::compare: return command::Compare{.program = path};
    case Dialog::save_view: return command::SaveFile{Kind::view, path, may_replace};
    case Dialog::save_recording: return command::SaveFile{Kind::recording, path, may_replace};
    case Dialog::save_sweep: return command::SaveFile{Kind::sweep, path, may_replace};
    case Dialog::save_deck: return command::SaveFile{Kind::deck, path, may_replace};
    default: return command::Open{path};
  }
}

void accept_path(Frame& frame, const std::string& typed) {
  DialogState& dialog = frame.shell.dialog;
  const char* home = std::getenv("HOME");
  fs::path path =
      dialog.folder / (typed.starts_with("~/") && home != nullptr ? home + typed.substr(1) : typed);
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    enter_folder(dialog, path);
    if (dialog.text == typed) dialog.text.clear();
    dialog.age = 0;
    return;
  }
  if (saves(dialog.shown) && dialog.shown != Dialog::save_view &&
      path.extension() != usual_ending(dialog.shown))
    path += usual_ending(dialog.shown);
  if (dialog.shown == Dialog::save_as && !path.has_extension()) path += frame.state().code_path.extension();
  dialog.refused_text = dialog.text;
  const bool is_confirmed = std::exchange(dialog.to_replace, path) == path;
  frame.send(command_for(dialog, path, is_confirmed));
  dialog.age = 0;
  dialog.awaits_result = true;
}

const char* advice_for(Dialog dialog) {
  switch (dialog) {
    case Dialog::save_view:
      return "End the name in .svg or .png for a picture, or in .html for a page that can be explored.";
    case Dialog::save_recording: return "A recording opens with no compiler.";
    case Dialog::save_sweep: return "It holds every time and counter of the points so far.";
    case Dialog::save_deck: return "The page has a slide for each scene, with its speaker notes.";
    case Dialog::new_file: return "Choose a folder, and give the file a name.";
    case Dialog::save_as:
      return "The file that you have open stays, with the edits that have been saved so far.";
    case Dialog::add_source: return "The file is compiled and linked together with the program.";
    default: return "Click a file, or type its path.";
  }
}

/// Offers to replace the file whose name has just been refused, for as long as that name stays in the field.
void offer_to_replace(Frame& frame, Rect& row) {
  DialogState& dialog = frame.shell.dialog;
  if (dialog.shown != Dialog::save_as || dialog.problem.empty() || dialog.text != dialog.refused_text ||
      !is_file(dialog.to_replace) || can_show_file(frame, dialog.to_replace))
    return;
  if (frame.ui.button_right(row, {"Replace", "What that file holds now is lost", Look::outlined})) {
    frame.send(command::SaveAs{dialog.to_replace, true});
    dialog.awaits_result = true;
  }
}

void draw_picker(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  DialogState& dialog = frame.shell.dialog;
  std::optional<std::string> picked;
  Rect bottom = area.cut_bottom(30);
  const bool writes = saves(dialog.shown) || names_new_source(dialog.shown);
  const char* verb = dialog.shown == Dialog::new_file     ? "Create"
                     : dialog.shown == Dialog::add_source ? "Add"
                     : writes                             ? "Save"
                                                          : "Open";
  const Button accept{.name = "Accept", .look = Look::primary, .label = verb};
  const Rect accept_rect = bottom.cut_right(76);
  bottom.cut_right(8);
  offer_to_replace(frame, bottom);
  const bool entered = ui.text_field("File name", bottom, dialog.text, dialog.age == 2);
  if ((ui.button(accept_rect, accept) || entered) && !dialog.text.empty()) picked = dialog.text;
  Rect note = area.cut_bottom(46);
  note.cut_top(6);
  ui.write(note, dialog.problem.empty() ? advice_for(dialog.shown) : dialog.problem,
           dialog.problem.empty() ? ui.muted() : TextStyle{ui.theme().warning, 12.5F});

  Rect place = area.cut_top(Ui::control_height);
  if (dialog.folder.has_relative_path() && ui.button_left(place, {"Up", "The folder above"})) picked = "..";
  ui.text(place.inset(4, 0), dialog.folder.string(), ui.muted(13));
  area.cut_top(6);
  ui.scroll("entries", area, [&](Rect& rest) {
    if (dialog.entries.empty())
      ui.text(rest.cut_top(26).inset(8, 0), "Nothing here to choose.", ui.muted(13));
    for (const FolderEntry& entry : dialog.entries) {
      const Rect row = rest.cut_top(26);
      if (ui.row(entry.name, row)) {
        if (entry.is_folder || !writes) picked = entry.name;
        if (!entry.is_folder) dialog.text = entry.name;
      }
      ui.text(row.inset(8, 0), entry.name + (entry.is_folder ? "/" : ""),
              entry.is_folder ? TextStyle{ui.theme().accent} : ui.plain());
    }
  });
  if (picked) accept_path(frame, *picked);
}

void draw_new_file(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  DialogState& dialog = frame.shell.dialog;
  std::array<std::string_view, file_templates.size()> titles;
  std::ranges::transform(file_templates, titles.begin(), &FileTemplate::title);
  const auto proposed = [&] {
    return unused_name(dialog.folder, file_templates.at(dialog.chosen_template).file);
  };
  if (const auto chosen = ui.segments("Template", area.cut_top(30), titles, dialog.chosen_template)) {
    // A name that the user typed stays, but it must still say whether the file is a header.
    const bool is_proposed = dialog.text == proposed();
    dialog.chosen_template = *chosen;
    if (is_proposed || dialog.text.empty()) dialog.text = proposed();
    if (fs::path(dialog.text).has_extension())
      dialog.text = fs::path(dialog.text).replace_extension(fs::path(proposed()).extension());
    dialog.age = 0;
  }
  ui.text(area.cut_top(34), file_templates.at(dialog.chosen_template).description, ui.muted(13));
  draw_picker(frame, area);
}

void draw_shape(Frame& frame, Rect area) {
  Ui& ui = frame.ui;
  const views::GridPlacement* grid = frame.view ? main_grid(frame) : nullptr;
  if (grid == nullptr) return;
  const Buffer& buffer = frame.view->recording.buffers[grid->buffer];
  views::BufferLook& look = frame.next_view.looks[buffer.name];
  ui.write(area, fmt::format("How to lay out the {} elements of `{}`.", buffer.elements(), buffer.name),
           ui.muted(13));
  const auto field = [&](const char* name, std::int64_t value) -> std::optional<std::uint64_t> {
    area.cut_top(8);
    Rect row = area.cut_top(26);
    ui.text(row.cut_left(150), name, ui.plain());
    if (!ui.number_field(name, row.cut_left(110), value) || value < 1) return std::nullopt;
    return value;
  };
  if (const auto columns = field("Columns", grid->columns)) look = {.columns = *columns, .rows = look.rows};
  if (const auto rows = field("Rows in a slice", grid->rows))
    look = {.columns = static_cast<std::uint64_t>(grid->columns), .rows = *rows};
  Rect row = area.cut_bottom(30);
  if (ui.button_left(row, {.name = "Infer it", .label = "Let the lab choose"})) look = {};
  if (ui.button_left(row, {"A column for each thread", "A grid stride then runs straight down"}))
    look = {.columns = frame.view->launch->launch().threads()};
}

void draw_restart(Frame& frame, Rect area) {
  Rect row = area.cut_bottom(30);
  frame.ui.write(
      area,
      "The starter code takes the place of yours. Your version is kept in your workspace's folder 'old'.",
      frame.ui.plain());
  if (frame.ui.button_right(row, {"Start again", "", Look::primary})) {
    frame.send(command::RestartLesson{});
    frame.shell.dialog.shown = Dialog::none;
  }
}

void draw_remove_scene(Frame& frame, Rect area) {
  const Deck& deck = frame.snapshot.deck;
  if (!deck.current) return;
  Rect row = area.cut_bottom(30);
  frame.ui.write(
      area,
      fmt::format("Scene {} is deleted from its file, with its caption and notes. This cannot be undone.",
                  *deck.current + 1),
      frame.ui.plain());
  if (frame.ui.button_right(row, {"Remove", "", Look::primary})) {
    frame.send(command::RemoveScene{*deck.current});
    frame.shell.dialog.shown = Dialog::none;
  }
}

struct Form {
  const char* title;
  float width, height;
  void (*draw)(Frame&, Rect);
};

Form form_of(Dialog dialog) {
  switch (dialog) {
    case Dialog::open: return {"Open a file", 620, 520, draw_picker};
    case Dialog::new_file: return {"New file", 620, 520, draw_new_file};
    case Dialog::save_as: return {"Save as", 620, 520, draw_picker};
    case Dialog::add_source: return {"Add a source file", 620, 520, draw_picker};
    case Dialog::compare: return {"Compare with a file", 620, 520, draw_picker};
    case Dialog::save_view: return {"Save this view", 620, 520, draw_picker};
    case Dialog::save_recording: return {"Save the recording", 620, 520, draw_picker};
    case Dialog::save_sweep: return {"Save the sweep", 620, 520, draw_picker};
    case Dialog::save_scene: return {"Save as a scene", 640, 360, draw_scene_form};
    case Dialog::describe_scene: return {"Edit this scene", 640, 360, draw_scene_form};
    case Dialog::remove_scene: return {"Remove this scene?", 440, 155, draw_remove_scene};
    case Dialog::save_deck: return {"Export all scenes as a page", 620, 520, draw_picker};
    case Dialog::shape: return {"Shape", 420, 205, draw_shape};
    case Dialog::restart: return {"Start this lesson again?", 440, 155, draw_restart};
    default: return {"Keys", 1000, 600, draw_key_list};
  }
}

}  // namespace

void open_dialog(Frame& frame, Dialog which) {
  DialogState& dialog = frame.shell.dialog;
  dialog = {.shown = which, .folder = dialog.folder};
  const auto& bench = frame.snapshot.workbench;
  if (form_of(which).draw == draw_scene_form) fill_scene_form(frame);
  if (saves(which)) {
    const fs::path& source = which == Dialog::save_deck ? frame.snapshot.deck.path : bench->subject.path;
    dialog.text = source.stem().string() + usual_ending(which);
  }
  if (form_of(which).draw != draw_picker && which != Dialog::new_file) return;
  // A program's files belong together, wherever another dialog has been since.
  if (bench && bench->document && (names_new_source(which) || which == Dialog::add_source))
    dialog.folder = bench->document->path.parent_path();
  // The current folder is often the lab's own, which is no place for a first program.
  const bool is_first_file = which == Dialog::new_file && dialog.folder.empty();
  if (is_first_file) dialog.folder = frame.snapshot.workspace;
  std::error_code ignored;
  enter_folder(dialog, !dialog.folder.empty() ? dialog.folder
                       : bench                ? bench->subject.path.parent_path()
                                              : fs::current_path(ignored));
  if (is_first_file) dialog.problem.clear();
  if (which == Dialog::new_file) dialog.text = unused_name(dialog.folder, file_templates.front().file);
  if (which == Dialog::save_as) dialog.text = unused_name(dialog.folder, frame.state().code_path.filename());
}

void draw_dialog(Frame& frame) {
  DialogState& dialog = frame.shell.dialog;
  if (dialog.shown == Dialog::none) return;
  const Form form = form_of(dialog.shown);
  if (++dialog.age < 4) frame.shell.wants_frame = true;
  if (!frame.ui.dialog(form.title, form.width, form.height, [&](Rect& area) { form.draw(frame, area); }))
    dialog.shown = Dialog::none;
}

}  // namespace stridelab::window
