#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "course/workspace.hpp"
#include "editor/document.hpp"
#include "views/navigation.hpp"
#include "window/session/runner.hpp"
#include "window/session/stored.hpp"

namespace stridelab::window {

/// Something that can be opened.
struct Subject {
  std::string name;  ///< As Lab::open takes it.
  std::string title;
  std::filesystem::path path;
  const Lesson* lesson = nullptr;
  bool is_recording = false;
  std::string watch;    ///< For a demonstration: what to look for.
  std::string partner;  ///< The name of a program that is worth comparing it with.
  std::string picture;  ///< What to show first, as lessons and demonstrations name it.
  std::string colour;
};

/// The run that stands beside the session's own.
struct Comparison {
  Comparison(CompareRequest asked, Subject other, const Wake& wake);

  CompareRequest request;
  Subject subject;
  Runner runner;
};

/// One open lesson, program or recording: its text, its runs, its checks and what is shown of them.
/// It belongs to one thread, and nothing in it blocks.
class Session {
 public:
  using Notify = std::function<void(const std::string&)>;

  /// Throws an Error if the file cannot be read.
  Session(Subject subject, Workspace& workspace, Wake wake, Notify notify);

  /// Takes in finished work, saves, and follows outside edits. True if there is something new to draw.
  bool update(Clock::time_point now);

  const Subject& subject() const { return subject_; }
  const Lesson* lesson() const { return subject_.lesson; }
  /// Null for a recording, which cannot be edited.
  editor::Document* document() { return document_ ? &*document_ : nullptr; }
  const Runner& runner() const { return runner_; }
  const views::Replay* replay() const { return runner_.replay(); }
  /// Whether the code has changed since the picture was made.
  bool outdated() const;

  /// Saves, compiles, runs and checks.
  void run();
  void set(const RunSettings& settings);
  void stop();
  bool busy() const;
  std::string activity() const;

  /// The latest check that was completed, if any.
  const std::optional<CheckResult>& check() const { return check_; }
  const std::string& check_problem() const { return check_problem_; }
  bool checking() const { return lesson() != nullptr && (checker_.busy() || runner_.compiling()); }
  /// Shows the very run on which a step failed.
  void show_failure(const StepResult& step);

  views::ViewState& view() { return view_; }
  bool playing() const { return playback_.playing(); }
  void play();
  void pause() { playback_.pause(view_); }
  /// Plays as soon as there is a picture.
  void play_when_ready() { plays_when_ready_ = true; }

  const Comparison* comparison() const { return comparison_.get(); }
  void compare(CompareRequest request, Subject other);
  void end_comparison() { comparison_.reset(); }

  /// All but the name and the panels.
  Scene capture() const;
  /// All but the comparison, whose program the caller must find.
  void restore(const Scene& scene);

 private:
  void follow(editor::Document::Event event);
  void start_check();
  void meet_new_run();
  void find_wanted_cell();
  void use_lesson_columns();
  void keep_comparison_in_step();

  Subject subject_;
  Workspace& workspace_;
  Wake wake_;
  Notify notify_;
  std::optional<editor::Document> document_;
  Runner runner_;
  std::unique_ptr<Comparison> comparison_;
  std::uint64_t builds_seen_ = 0;
  std::uint64_t runs_seen_ = 0;
  std::string shown_text_;  ///< The code that the picture was made from.

  views::ViewState view_;
  std::string cell_buffer_;  ///< The chosen cell's buffer, by the name that it had in the last run.
  std::uint64_t lesson_columns_ = 0;
  views::Playback playback_;
  bool plays_when_ready_ = false;
  Clock::time_point last_update_ = Clock::now();

  std::optional<CheckResult> check_;
  std::string check_problem_;
  Worker checker_;
};

}  // namespace stridelab::window
