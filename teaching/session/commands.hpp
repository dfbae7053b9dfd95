#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "session/snapshot.hpp"

// All that a front end can ask of a Session. Commands hold no pointers and no functions, so that they can
// come from another process. Steps, choices, findings, scenes and figures are counted from 0.
namespace stridelab::session::command {

/// Opens a .cu file, a recording, a file of scenes, a lesson, "demo:ID" or "lecture:ID". If that fails,
/// whatever was open stays open. A header joins the open program if that includes it or lies beside it, and
/// otherwise opens alone, to be edited.
struct Open {
  std::string name;
  bool plays = false;  ///< Whether the timeline starts to play as soon as there is a picture.
  std::vector<std::filesystem::path> more_files;  ///< The program's other sources.
  std::vector<std::string> arguments;             ///< For the program's `main`.
  std::string input;                              ///< What the program reads from its standard input.
  std::filesystem::path folder;                   ///< As Subject::folder.
  std::vector<std::string> nvcc_flags;            ///< Their paths are from the working directory.
  /// The command, to be run in the working directory, that makes `name`. If there is none, an executable is
  /// rebuilt by the command that it records.
  std::string build;
};
/// Writes a copy of one of `file_templates`, and opens it. It never replaces a file.
struct NewFile {
  std::string from;  ///< As FileTemplate::file.
  std::filesystem::path path;
};
/// Writes the file that is being edited under another name. If it is a source, the program goes on with the
/// new file. A lesson keeps its own.
struct SaveAs {
  std::filesystem::path path;
  bool may_replace = false;  ///< Set this only after the user has agreed to lose the file of that name.
};
/// Replaces a file's text, for a front end that may not have seen its latest. The file need not be open, and
/// is made if it is missing. If its text no longer has the version `base`, that text is kept beside it.
struct EditFile {
  std::filesystem::path path;
  std::string text;
  std::string base;  ///< As `version_of` gives it.
  /// The version that the sender's own last edit from `base` led to, if it does not know whether that
  /// arrived.
  std::string own;
};
/// Builds the open program with one more source file.
struct AddSource {
  std::filesystem::path path;
};
/// Builds the open program without one of Subject::more_files. The file itself stays.
struct RemoveSource {
  std::filesystem::path path;
};
/// Opens a lesson by its id or number, even if a file has the same name. An empty name means the lesson that
/// was open last.
struct OpenLesson {
  std::string name;
};
/// Reads a file of scenes or "lecture:ID", and shows none of its scenes yet.
struct OpenDeck {
  std::string name;
};
/// Saves, and goes to the home page. If edits cannot be saved, the first attempt fails with a warning.
struct Close {};
/// Puts the lesson's starter back, and keeps the student's file in the workspace's folder `old`.
struct RestartLesson {};
/// Replaces the notice. An empty text dismisses it.
struct Notify {
  std::string text;
};
struct SetPreferences {
  Preferences preferences;
};
struct Present {
  bool on = true;
};
struct FindGpus {};
/// Chooses the device for this program and for those opened after it. No card means the simulator.
struct UseCard {
  std::optional<std::uint32_t> card;
};
/// Chooses the simulator, and the card that it stands for, by a name or a path as `--card` takes them.
struct SimulateCard {
  std::string card;
  bool is_remembered = true;  ///< Whether later sessions in this workspace start with it too.
};
struct Compare {
  CompareRequest::Kind kind = CompareRequest::Kind::program;
  std::string program;  ///< The program to compare with, named as in Open. Only Kind::program uses it.
  std::string kernel;   ///< For Kind::kernel, another kernel of the shown run.
};
/// Saves a picture, a recording, the deck as a page, or a sweep's CSV. All but the last are written in the
/// background, and a notice says when the file is done.
struct SaveFile {
  enum class Kind : std::uint8_t { view, recording, deck, sweep };

