#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "session/worker.hpp"
#include "support/text_format.hpp"

namespace stridelab::session {

/// Names a text by its contents, so that the name means the same to another process.
std::string version_of(std::string_view text);
/// Tells the user where the other text of a conflict is kept.
std::string conflict_notice(const std::filesystem::path& other_version);

/// A file that is being edited. It saves itself, reloads what other editors save, and keeps both versions if
/// they conflict. It polls the file, because change notifications miss network and Windows drives.
class Document {
 public:
  /// Call `update` at least this often. A call that finds nothing costs one stat, and needs no redraw.
  static constexpr std::chrono::milliseconds update_interval{200};
  /// How long typing must pause before the file is saved.
  static constexpr std::chrono::milliseconds autosave_delay{700};

  /// After `saved`, `reloaded` and `kept_both` the file holds the document's text, and is worth running
  /// again.
  enum class Event : std::uint8_t {
    none,
    saved,
    reloaded,   ///< Another editor saved the file, and its text has been loaded.
    kept_both,  ///< Another editor saved while edits were unsaved. Its text is now at `other_version`.
    failed,     ///< `problem` says why. The text is kept, and saving is tried again.
  };

  enum class IfUnreadable : std::uint8_t {
    refuse,  ///< The constructor throws an Error.
    report,  ///< The text is empty, and `problem` says why.
  };

  /// A file that is not text counts as unreadable.
  explicit Document(std::filesystem::path path, IfUnreadable policy = IfUnreadable::refuse);

  const std::filesystem::path& path() const { return path_; }
  const std::string& text() const { return text_; }
  /// Returns the text in the file's own encoding and with its own line endings.
  std::string bytes() const { return to_file_bytes(text_, format_); }
  void edit(std::string text);
  /// Edits on behalf of someone who last saw the version `base`. If the text has changed since, it is kept as
  /// another editor's would be. Throws an Error, and changes nothing, if it cannot be kept.
  void edit_from(const std::string& base, std::string text);
  /// Drops the edits that have not been saved.
  void revert() { text_ = saved_text_; }

  Event update(SessionClock::time_point now = SessionClock::now());
  /// Saves edits, or loads outside changes, at once. Call it before running and before closing. It never
  /// throws.
  Event save();

  bool has_unsaved_edits() const;
  /// Returns a message for the user while saving fails, and otherwise an empty string.
  const std::string& problem() const { return problem_; }
  /// Returns the path to which the other editor's text was copied at the last `kept_both`.
  const std::filesystem::path& other_version() const { return other_version_; }

 private:
  /// File metadata from stat, which shows that the file has changed without reading it.
  struct Stamp {
    std::uint64_t inode = 0;
    std::int64_t size = 0;
    std::int64_t changed_ns = 0;
    bool operator==(const Stamp&) const = default;
  };

  std::optional<Stamp> current_stamp() const;
  /// Makes the file and the text agree, and throws an Error if it cannot. A missing file is written again if
  /// `restore_if_missing` is set, and is otherwise an error.
  Event reconcile(bool restore_if_missing);
  void remember(std::string bytes);
  void keep_other_version(const std::string& bytes);
  Event attempt(bool restore_if_missing, SessionClock::time_point now);

  std::filesystem::path path_;
  std::string text_;
  TextFormat format_;
  std::string saved_bytes_;  ///< What the file held when it was last read or written.
  std::string saved_text_;
  std::optional<Stamp> stamp_;
  SessionClock::time_point stamp_seen_;
  bool stamp_is_new_ = true;  ///< Whether the file has yet to be read since `stamp_` last changed.
  bool just_edited_ = false;
  SessionClock::time_point next_save_;
  std::string problem_;
  std::filesystem::path other_version_;
  bool conflict_is_unreported_ = false;
};

}  // namespace stridelab::session
