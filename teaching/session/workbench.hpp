#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "pictures/navigation.hpp"
#include "session/commands.hpp"
#include "session/documents.hpp"
#include "session/runner.hpp"
#include "session/sweeper.hpp"
#include "support/error.hpp"

namespace stridelab::session {

/// Does something whose failure should not stop the user's work, such as saving progress on a full disk.
/// If it throws an Error, the message becomes the notice.
void notice_failure(std::string& notice, const auto& action) try { action(); } catch (const Error& error) {
  notice = error.what();
}

/// The part of a Session that lasts as long as one lesson, program or recording is open: its text, its runs,
/// its checks and what is shown of them.
class Workbench {
 public:
  /// Throws an Error if the file cannot be read. `workspace` and `notice` belong to the session, and must
  /// outlive the workbench.
  Workbench(Subject subject, Workspace& workspace, std::string& notice, Wake wake,
            const RunSettings& settings);

  void execute(const command::ForWorkbench& command);
  /// Does the workbench's part of Session::update. Returns true if there is something new to show.
  bool update(SessionClock::time_point now);
  /// If another lesson step has been opened since the last call, shows that step's launch and returns true.
  bool follow_open_step();
  WorkbenchState snapshot() const;

  const Subject& subject() const { return state_.subject; }
  const RunSettings& settings() const { return runner_.state().settings; }
  Activity activity() const;
  /// Returns the files of the program or recording that is open, and the one that it is compared with.
  std::vector<std::filesystem::path> open_files() const;
  bool is_comparing() const { return comparison_ != nullptr || !state_.view.other_kernel.empty(); }

  /// Returns the file that is in the editor, or null if that shows none that can be edited.
  Document* shown_document() { return documents_ && !state_.listing ? &documents_->shown() : nullptr; }
  /// Returns null if the file is not one of the program's.
  Document* find_document(const std::filesystem::path& path) {
    return documents_ ? documents_->find(path) : nullptr;
  }
  /// Whether the program includes the header, or has it in its folder.
  bool takes_header(const std::filesystem::path& header);
  /// Shows a header among the program's files. Throws an Error if it cannot be read.
  void open_header(const std::filesystem::path& header);
  /// Saves the documents before the workbench is closed. Returns why that failed, or else an empty string.
  std::string save();
  void play_when_ready() { plays_when_ready_ = true; }
  void compare(CompareRequest request, Subject other);
  /// Records the current settings and view as a scene. The caller adds the scene's name and its panels.
  Scene capture() const;
  /// Applies a scene's settings, view and sweep. The caller restores its comparison, because only the session
  /// can look up the other program.
  void restore(const Scene& scene);

 private:
  struct Comparison {
    Comparison(CompareRequest asked, Subject other, const Wake& wake)
        : request(std::move(asked)), runner(std::move(other), wake) {}

    CompareRequest request;
    Runner runner;
  };
  struct Example {
    Example(ExampleKind which, Subject program, const Wake& wake)
        : kind(which), runner(std::move(program), wake) {}

    ExampleKind kind;
    Runner runner;
  };

  void apply(command::Stop);
  void apply(const command::Configure& configure);
  void apply(const command::SetControl& set);
  void apply(command::RunLarge);
  void apply(command::ShowAllAxes show) { state_.all_axes = show.on; }
  void apply(command::EndComparison);
  void apply(const command::Sweep& sweep);
  void take_own_run();
  void compare_kernel(const std::string& kernel);
  /// Returns what runs the other side of the comparison, or null if there is none.
  const Runner* other_runner() const;
  void keep_comparison_in_step();
  std::pair<std::string, std::string> titles() const;
  bool update_sweep();

  // These are in workbench_files.cpp.
  void apply(const command::Edit& edit);
  void apply(const command::ShowFile& show);
  void apply(command::SaveAndRun);
  void follow(const Documents::Changes& changes);
  void follow_build();

  // These are in workbench_view.cpp.
  void apply(const command::SetView& set);
  void apply(const command::Choose& choose);
  void apply(command::Play play);
  void apply(command::Predict predict);
  void apply(command::Reveal);
  void apply(command::ShowFinding show);
  void apply(command::ShowOwnCode);
  /// Returns a view of the shown run. `state_.shown` must not be null.
  views::View view() const { return {*state_.shown, state_.view, views::dark_theme()}; }
  void pause() { playback_.pause(state_.view); }
  void choose_shown_run();

  // These are in workbench_debugger.cpp.
  void apply(const command::ForDebugger& command);
  void apply(command::StepLine step);
  void apply(const command::SetBreakpoint& set);
  void apply(command::RemoveBreakpoint remove);
  void apply(command::Continue go);
  void apply(command::GoToLaunch go);
  void apply(command::SetPlaySpeed set);
  /// Brings the user's own run into view, standing still. Returns false if there is none yet.
  bool start_debugging();
  /// Keeps each breakpoint with its line of code, now that the run's sources are about to become `sources`.
  void move_breakpoints(const std::vector<SourceFile>& sources);

  // These are in workbench_lesson.cpp.
  void apply(const command::ForLesson& command);
  void apply(command::OpenStep open);
  void apply(command::ShowFailure show);
  void apply(command::ShowHint show);
  void apply(command::AnswerQuestion answer);
  void apply(command::ShowExample show);
  void apply(command::ShowSolution);
  const Lesson* lesson() const { return subject().lesson; }
  void study_lesson_files();
  LessonState lesson_state() const;
  void start_check();
  void take_check(std::shared_ptr<const CheckResult> check);
  const PictureChoice& lesson_picture() const;
  void select_lesson_launch();
  void use_lesson_columns();

  /// Holds only part of the state. `snapshot` fills in the rest from the members below.
  WorkbenchState state_;
  Workspace& workspace_;
  std::string& notice_;
  Wake wake_;
  std::optional<Documents> documents_;
  Runner runner_;
  std::unique_ptr<Comparison> comparison_;
  std::unique_ptr<Example> example_;
  std::unique_ptr<Sweeper> sweeper_;
  std::uint64_t builds_seen_ = 0;
  std::uint64_t runs_seen_ = 0;
  /// The texts from which the user's latest run was compiled, under the paths of their documents.
  std::vector<SourceFile> run_sources_;

  /// The largest value that each parameter has had since the sliders were reset. A size's slider reaches that
  /// far, so that its end does not follow the pointer when it is dragged down from a large run.
  std::map<std::string, std::int64_t> largest_values_;
  std::vector<Slider> scene_sliders_;  ///< The ranges that the last scene gave to the program's parameters.
  std::size_t followed_step_ = 0;
  /// The name of the chosen cell's buffer, by which it is found again in the next run.
  std::string cell_buffer_;
  std::uint64_t lesson_columns_ = 0;
  views::Playback playback_;
  bool plays_when_ready_ = false;
  /// Whether the next run that is shown may choose the colouring, since nothing else has.
  bool run_chooses_coloring_ = state_.subject.colour.empty();
  SessionClock::time_point last_update_ = SessionClock::now();
  Worker checker_;
};

}  // namespace stridelab::session