  Kind kind = Kind::view;
  std::filesystem::path path;
  /// If false, an earlier output of that name is kept, and the Error asks the user to confirm.
  bool may_replace = true;
};
struct ShowScene {
  std::size_t scene = 0;
};
/// Adds a scene after the current one, or replaces the current one if it has this name. The name of any
/// other scene is refused.
struct SaveScene {
  std::string name;
  std::optional<SceneText> text;  ///< If absent, a scene that is replaced keeps its own.
};
/// Changes a scene's name and text, and keeps its program, settings and view.
struct DescribeScene {
  std::size_t scene = 0;
  std::string name;
  SceneText text;
};
struct RemoveScene {
  std::size_t scene = 0;
};

// The next commands do nothing unless the lesson has a chapter. They act on the page that is being read.

/// Shows the page in place of the workbench, or goes back to the workbench. Showing it closes a
/// figure's program, and brings back the lesson that was waiting.
struct ShowChapter {
  bool on = true;
};
/// Goes to a chapter or to the glossary. The lesson that is open stays the same.
struct FollowLink {
  book::Link link;
};
struct GoBack {};
/// Runs a figure, unless it has been asked for before. Send it when the figure comes near the screen.
struct RunFigure {
  std::size_t figure = 0;
};
/// A value outside the slider's range means the nearer end.
struct SetFigureSlider {
  std::size_t figure = 0;
  std::string slider;
  std::int64_t value = 0;
};
struct ChooseInFigure {
  std::size_t figure = 0;
  views::Target target;
};
/// Undoes the reader's changes to a figure.
struct ResetFigure {
  std::size_t figure = 0;
};
/// Opens the workspace's copy of a figure's program, with the figure's settings and view. The lesson waits,
/// with its run and its checks, until the chapter is shown again or something else is opened.
struct OpenFigure {
  std::size_t figure = 0;
};
/// As OpenFigure, for a program that the chapter links to.
struct OpenChapterProgram {
  std::filesystem::path path;  ///< As book::Link::target.
};

// The remaining commands act on what is open, and do nothing on the home page.

/// Replaces a file's text. It is saved, and the program is run and checked, once the edits pause.
struct Edit {
  std::string text;
  std::filesystem::path file;  ///< Empty for the file that is shown.
};
/// Puts one of the program's sources or headers in the editor.
struct ShowFile {
  std::filesystem::path path;
};
struct SaveAndRun {};
struct Stop {};
/// Settings that name no simulated card keep the current one.
struct Configure {
  RunSettings settings;
};
/// Moves a slider: `control` is one of the snapshot's, with a new value.
struct SetControl {
  Control control;
};
/// Raises the program's size parameters until the shown launch takes longer than its overhead. If it has no
/// such parameter, the Error says what to change.
struct RunLarge {};
/// Offers sliders for the y and z axes even if the launch does not use them.
struct ShowAllAxes {
  bool on = true;
};
struct EndComparison {};
/// Starts a sweep or changes its range. With no range, it ends the sweep.
struct Sweep {
  std::optional<SweepRange> range;
};
/// Changes how the run is shown. The moment stays as it is, since the timeline may be playing.
struct SetView {
  views::ViewState view;
};
/// Selects what the user clicked in a picture, such as a cell, a thread or a moment.
struct Choose {
  views::Target target;
  bool in_comparison = false;  ///< Whether the target belongs to the other side of a comparison.
};
struct Play {
  bool on = true;
};
/// Starts a prediction, which hides the map and asks which thread touches a cell. During a prediction, it
/// asks about another cell.
struct Predict {
  bool on = true;
};
struct Reveal {};
struct ShowFinding {
  std::size_t finding = 0;
};
/// Puts the user's file back in the editor, in place of a read-only listing.
struct ShowOwnCode {};

// The next commands are the debugger's.

/// Moves the chosen thread by one line of the code.
struct StepLine {
  views::Direction direction = views::Direction::forwards;
};
/// Sets a breakpoint in place of any on its line, and goes to where it is hit. If its condition cannot be
/// used, nothing changes.
struct SetBreakpoint {
  views::Breakpoint breakpoint;
};
struct RemoveBreakpoint {
  SourceLine line;
};
/// Goes to the next place at which any breakpoint is hit.
struct Continue {
  views::Direction direction = views::Direction::forwards;
};
/// Goes to another launch of the shown kernel. A place past the last launch means the last.
struct GoToLaunch {
  std::size_t place = 0;
};
/// Sets how fast the timeline plays, as a multiple of its usual speed.
struct SetPlaySpeed {
  double speed = 1;
};

// The remaining commands do nothing unless a lesson is open.

/// Unfolds one step, or none. The choice lasts until another step is the first that does not pass.
struct OpenStep {
  std::optional<std::size_t> step;
};
/// Shows the recorded run on which a step's check failed.
struct ShowFailure {
  std::size_t step = 0;
};
/// Reveals a step's next hint. With no step given, it is the first step that does not pass.
struct ShowHint {
  std::optional<std::size_t> step;
};
/// Records the student's answer to the lesson's question, and shows the run that the question is about.
struct AnswerQuestion {
  std::size_t choice = 0;
};
/// Shows the run of one of the lesson's own programs until the student's code changes. With no `kind`, it
/// goes back to the student's run.
struct ShowExample {
  std::optional<ExampleKind> kind;
};
/// Shows the solution's source in place of the student's. It fails until the student has passed every step.
struct ShowSolution {};

using ForLesson = std::variant<OpenStep, ShowFailure, ShowHint, AnswerQuestion, ShowExample, ShowSolution>;
using ForDebugger =
    std::variant<StepLine, SetBreakpoint, RemoveBreakpoint, Continue, GoToLaunch, SetPlaySpeed>;
using ForWorkbench = std::variant<Edit, ShowFile, SaveAndRun, Stop, Configure, SetControl, RunLarge,
                                  ShowAllAxes, EndComparison, Sweep, SetView, Choose, Play, Predict, Reveal,
                                  ShowFinding, ShowOwnCode, ForDebugger, ForLesson>;
using ForReader =
    std::variant<ShowChapter, FollowLink, GoBack, RunFigure, SetFigureSlider, ChooseInFigure, ResetFigure>;
using Any = std::variant<Open, NewFile, SaveAs, EditFile, AddSource, RemoveSource, OpenLesson, OpenDeck,
                         Close, RestartLesson, Notify, SetPreferences, Present, FindGpus, UseCard,
                         SimulateCard, Compare, SaveFile, ShowScene, SaveScene, DescribeScene, RemoveScene,
                         OpenFigure, OpenChapterProgram, ForReader, ForWorkbench>;

}  // namespace stridelab::session::command
