#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "course/demonstrations.hpp"
#include "course/lectures.hpp"
#include "course/workspace.hpp"
#include "gpu/gpu.hpp"
#include "gpu/study/sweep.hpp"
#include "pictures/comparison.hpp"
#include "replay/breakpoints.hpp"
#include "session/controls.hpp"
#include "session/figure.hpp"
#include "session/stored.hpp"

// All that a front end can know of a Session, as plain values. A snapshot never changes once it is taken, and
// it may outlive its session. Large parts are shared between snapshots, so taking one is cheap. A
// Replay builds its indexes on first use, so only one thread at a time may draw from it.
namespace stridelab::session {

inline constexpr std::string_view demonstration_prefix = "demo:";
inline constexpr std::string_view lecture_prefix = "lecture:";
// The workspace's folders for the user's copies of what comes with the lab.
inline constexpr std::string_view demonstrations_folder = "demonstrations";
inline constexpr std::string_view lectures_folder = "lectures";
/// Stands for the path of a listing that is a lesson's solution.
inline constexpr std::string_view solution_title = "The solution";

/// Describes something that can be opened: a lesson, a demonstration, a program or a recording.
struct Subject {
  std::string name;  ///< The name or path by which command::Open opens it.
  std::string title;
  std::filesystem::path path;
  const Lesson* lesson = nullptr;  ///< One of SessionSnapshot::course's lessons, or null.
  bool is_recording = false;
  bool hides_source = false;  ///< Its runs hold none of its code, so nothing that is made from them does.
  std::string watch;          ///< For a demonstration, the caption that says what to look for.
  std::string partner;        ///< The name of a program to suggest for comparison, or empty.
  std::string picture;        ///< The name of the picture to show first. `colour` names its colouring.
  std::string colour;
  std::vector<std::filesystem::path> more_files;  ///< The sources that are built together with `path`.
  std::filesystem::path folder;  ///< Where the program starts; empty for the folder of `path`.
  bool is_header = false;        ///< It can be edited, but there is nothing to build or run.
  bool is_executable = false;    ///< `path` was built under `stridelab exec`, or `recipe` builds it so.
  CompileRequest recipe;         ///< nvcc's flags, or the project's command. It names no files.

  bool is_built_from(const std::filesystem::path& file) const {
    return file == path || std::ranges::count(more_files, file) > 0;
  }
  std::filesystem::path working_folder() const { return folder.empty() ? path.parent_path() : folder; }
};

/// Describes the work that is going on in the background.
struct Activity {
  std::string words;                              ///< The status text; empty when idle.
  std::optional<float> share;                     ///< The fraction that is done, if known.
  std::chrono::steady_clock::duration running{};  ///< How long the current run has taken so far.
  std::string forecast;  ///< For a long run, some sentences on how long it will take. Otherwise it is empty.

  bool busy() const { return !words.empty(); }
};

struct DocumentState {
  std::string text;  ///< UTF-8, with '\n' for each line ending.
  bool has_unsaved_edits = false;
  std::string problem;  ///< A sentence for the user while saving fails, and otherwise empty.
  std::filesystem::path path;
};

/// One of the files that the editor can show.
struct FileTab {
  enum class Role : std::uint8_t { main, source, header };

  std::filesystem::path path;
  Role role = Role::main;
  bool has_problem = false;  ///< Whether it cannot be read or saved.
};

/// One program's latest compilation and run.
struct RunState {
  RunSettings settings;
  std::shared_ptr<const views::Replay> replay;  ///< Null until a run has ended.
  std::vector<Diagnostic> diagnostics;
  std::string compiler_log;
  std::vector<std::filesystem::path> files;  ///< The user's sources and headers that the compiler read.
  bool failed_to_compile = false;
  std::string problem;       ///< Why the lab could not compile or run the program at all; empty if it could.
  std::uint64_t builds = 0;  ///< How many compilations have ended without being stopped.
  std::uint64_t runs = 0;    ///< How many runs have been shown.
  Activity activity;
};

/// The second run of a side-by-side comparison.
struct ComparisonState {
  std::string own_title, other_title;  ///< Headings that tell the sides apart, such as "Seed 0" and "Seed 1".
  RunState run;
};

struct SweepState {
  SweepRange range;
  bool timed = false;
  std::vector<std::int64_t> values;
  std::vector<SweepSeries> series;  ///< One for each program, with a point for each value measured so far.
  std::string problem;              ///< Why the sweep ended early; empty if it did not.
  Activity activity;
};

/// The lesson's own programs, whose runs can be shown in place of the student's.
enum class ExampleKind : std::uint8_t { finished, question };

struct LessonState {
  std::shared_ptr<const CheckResult> check;  ///< The latest completed check, or null.
  /// The latest check that judged the steps, or null. It outlasts a compile error, so that a slip in typing
  /// takes away no tick. If the lesson was opened with such an error, it is made from the stored progress.
  std::shared_ptr<const CheckResult> verdicts;
  std::string check_problem;
  bool checking = false;
  /// As Recording::lesson_problem, for the student's latest run. It is empty only if every step has passed
  /// for the very code that ran.
  std::string problem;
  /// The index of the first step that does not pass, or the number of steps if they all pass.
  std::size_t current_step = 0;
  std::optional<std::size_t> open_step = 0;
  bool has_solution = false;  ///< False in a hand-out for students, which lacks the solutions.
  bool solution_unlocked = false;
  std::optional<ExampleKind> example;  ///< Present while an example's run is the one that is shown.
  bool preparing_example = false;
  /// Whether the file is the starter, and the student has neither changed it nor asked to see its run. Its
  /// failures are not theirs, so a window shows none yet.
  bool is_untried = false;
  std::size_t starter_columns = 0;  ///< The length of the starter's longest line.

