#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace stridelab::web {

struct PageFile {
  std::string bytes;
  std::string media_type;
};

/// The built page and the lab's fonts. They are the only files that are served by name.
class PageFiles {
 public:
  /// An empty `folder` means the one among the lab's own files.
  explicit PageFiles(const std::filesystem::path& folder = {});

  /// Says how to build the page if it is missing, and is otherwise empty.
  std::string problem() const;
  /// `name` is a request's path without its first slash. `token` and `nonce` fill the file's placeholders.
  std::optional<PageFile> find(std::string_view name, std::string_view token, std::string_view nonce) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace stridelab::web
