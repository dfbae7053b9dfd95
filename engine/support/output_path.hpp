#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include "support/error.hpp"

namespace stridelab {

/// For a file that the user wants written, before the work that may be long. Throws an Error if its folder is
/// missing, or if it is CUDA source or one of `sources`: a slip must not overwrite a program.
/// An empty path asks for no file.
inline void check_output_path(const std::filesystem::path& path,
                              const std::vector<std::filesystem::path>& sources = {}) {
  if (path.empty()) return;
  std::error_code ignored;
  if (!std::filesystem::is_directory(std::filesystem::absolute(path).parent_path(), ignored))
    throw Error("Cannot write " + path.string() + ": its folder does not exist.");
  const auto is_it = [&](const auto& source) { return std::filesystem::equivalent(source, path, ignored); };
  if (path.extension() == ".cu" || path.extension() == ".cuh" || std::ranges::any_of(sources, is_it))
    throw Error(path.string() + " is a source file, so the lab will not write over it.");
}

}  // namespace stridelab
