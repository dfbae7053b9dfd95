#include "web/boundary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "book/chapter.hpp"
#include "compile/compiler.hpp"
#include "course/assignment_reader.hpp"
#include "course/lesson_build.hpp"
#include "storage/recording_file.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"

namespace stridelab::web {

using namespace session;

namespace {

/// Follows every link in a path, whose last parts need not exist. It is empty if that fails.
fs::path real_path(const fs::path& path) {
  std::error_code unknown;
  return fs::weakly_canonical(fs::absolute(path, unknown), unknown);
}

bool lies_in_any(const fs::path& real, const std::vector<fs::path>& folders) {
  return std::ranges::any_of(folders, [&](const fs::path& folder) {
    return !folder.empty() && (real.native() + '/').starts_with((folder / "").native());
  });
}

bool has_users_name(const fs::path& path) {
  return is_code_name(path) || path.extension() == recording_extension;
}

std::string outside_words(const fs::path& file) {
  return fmt::format(
      "This program uses {}, which is a solution or lies outside the workspace, so the page does not show "
      "it.",
      file.filename().string());
}

}  // namespace

Boundary::Boundary(const SessionSnapshot& snapshot, const std::vector<fs::path>& readable)
    : workspace_(snapshot.workspace.lexically_normal()) {
  const fs::path share = installation::share_folder();
  readable_ = {real_path(share / "include"), real_path(share / "kernels"), real_path(lesson_builds_folder())};
  std::ranges::transform(readable, std::back_inserter(readable_), real_path);
  // The workspace may hold the course, as when it is the home folder, so these are named on their own.
  private_ = {real_path(share / "solutions"), real_path(share / "lessons")};
  for (const Lesson& lesson : snapshot.course->lessons()) {
    private_.insert(private_.end(), {real_path(lesson.folder), real_path(lesson.solution),
                                     real_path(lesson.solutions_folder().parent_path())});
    handed_out_.insert(handed_out_.end(), {real_path(lesson.starter), real_path(lesson.folder / "starter"),
                                           real_path(lesson.folder / "staff")});
  }
}

bool Boundary::is_private(const fs::path& real) const {
  return lies_in_any(real, private_) && !lies_in_any(real, handed_out_);
}

bool Boundary::may_edit(const fs::path& path) const {
  const fs::path real = real_path(path);
  // A link that leads nowhere yet would be followed when the file is written.
  std::error_code absent;
  const bool dangles = fs::is_symlink(real, absent);
  return lies_in_any(real, {real_path(workspace_)}) && !lies_in_any(real, private_) && !dangles;
}

bool Boundary::may_show(const fs::path& path) const {
  const fs::path real = real_path(path);
  return !is_private(real) && (lies_in_any(real, {real_path(workspace_)}) || lies_in_any(real, readable_) ||
                               lies_in_any(real, handed_out_));
}

void Boundary::require_inside(const fs::path& path) const {
  if (!may_edit(path))
    throw Error(fmt::format("{} is not among your own files in the workspace, so the page cannot use it.",
                            name_of(path)));
}

fs::path Boundary::resolve(const std::string& file) const {
  const fs::path name = file;
  if (name.is_absolute() || file.find('\0') != std::string::npos ||
      std::ranges::count(name, fs::path("..")) > 0)
    throw Error("Name a file by its path from the workspace, with no '..' in it.");
  fs::path path = (workspace_ / name).lexically_normal();
  require_inside(path);
  // Opening an executable would run the command that built it.
  if (!has_users_name(path) || !has_users_name(real_path(path)) || (is_file(path) && is_compiled_file(path)))
    throw Error(
        fmt::format("{} is not a source, a header or a recording. End a program's name in .cu.", file));
  return path;
}

fs::path Boundary::resolve_code(const std::string& file) const {
  fs::path path = resolve(file);
  if (!is_code_name(path)) throw Error(fmt::format("{} is a recording, which cannot be edited.", file));
  return path;
}

std::string Boundary::name_of(const fs::path& path) const {
  const fs::path route = path.lexically_relative(workspace_);
  const bool is_below = !route.empty() && *route.begin() != "..";
  return is_below ? route : real_path(path).lexically_relative(real_path(workspace_));
}

std::vector<std::string> Boundary::files() const {
  // A workspace may be a whole home folder.
  constexpr std::size_t most_entries = 20'000;
  std::vector<std::string> names;
  std::error_code error;
  fs::recursive_directory_iterator entry(workspace_, fs::directory_options::skip_permission_denied, error);
  for (std::size_t seen = 0; !error && entry != fs::end(entry) && seen < most_entries;
       entry.increment(error), ++seen) {
    const fs::path& path = entry->path();
    if (path.filename().native().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (has_users_name(path) && is_file(path) && may_edit(path)) {
      names.push_back(name_of(path));
    }
  }
  std::ranges::sort(names);
  return names;
}

void Boundary::check(const command::Any& command, const SessionSnapshot& snapshot) const {
  const auto check_lesson = [this](const Lesson* lesson) {
    if (lesson == nullptr) return;
    for (const auto& [name, original] : workspace_files(*lesson)) require_inside(workspace_ / name);
  };
  const auto check_program = [this](const std::string& name) {
    if (name.starts_with(demonstration_prefix)) return require_inside(workspace_ / demonstrations_folder);
    if (!name.empty()) resolve(name_of(name));
  };
  const auto& bench = snapshot.workbench;
  if (const auto* lesson = std::get_if<command::OpenLesson>(&command)) {
    check_lesson(&snapshot.course->lesson(lesson->name));
  } else if (const auto* open = std::get_if<command::Open>(&command)) {
    check_program(open->name);
  } else if (const auto* compare = std::get_if<command::Compare>(&command)) {
    check_program(compare->program);
  } else if (std::holds_alternative<command::RestartLesson>(command) && bench) {
    check_lesson(bench->subject.lesson);
    require_inside(workspace_ / "old");
  } else if (std::holds_alternative<command::SaveAs>(command) && bench && bench->document) {
    require_inside(bench->document->path);
  } else if (std::holds_alternative<command::OpenFigure>(command) ||
             std::holds_alternative<command::OpenChapterProgram>(command)) {
    require_inside(workspace_ / demonstrations_folder);
    require_inside(workspace_ / book::figures_folder);
  }
}

void Boundary::withhold(RunState& run) const {
  // A recording in the workspace holds its own copies of its sources, wherever those once were.
  const bool is_recording = run.builds == 0;
  if (is_recording) return;
  if (run.replay) {
    const std::vector<SourceFile>& sources = run.replay->recording().sources;
    const auto outside =
        std::ranges::find_if(sources, [this](const auto& one) { return !may_show(one.path); });
    if (outside != sources.end()) {
      run.problem = outside_words(outside->path);
      run.replay = nullptr;
    }
  }
  // The compiler quotes what it reads. Its complaints about CUDA's and the system's headers do no harm.
  std::vector<fs::path> quoted = run.files;
  std::erase_if(quoted, [this](const fs::path& file) { return may_show(file); });
  for (const Diagnostic& diagnostic : run.diagnostics) {
    if (!diagnostic.file.empty() && is_private(real_path(diagnostic.file)))
      quoted.emplace_back(diagnostic.file);
  }
  if (quoted.empty()) return;
  run.problem = run.compiler_log = outside_words(quoted.front());
  run.diagnostics.clear();
}

void Boundary::withhold(SessionSnapshot& snapshot) const {
  if (!snapshot.workbench) return;
  WorkbenchState& bench = *snapshot.workbench;
  const bool had_run = bench.run.replay != nullptr;
  withhold(bench.run);
  if (had_run && !bench.run.replay) {
    bench.shown = nullptr;
    bench.sweep.reset();
  }
  if (bench.comparison) withhold(bench.comparison->run);
  if (bench.subject.is_recording) return;
  std::erase_if(bench.files, [this](const FileTab& tab) { return !may_show(tab.path); });
  if (bench.document && !may_show(bench.document->path))
    bench.document = {.problem = outside_words(bench.document->path), .path = bench.document->path};
  const bool is_solution =
      bench.listing && bench.listing->path == solution_title && bench.lesson.solution_unlocked;
  if (bench.listing && !is_solution && !may_show(bench.listing->path)) bench.listing.reset();
}

}  // namespace stridelab::web
