// How a Session makes new files, and changes which files make up the open program.
#include <fmt/ranges.h>

#include <algorithm>

#include "compile/nvcc_options.hpp"
#include "session/file_templates.hpp"
#include "session/session.hpp"
#include "storage/recording_file.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folder_lock.hpp"
#include "support/installation.hpp"

namespace stridelab::session {
namespace {

fs::path whole_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code unknown;
  return one == other || fs::equivalent(one, other, unknown);
}

/// Writes a source file. It throws an Error if the name is taken and `may_replace` is false.
void write_source(const fs::path& path, std::string_view bytes, bool may_replace) {
  const std::string ending = path.extension().string();
  if (ending == scenes_extension || ending == recording_extension)
    throw Error(fmt::format("A name that ends in {} is not for code. End it in .cu.", ending));
  const UniqueFd turn = lock_folder(path.parent_path());
  const bool exists = is_taken(path);
  if (exists && !is_file(path))
    throw Error(fmt::format("{} is not a file. Choose another name.", path.filename().string()));
  if (exists && !may_replace)
    throw Error(fmt::format("{} exists. Choose another name.", path.filename().string()));
  write_file_atomically(path, bytes);
}

}  // namespace

void Session::add_sources(Subject& subject, const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    if (subject.lesson != nullptr || subject.is_recording || subject.is_header || subject.is_executable)
      throw Error(fmt::format("{} cannot be built together with other files.", subject.title));
    if (!is_file(file)) throw Error(fmt::format("There is no file called {}.", file.string()));
    // A header is found through its #include, and would be linked if it were named too.
    const bool is_known = is_same_file(file, subject.path) ||
                          std::ranges::any_of(subject.more_files, [&](const fs::path& known) {
                            return is_same_file(known, file);
                          });
    if (!is_known && !is_header_name(file)) subject.more_files.push_back(whole_path(file));
  }
}

void Session::add_flags(Subject& subject, const std::vector<std::string>& nvcc_flags) {
  if (nvcc_flags.empty()) return;
  if (subject.lesson != nullptr || subject.is_executable)
    throw Error(fmt::format("{} is built in its own way, so it takes none of nvcc's flags.", subject.title));
  const std::vector<std::string> notes = add_nvcc_flags(subject.recipe, nvcc_flags, fs::current_path());
  if (!notes.empty()) state_.notice = fmt::to_string(fmt::join(notes, " "));
}

/// Opens the same program anew, with the settings and the view that it has now.
void Session::reopen_as(const Subject& subject) {
  Scene scene = workbench_->capture();
  open_workbench(subject, scene.settings);
  workbench_->restore(scene);
  remember(subject);
}

void Session::apply(const command::NewFile& create) {
  if (std::ranges::count(file_templates, create.from, &FileTemplate::file) == 0)
    throw Error(fmt::format("There is no template called {}.", create.from));
  fs::path path = whole_path(create.path);
  if (!path.has_extension()) path += fs::path(create.from).extension();
  if (is_within(workspace_.folder(), path.parent_path())) make_folder(workspace_.folder());
  write_source(path, read_file(installation::share_folder() / "assets" / "templates" / create.from), false);
  apply(command::Open{path});
}

void Session::apply(const command::SaveAs& save) {
  Document* document = workbench_ ? workbench_->shown_document() : nullptr;
  if (document == nullptr) throw Error("There is no code to save.");
  const fs::path original = document->path();
  fs::path path = whole_path(save.path);
  if (!path.has_extension()) path += original.extension();
  if (is_same_file(path, original)) return workbench_->execute(command::SaveAndRun{});
  if (std::ranges::any_of(workbench_->open_files(),
                          [&](const fs::path& open) { return is_same_file(open, path); }))
    throw Error(fmt::format("{} is open. Choose another name.", path.filename().string()));
  write_source(path, document->bytes(), save.may_replace);

  const Subject before = workbench_->subject();
  // Only the lesson's own file is checked, so work that went on in the copy would earn no tick.
  if (before.lesson != nullptr) {
    state_.notice = fmt::format("Saved a copy as {}. The lesson goes on with {}.", path.string(),
                                original.filename().string());
    return;
  }
  const bool is_more = std::ranges::count(before.more_files, original) > 0;
  if (original != before.path && !is_more) {
    state_.notice = fmt::format("Saved a copy as {}. To use it in place of {}, change the #include.",
                                path.string(), original.filename().string());
    return;
  }
  // The edits are safe in the new file, so it no longer matters if the old one cannot be written.
  document->revert();
  Subject after = is_more ? before : find(path);
  if (is_more) std::ranges::replace(after.more_files, original, path);
  if (!is_more && after.lesson == nullptr && !after.is_header) {
    after.more_files = before.more_files;
    after.folder = before.folder;
    after.recipe = before.recipe;
  }
  reopen_as(after);
  workbench_->execute(command::ShowFile{path});
  state_.deck.current.reset();
}

void Session::apply(const command::EditFile& edit) {
  const fs::path path = whole_path(edit.path);
  const auto change = [&](Document& document) {
    document.edit_from(version_of(document.text()) == edit.own ? edit.own : edit.base, edit.text);
  };
  if (Document* open = workbench_ ? workbench_->find_document(path) : nullptr) return change(*open);
  // A lesson that waits for a figure follows its file, as it would after any other editor's save.
  make_folder(path.parent_path());
  Document document(path, Document::IfUnreadable::report);
  change(document);
  const Document::Event event = document.save();
  if (event == Document::Event::failed) throw Error(document.problem());
  if (event == Document::Event::kept_both) state_.notice = conflict_notice(document.other_version());
}

void Session::apply(const command::AddSource& add) {
  if (!workbench_) return;
  if (is_header_name(add.path)) return workbench_->open_header(whole_path(add.path));
  Subject subject = workbench_->subject();
  add_sources(subject, {add.path});
  reopen_as(subject);
  workbench_->execute(command::ShowFile{add.path});
}

void Session::apply(const command::RemoveSource& remove) {
  if (!workbench_) return;
  Subject subject = workbench_->subject();
  if (std::erase(subject.more_files, remove.path) == 0)
    throw Error(
        fmt::format("{} is not one of the program's further sources.", remove.path.filename().string()));
  reopen_as(subject);
}

}  // namespace stridelab::session