  /// Whether `verdicts` are those of an earlier text, because the latest could not be judged.
  bool is_out_of_date() const { return verdicts && verdicts != check; }
  /// Whether a finding says only that something has been left out, while the next step has yet to be begun. A
  /// student who has just finished a step has made no mistake, so a window does not show it.
  bool is_gap(const Finding& finding) const {
    const StepResult* next = verdicts ? verdicts->next_step() : nullptr;
    return next != nullptr && next->outcome == Outcome::waiting &&
           (finding.kind == FindingKind::incomplete_output || finding.kind == FindingKind::unused_data ||
            finding.kind == FindingKind::leak);
  }
};

struct DebuggerState {
  /// In order of their lines, which are those of the user's latest run.
  std::vector<views::Breakpoint> breakpoints;
  std::string message;  ///< Why the last of the debugger's commands went nowhere; empty if it moved.
  double play_speed = 1;
};

/// The state of the lesson, program or recording that is open.
struct WorkbenchState {
  Subject subject;
  /// The one of `files` that is in the editor. Absent for a recording, which cannot be edited.
  std::optional<DocumentState> document;
  std::vector<FileTab> files;  ///< The program's sources and headers, the main file first.
  std::vector<std::filesystem::path>
      includers;  ///< For a header on its own, the sources beside it that name it.
  /// A solution, a lesson's header or a recording's source, which is shown read-only in place of the
  /// document.
  std::optional<SourceFile> listing;
  RunState run;
  bool outdated = false;  ///< Whether the code has been edited since `run` was made.
  Activity activity;

  std::shared_ptr<const views::Replay> shown;  ///< The example's run, or else the program's own, or null.
  views::ViewState view;
  bool playing = false;
  DebuggerState debugger;
  bool all_axes = false;
  std::vector<Control> controls;
  std::vector<SweepRange> sweep_choices;

  std::optional<ComparisonState> comparison;
  std::optional<SweepState> sweep;  ///< Covers both programs if there is a comparison.
  LessonState lesson;               ///< Meaningful only if the subject is a lesson.

  /// Returns the other side of the comparison, if there is one and it has a run to show.
  std::optional<views::OtherRun> other_run() const {
    if (!comparison) return std::nullopt;
    const RunState& other = comparison->run;
    if (!other.replay || other.failed_to_compile || !other.problem.empty()) return std::nullopt;
    return views::OtherRun{*other.replay, comparison->own_title, comparison->other_title};
  }
};

/// A file of scenes, and how far through it the lecture is.
struct Deck {
  std::filesystem::path path;
  std::vector<Scene> scenes;
  std::optional<std::size_t> current;
  std::string title;
  std::uint64_t showings = 0;  ///< Increases whenever a scene is shown or changed.

  /// Returns the current scene, or null.
  const Scene* scene() const { return current ? &scenes.at(*current) : nullptr; }
};

struct FigureState {
  std::shared_ptr<const LiveFigure> figure;
  bool is_wanted = false;   ///< Whether a front end has asked for it to be run.
  bool is_running = false;  ///< Whether a run with the sliders' present values has yet to end.
  bool is_changed = false;  ///< Whether the reader has moved a slider, or clicked in the picture.
};

/// What the student is reading: the open lesson's chapter, or a page that it led to.
struct ReadingState {
  bool is_shown = false;  ///< Whether it is on the screen, in place of the workbench.
  const Lesson* own_lesson = nullptr;
  const Lesson* lesson = nullptr;  ///< Whose chapter `article` is; null for the glossary.
  std::shared_ptr<const book::Article> article;
  std::shared_ptr<const book::Article> glossary;
  std::vector<FigureState> figures;  ///< One for each of Article::figures.
  std::string previous_title;        ///< The page that command::GoBack leads to; empty if there is none.
  std::string anchor;                ///< The heading that the last link led to; empty for the top.
  std::uint64_t jumps = 0;           ///< Increases whenever a link is followed.
  /// Whether the workbench holds a figure's program, while the lesson waits.
  bool lesson_waits = false;
};

struct SessionSnapshot {
  std::shared_ptr<const Course> course;
  std::shared_ptr<const std::vector<Demonstration>> demonstrations;
  std::shared_ptr<const std::vector<Lecture>> lectures;
  std::filesystem::path workspace;  ///< The folder of the user's files, which may not exist yet.
  std::map<std::string, LessonProgress> progress;  ///< Every lesson's progress, by lesson id.
  std::string current_lesson;                      ///< The id of the lesson that was open last, or empty.
  std::string progress_problem;                    ///< Why progress cannot be saved; empty if it can.

  Preferences preferences;
  bool presenting = false;
  Deck deck;
  std::string notice;  ///< A message for the user, which stays until it is dismissed or replaced.
  bool looking_for_gpus = false;
  std::optional<GpuSearch> gpus;   ///< Absent until a search has ended.
  std::vector<CardSummary> cards;  ///< The lab's own, which the simulator can stand for.

  std::uint64_t generation = 0;             ///< Increases whenever something is opened or closed.
  std::optional<WorkbenchState> workbench;  ///< Absent on the home page.
  std::optional<ReadingState> reading;      ///< Absent unless the lesson has a chapter.

  bool shows_chapter() const { return reading && reading->is_shown && !presenting; }
};

}  // namespace stridelab::session
