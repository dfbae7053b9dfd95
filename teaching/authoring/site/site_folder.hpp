#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace stridelab::site {

/// The folder that a site, or a set of notebooks, is written to. It keeps a list of the files that it wrote,
/// with a digest of each, and replaces or removes a file only if it is on that list and unchanged. The user's
/// own files may lie beside them.
class SiteFolder {
 public:
  /// Throws an Error if the path is not a folder, or its list is not the lab's. Exports whose lists have
  /// different names can share a folder.
  explicit SiteFolder(std::filesystem::path folder, std::string list_name = ".stridelab-site");

  /// Throws an Error if writing this file would lose something of the user's.
  void require_room_for(const std::string& name) const;
  /// Makes `files`, which are contents by name, the whole site. Returns how many earlier files it removed.
  std::size_t write(const std::map<std::string, std::string>& files);

 private:
  using Entries = std::set<std::pair<std::string, std::string>>;

  bool is_own(const std::string& name) const;
  void write_list(const Entries& entries) const;

  std::filesystem::path folder_;
  std::string list_name_;
  Entries written_;  ///< Each is a file's name and its digest.
};

}  // namespace stridelab::site
