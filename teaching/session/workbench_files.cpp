// How a Workbench edits and saves its program's files, and chooses which of them is shown.
#include <fmt/format.h>

#include <algorithm>

#include "session/workbench.hpp"
#include "support/files.hpp"

namespace stridelab::session {

std::vector<fs::path> Workbench::open_files() const {
  std::vector<fs::path> files{subject().path, comparison_ ? comparison_->runner.file() : fs::path()};
  if (documents_) std::ranges::transform(documents_->tabs(), std::back_inserter(files), &FileTab::path);
  return files;
}

bool Workbench::takes_header(const fs::path& header) {
  if (!documents_ || subject().is_header) return false;
  return documents_->find(header) != nullptr || is_within(header, subject().path.parent_path());
}

void Workbench::open_header(const fs::path& header) {
  if (!documents_) throw Error("A recording cannot be edited. Open the program itself.");
  documents_->open(header);
  state_.listing.reset();
}

void Workbench::apply(const command::Edit& edit) {
  if (!documents_) return;
  Document* document = edit.file.empty() ? &documents_->shown() : documents_->find(edit.file);
  if (document == nullptr) throw Error(fmt::format("{} is not open.", edit.file.string()));
  document->edit(edit.text);
}

void Workbench::apply(const command::ShowFile& show) {
  if (documents_ && documents_->show(show.path)) return state_.listing.reset();
  // A recording's sources, and the headers that come with a lesson, can be read but not edited.
  if (const auto& replay = runner_.state().replay) {
    const std::vector<SourceFile>& sources = replay->recording().sources;
    if (const auto found = std::ranges::find(sources, show.path.native(), &SourceFile::path);
        found != sources.end()) {
      state_.listing = {found->path, to_plain_text(found->text)};
      return;
    }
  }
  throw Error(fmt::format("{} is not one of this program's files.", show.path.string()));
}

void Workbench::follow(const Documents::Changes& changes) {
  for (const fs::path& other : changes.other_versions) notice_ = conflict_notice(other);
  if (!changes.needs_build) return;
  checker_.abandon();
  runner_.start();
  // The other program may include the header that has changed.
  if (comparison_ && std::ranges::any_of(comparison_->runner.state().files, [this](const fs::path& file) {
        return documents_->find(file) != nullptr;
      }))
    comparison_->runner.start();
}

void Workbench::follow_build() {
  const RunState& run = runner_.state();
  std::vector<fs::path> files = run.files;
  // A lesson's own headers belong to the course, and only the student's files are edited.
  if (lesson() != nullptr)
    std::erase_if(files, [this](const fs::path& file) { return !is_within(file, workspace_.folder()); });
  // An executable's sources are known only now. Without a command to rebuild it, they can only be read.
  if (!documents_ && subject().recipe.build && !files.empty())
    documents_.emplace(Subject{.path = files.front()}, Document::IfUnreadable::report);
  if (documents_) documents_->follow_build(files, !run.failed_to_compile);
  start_check();
}

std::string Workbench::save() {
  if (!documents_) return "";
  if (const Documents::Changes changes = documents_->save_edits(); changes.any) follow(changes);
  return documents_->problem_with_edits();
}

void Workbench::apply(command::SaveAndRun) {
  if (!documents_ && subject().is_executable) runner_.start();
  if (!documents_) return;
  if (state_.lesson.is_untried) apply(command::ShowExample{});
  Documents::Changes changes = documents_->save();
  changes.needs_build = documents_->problem_with_edits().empty();
  follow(changes);
  if (comparison_ && !comparison_->runner.compiling()) comparison_->runner.start();
}

}  // namespace stridelab::session
