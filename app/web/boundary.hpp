#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "session/commands.hpp"

namespace stridelab::web {

/// Decides which files the page may name, change and see. The window trusts its user with any file, and so
/// does the session. Links are followed before anything is decided.
class Boundary {
 public:
  /// The files in the `readable` folders may be seen too.
  Boundary(const session::SessionSnapshot& snapshot, const std::vector<std::filesystem::path>& readable);

  /// Returns the path of a file that a request names, which need not exist. Throws an Error unless it is a
  /// source, a header or a recording in the workspace.
  std::filesystem::path resolve(const std::string& file) const;
  /// As `resolve`, but refuses a recording.
  std::filesystem::path resolve_code(const std::string& file) const;
  /// The name by which `resolve` finds a file of the workspace.
  std::string name_of(const std::filesystem::path& path) const;
  bool may_edit(const std::filesystem::path& path) const;
  /// The names of the files that `resolve` accepts, in order.
  std::vector<std::string> files() const;

  /// Throws an Error if a link in the workspace would lead the command out of it.
  void check(const session::command::Any& command, const session::SessionSnapshot& snapshot) const;
  /// Removes whatever holds the text of a file that may not be seen, and puts the reason in its place. A
  /// program can bring in any file with an #include.
  void withhold(session::SessionSnapshot& snapshot) const;

 private:
  /// Whether it is a solution, or another of a lesson's files that may give one away.
  bool is_private(const std::filesystem::path& real) const;
  bool may_show(const std::filesystem::path& path) const;
  void require_inside(const std::filesystem::path& path) const;
  void withhold(session::RunState& run) const;

  std::filesystem::path workspace_;
  // These have had their links followed.
  std::vector<std::filesystem::path> readable_;
  std::vector<std::filesystem::path> private_;
  std::vector<std::filesystem::path> handed_out_;  ///< The parts of `private_` that students are given.
};

}  // namespace stridelab::web
