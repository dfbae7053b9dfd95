#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "session/reader.hpp"
#include "session/workbench.hpp"

namespace stridelab::session {

/// Holds the state of one user's work, and every rule that the front ends share. A front end sends it
/// commands, calls `update` regularly, and shows its snapshots. Only one thread may call it. It does its slow
/// work on other threads, so that no call blocks.
class Session {
 public:
  /// An empty `workspace` means the user's default workspace, and an empty `course` means the built-in
  /// course.
  Session(const std::filesystem::path& workspace, const std::filesystem::path& course, Wake wake);

  /// Throws an Error with a sentence for the user if the command cannot be carried out.
  /// `generation` is that of the snapshot from which the user chose the command. If something else has been
  /// opened since, a command that was meant for the old workbench is dropped.
  void execute(const command::Any& command, std::optional<std::uint64_t> generation = {});
  /// Collects finished work, saves pending edits, and reloads a file that another editor has changed. Returns
  /// true if there is something new to show. Call it after a Wake, and at least once in each
  /// Document::update_interval.
  bool update(SessionClock::time_point now = SessionClock::now());
  SessionSnapshot snapshot() const;
  bool busy() const;

 private:
  void apply(const command::Open& open);
  void apply(const command::NewFile& create);
  void apply(const command::SaveAs& save);
  void apply(const command::EditFile& edit);
  void apply(const command::AddSource& add);
  void apply(const command::RemoveSource& remove);
  void apply(const command::OpenLesson& open);
  void apply(const command::OpenDeck& open);
  void apply(command::Close);
  void apply(command::RestartLesson);
  void apply(const command::Notify& notify) { state_.notice = notify.text; }
  void apply(const command::SetPreferences& set) { state_.preferences = set.preferences; }
  void apply(command::Present present) { state_.presenting = present.on && workbench_; }
  void apply(command::FindGpus);
  void apply(command::UseCard use);
  void apply(const command::SimulateCard& simulate);
  void apply(const command::Compare& compare);
  void apply(const command::SaveFile& save);
  void apply(command::ShowScene show);
  void apply(const command::SaveScene& save);
  void apply(const command::DescribeScene& describe);
  void apply(command::RemoveScene remove);
  void apply(const command::ForWorkbench& command);

  // These are in session_chapter.cpp.
  void apply(const command::ForReader& command);
  void apply(command::OpenFigure open);
  void apply(const command::OpenChapterProgram& open);
  void return_to_lesson();
  void open_chapter_if_new();
  Subject own_copy_of_figure(const std::filesystem::path& program);
  /// Opens the copy of a chapter's program, and keeps the lesson waiting.
  void open_beside_lesson(const Subject& subject, const std::filesystem::path& original,
                          const RunSettings& settings);

  Subject find(const std::string& name);
  Subject subject_of(const Lesson& lesson) const;
  std::filesystem::path own_copy(const std::filesystem::path& original,
                                 const std::filesystem::path& folder) const;
  std::unique_ptr<Workbench> make_workbench(const Subject& subject, RunSettings settings = {});
  /// `settings` are those of the first run, and are ignored if the subject is open already.
  void open_workbench(const Subject& subject, const RunSettings& settings = {});
  void add_flags(Subject& subject, const std::vector<std::string>& nvcc_flags);
  void reopen_as(const Subject& subject);
  static void add_sources(Subject& subject, const std::vector<std::filesystem::path>& files);
  void save_workbench();
  void compare(CompareRequest request);
  void remember(const std::filesystem::path& path);
  void remember(const Subject& subject);
  void save_preferences();
  void save_deck_page(const std::filesystem::path& path);
  void change_deck(const std::function<void(Deck&)>& change);

  Wake wake_;
  Workspace workspace_;
  std::filesystem::path course_folder_;
  /// Holds only part of the state. `snapshot` fills in the rest from the workspace and the workbench.
  SessionSnapshot state_;
  /// The preferences as they are on disk. Absent after loading or saving them has failed, which stops the
  /// file from being written again.
  std::optional<Preferences> saved_preferences_;
  SessionClock::time_point preferences_checked_;
  bool warned_of_unsaved_edits_ = false;
  std::optional<std::uint32_t> card_;
  std::shared_ptr<const Card> simulated_card_;
  std::unique_ptr<Workbench> workbench_;
  std::unique_ptr<Workbench> parked_;  ///< The lesson's, while `workbench_` holds a figure's program.
  std::unique_ptr<Reader> reader_;
  Worker saver_;
  Worker gpu_finder_;
};

}  // namespace stridelab::session
