#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pictures/navigation.hpp"
#include "presentation/screen.hpp"
#include "window/editor/code_editor.hpp"
#include "window/ui/ui.hpp"

namespace stridelab::window {

using namespace presentation;
using namespace session;

enum class Dialog : std::uint8_t {
  none,
  keys,
  open,
  new_file,
  save_as,
  add_source,
  compare,
  save_view,
  save_recording,
  save_sweep,
  save_deck,
  save_scene,
  describe_scene,
  remove_scene,
  shape,
  restart
};

/// The lines of code that a scene shows in place of the whole file.
struct CodeExcerpt {
  editor::CodeEditor editor;
  editor::TextBuffer text;
  std::uint32_t first_line = 1;
};

/// What is typed into a breakpoint's field, and the condition that it started from.
struct TypedCondition {
  std::string text;
  std::string in_use;
};

/// A file whose tab is not the chosen one, with its cursor, its scrolling and its undo history.
struct BackgroundFile {
  editor::CodeEditor editor;
  editor::TextBuffer code;
};

/// What is typed into the fields for a program's arguments and input, and the settings that it started from.
struct InputFields {
  std::string arguments;
  std::string input;
  std::vector<std::string> arguments_in_use;
  std::string input_in_use;
};

/// What the panels remember about the open program, such as cursors and tabs. The session depends on none of
/// it.
struct PanelState {
  editor::CodeEditor editor;
  editor::TextBuffer code;                    ///< The document's text, with a selection and an undo history.
  std::optional<editor::TextBuffer> listing;  ///< The read-only text of WorkbenchState::listing.
  std::uint32_t line_to_visit = 0;            ///< The line for the cursor in the next frame, or 0.
  bool focuses_editor = false;                ///< Whether the editor takes the keyboard in the next frame.
  std::filesystem::path code_path;            ///< The file that `editor` and `code` hold.
  std::map<std::filesystem::path, BackgroundFile> background_files;
  InputFields input;
  bool editing = false;
  SourceLine followed_line;
  SourceLine hovered_line;  ///< The source line for whatever was under the pointer in the last frame.

  Details details = Details::findings;
  std::map<SourceLine, TypedCondition> conditions;  ///< By the breakpoint's line.
  bool had_gpu = false;
  std::uint64_t builds_seen = 0;
  std::vector<std::size_t> output_lines;  ///< The offset at which each row of wrapped output starts.
  /// The run number and the width in columns for which `output_lines` was computed.
  std::pair<std::uint64_t, std::size_t> output_key;

  std::optional<std::size_t> followed_step;
  bool has_scrolled = false;  ///< Whether the editor has scrolled to the first run's kernel or error.
  std::optional<std::size_t> hovered_point;  ///< The index of the sweep's point under the pointer.
  int axis = 0;  ///< The launch axis that shortcuts change: 0 for x, 1 for y, 2 for z.
  std::size_t next_finding = 0;
  std::vector<views::GridPlacement> grids;  ///< Where each buffer's grid was when the map was last drawn.

  bool shrinks_code = false;  ///< Whether the code is one size smaller, so that the starter does not wrap.
  std::optional<CodeExcerpt> excerpt;
  bool shows_whole_file = false;     ///< Whether the lecturer has left the current scene's excerpt.
  std::uint64_t scene_showings = 0;  ///< Deck::showings, as it was in the last frame.
};

struct FolderEntry {
  std::string name;
  bool is_folder = false;
};

struct DialogState {
  Dialog shown = Dialog::none;
  int age = 0;  ///< Frames since it opened. Resetting this gives its text field the focus again.
  std::string text;
  std::string caption, lines, notes;  ///< The other fields of a scene's form.
  std::string problem;
  std::filesystem::path folder;
  std::vector<FolderEntry> entries;
  std::filesystem::path to_replace;  ///< The last name accepted. Accepting it again confirms a replacement.
  std::string refused_text;          ///< What the field held when `to_replace` was accepted.
  std::size_t chosen_template = 0;
  bool awaits_result = false;  ///< The dialog has sent a command, and stays open if that fails.
};

/// What the window remembers about the page that is being read. Places are measured from the top of the page.
struct ReadingView {
  std::shared_ptr<const book::Article> article;  ///< The page that the rest belongs to.
  std::uint64_t jumps_seen = 0;
  bool resumes_editing = false;  ///< Whether the editor had the keyboard when the chapter was called up.

  float top = 0;  ///< Where the top of the page is on the screen.
  float width = 0;
  float scrolled = 0;
  float pages_to_scroll = 0;
  std::map<std::string, float> heading_tops;  ///< By their anchors.
  std::optional<std::string> wanted_heading;  ///< The anchor to scroll to; empty for the top.

  const book::Block* block = nullptr;  ///< The one that is being drawn.
  std::string defined_term;            ///< The anchor of the term whose definition is open, or empty.
  const book::Block* defined_under = nullptr;
  bool draws_definition = false;

