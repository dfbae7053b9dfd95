#include "session/document.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <utility>

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/folder_lock.hpp"

namespace stridelab::session {
namespace {

constexpr std::uintmax_t most_mebibytes = 8;
// Some editors empty or move a file before they write it, so a changed file is read only after it has stayed
// the same for this long.
constexpr std::chrono::milliseconds settling_time{100};

std::string read_source(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!error && !fs::is_regular_file(status)) throw Error(fmt::format("{} is not a file.", path.string()));
  if (!error && fs::file_size(path) > most_mebibytes << 20) {
    throw Error(
        fmt::format("{} is too large to edit here: the limit is {} MiB.", path.string(), most_mebibytes));
  }
  return read_file(path);
}

std::string text_of(std::string_view bytes) { return to_plain_text(decode_text(bytes).text); }

void require_text(const fs::path& path, std::string_view bytes) {
  if (!decode_text(bytes).is_binary()) return;
  throw Error(fmt::format("{} is not plain text. If it is source code, save it as UTF-8.", path.string()));
}

}  // namespace

std::string version_of(std::string_view text) { return digest({text}); }

std::string conflict_notice(const fs::path& other_version) {
  return "Another editor saved this file while you were typing. Its version is kept as " +
         other_version.string();
}

Document::Document(fs::path path, IfUnreadable policy) : path_(std::move(path)), stamp_(current_stamp()) {
  try {
    std::string bytes = read_source(path_);
    require_text(path_, bytes);
    remember(std::move(bytes));
    text_ = saved_text_;
  } catch (const Error& error) {
    if (policy == IfUnreadable::refuse) throw;
    problem_ = error.what();
  }
}

void Document::edit(std::string text) {
  text_ = std::move(text);
  just_edited_ = true;
}

void Document::edit_from(const std::string& base, std::string text) {
  // A text that is still its base holds no edit, and must not undo someone else's.
  if (text == text_ || version_of(text) == base) return;
  if (!text_.empty() && version_of(text_) != base) {
    const UniqueFd turn = lock_folder(path_.parent_path());
    keep_other_version(bytes());
  }
  edit(std::move(text));
}

bool Document::has_unsaved_edits() const { return text_ != saved_text_; }

Document::Event Document::update(SessionClock::time_point now) {
  if (std::exchange(just_edited_, false)) next_save_ = now + autosave_delay;
  if (const auto stamp = current_stamp(); stamp != stamp_) {
    stamp_ = stamp;
    stamp_seen_ = now;
    stamp_is_new_ = true;
  }
  if (stamp_is_new_ && now - stamp_seen_ < settling_time) return Event::none;

  const bool unsaved = has_unsaved_edits();
  const bool due = unsaved ? now >= next_save_ : stamp_is_new_ || conflict_is_unreported_;
  if (!due) return Event::none;
  const std::string known_problem = problem_;
  const Event event = attempt(unsaved, now);
  return event == Event::failed && problem_ == known_problem ? Event::none : event;
}

Document::Event Document::save() { return attempt(true, SessionClock::now()); }

Document::Event Document::attempt(bool restore_if_missing, SessionClock::time_point now) {
  stamp_is_new_ = false;
  next_save_ = now + autosave_delay;
  try {
    const Event event = reconcile(restore_if_missing);
    const bool had_problem = !std::exchange(problem_, {}).empty();
    if (std::exchange(conflict_is_unreported_, false)) return Event::kept_both;
    return event == Event::none && had_problem ? Event::saved : event;
  } catch (const std::exception& error) {
    problem_ = error.what();
    if (!problem_.ends_with('.')) problem_ += '.';
    if (has_unsaved_edits()) problem_ += " Your latest edits are not saved.";
    return Event::failed;
  }
}

// The file is read whatever its stamp says, since two saves in one clock tick can share a stamp.
Document::Event Document::reconcile(bool restore_if_missing) {
  const bool unsaved = has_unsaved_edits();
  // Lock the folder, or another Stridelab process could save between this read and write and be overwritten.
  const UniqueFd turn = unsaved ? lock_folder(path_.parent_path()) : UniqueFd();
  if (fs::exists(path_)) {
    if (std::string bytes = read_source(path_); bytes != saved_bytes_) {
      if (!unsaved) {
        require_text(path_, bytes);
        remember(std::move(bytes));
        text_ = saved_text_;
        return Event::reloaded;
      }
      const std::string theirs = text_of(bytes);
      if (theirs != text_ && theirs != saved_text_) keep_other_version(bytes);
      remember(std::move(bytes));
    }
    if (!unsaved) return Event::none;
  } else if (!restore_if_missing) {
    throw Error(
        fmt::format("{} was moved or deleted. It will be saved again after the next edit.", path_.string()));
  }
  std::string written = bytes();
  write_file_atomically(path_, written);
  saved_bytes_ = std::move(written);
  saved_text_ = text_;
  return Event::saved;
}

void Document::remember(std::string bytes) {
  const DecodedText decoded = decode_text(bytes);
  format_ = decoded.format;
  saved_text_ = to_plain_text(decoded.text);
  saved_bytes_ = std::move(bytes);
}

void Document::keep_other_version(const std::string& bytes) {
  fs::path copy = path_;
  for (int number = 1; fs::exists(fs::symlink_status(copy)); ++number) {
    copy.replace_filename(
        fmt::format("{}.outside-{}{}", path_.stem().string(), number, path_.extension().string()));
  }
  write_file_atomically(copy, bytes);
  other_version_ = copy;
  conflict_is_unreported_ = true;
}

std::optional<Document::Stamp> Document::current_stamp() const {
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0) return std::nullopt;
  return Stamp{status.st_ino, status.st_size, status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec};
}

}  // namespace stridelab::session
