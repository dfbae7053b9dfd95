#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/janitor.hpp"

namespace stridelab {

namespace fs = std::filesystem;

/// Throws an Error that names the file and the cause.
std::string read_file(const fs::path& path);

/// Replaces the file whole or, on any failure, leaves it as it was and throws an Error.
/// Links are followed, and an existing file keeps its permissions.
void write_file_atomically(const fs::path& path, std::string_view contents);

/// For files that can be made again, and that nobody reads yet: it does not wait for the disk.
void write_scratch_file(const fs::path& path, std::string_view contents);

/// A new folder that is removed, with all that it holds, when this goes or the lab is killed.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  Janitor janitor_;
};

}  // namespace stridelab