  // These are by the figure's index.
  std::map<std::size_t, bool> shown_code;
  std::map<std::size_t, std::optional<ThreadId>> hovered_threads;
  std::map<std::size_t, book::RichText> captions;
};

/// What the window remembers between frames, besides the session's snapshot.
struct ShellState {
  PanelState panels;
  std::uint64_t generation = 0;              ///< The generation of the snapshot that `panels` belongs to.
  std::optional<PanelState> waiting_panels;  ///< The lesson's, while a figure's program is open.
  ReadingView reading;
  std::string address_to_open;  ///< A web page that the reader has asked for in this frame, or empty.
  DialogState dialog;
  Rect work_area;
  bool tabbing = false;  ///< Whether Tab has turned on keyboard navigation.
  /// Whether a popup was open in the last frame. The key that closed it must not also fire a shortcut.
  bool had_popup = false;
  bool key_held = false;  ///< Whether a key is down. ImGui repeats it only while frames are drawn.
  bool blank = false;
  bool shows_notes = false;  ///< Whether the speaker notes are on the screen while presenting.
  bool wants_frame = false;
  bool wants_to_quit = false;
};

/// All that a panel works with while one frame is built. A panel cannot reach the session. It reads the
/// snapshot, and asks for changes by sending commands or by editing `preferences` and `next_view`.
struct Frame : Screen {
  Ui& ui;
  ShellState& shell;
  /// These two start as copies of the snapshot's, and become commands if they differ when the frame ends.
  Preferences preferences;
  views::ViewState next_view;
  std::vector<command::Any> commands;

  SourceLine hovered_line;  ///< The source line for what is under the pointer. The next frame marks it.

  void send(command::Any command) { commands.push_back(std::move(command)); }
  /// Does what the user has accepted.
  void take(const Offer& offer);
  PanelSet& panels() { return preferences.panels(snapshot.presenting, bench().comparison.has_value()); }
  PanelState& state() const { return shell.panels; }
};

/// Builds one frame of the whole window, and returns the commands that the user's input produced.
std::vector<command::Any> draw_shell(Ui& ui, const SessionSnapshot& snapshot, ShellState& shell);

void draw_top_bar(Frame& frame, Rect area);
void draw_home(Frame& frame, Rect area);
void draw_dialog(Frame& frame);
void open_dialog(Frame& frame, Dialog dialog);
void handle_keys(Frame& frame);
void draw_key_list(Frame& frame, Rect area);

// These concern a lesson's chapter.
void draw_reading_page(Frame& frame, Rect area);
/// While a figure's program is open, draws the way back, and cuts its room from the top of `area`.
void draw_waiting_lesson(Frame& frame, Rect& area);
/// Goes from the workbench to the chapter, or back.
void toggle_chapter(Frame& frame);

// These draw the panels. A panel with a fixed height also has a function that computes it.
void draw_steps_panel(Frame& frame, Rect area);
void draw_code_panel(Frame& frame, Rect area);
void draw_details_panel(Frame& frame, Rect area);
void draw_launch_panel(Frame& frame, Rect area);
float launch_panel_height(const Frame& frame, float width);
void draw_memory_panel(Frame& frame, Rect area);
float memory_panel_height(const Frame& frame, float width);
void draw_picture_panel(Frame& frame, Rect area);
void draw_picture_toolbar(Frame& frame, Rect row);
/// Draws the toolbar's choices as the items of a menu.
void picture_items(Frame& frame);
void draw_sweep(Frame& frame, Rect area);
void draw_timeline_panel(Frame& frame, Rect area);
float timeline_panel_height(const Frame& frame, float width);
std::vector<std::string> panel_names(const Frame& frame);

/// Returns the width at which the code panel wraps no line of the scene's excerpt or the lesson's starter. It
/// is absent if neither is shown.
std::optional<float> unwrapped_code_width(const Frame& frame);

// These show the current scene.
/// Updates PanelState::excerpt.
void follow_scene(PanelState& state, const SessionSnapshot& snapshot);
editor::EditorResponse draw_excerpt(Frame& frame, editor::EditorOptions options);
/// Draws the caption and the notes, and cuts their room from the bottom of `area`.
void draw_scene_strip(Frame& frame, Rect& area);
/// Draws the buttons for the previous and next scenes, and the scene's number, at the right of `row`.
void draw_scene_steps(Frame& frame, Rect& row, bool number_is_menu);
void fill_scene_form(Frame& frame);
void draw_scene_form(Frame& frame, Rect area);

// These concern the program's files.
void draw_file_tabs(Frame& frame, Rect row);
void draw_input_fields(Frame& frame, Rect area);
void file_menu_items(Frame& frame);
/// Puts the editor's cursor on a line of the user's own run, in whichever file that is.
void visit_line(Frame& frame, SourceLine line);
void turn_file(Frame& frame, int by);

/// Paints a view's drawing and handles the pointer over it: hovering shows a tooltip and highlights the
/// matching thread and source line, and a click selects the target.
Pointer show_drawing(Frame& frame, const std::string& name, const Rect& area, const views::Drawing& drawing,
                     const views::View& view);
editor::EditorColors editor_colors(const views::Theme& theme);
Color tone_color(const views::Theme& theme, Tone tone);

// These draw what `presentation` offers, and take an offer that is clicked.
Button button_for(const Offer& offer, Button::Look look = Button::Look::raised);
/// Each of these two draws a button at one end of `row`, if there is an offer, and cuts its room from the
/// row.
void offer_left(Frame& frame, Rect& row, const std::optional<Offer>& offer,
                Button::Look look = Button::Look::raised);
void offer_right(Frame& frame, Rect& row, const std::optional<Offer>& offer,
                 Button::Look look = Button::Look::raised);
void offer_items(Frame& frame, const MenuGroup& group);
/// Writes a note's paragraphs at the top of `area`, and cuts their room from it.
void write_paragraphs(Ui& ui, const Note& note, Rect& area, float size = 13);

// These actions and helpers are shared by buttons and keyboard shortcuts.
void zoom_map(Frame& frame, double factor);
const views::GridPlacement* main_grid(const Frame& frame);
void turn_scene(Frame& frame, int by);
void scale_window(Frame& frame, float factor);

}  // namespace stridelab::window
