#pragma once

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>

#include "support/unique_fd.hpp"

namespace stridelab {

/// Other labs that lock this folder wait until the result is closed, or its process dies. Where a folder
/// cannot be locked, as on some network drives, nobody waits.
[[nodiscard]] inline UniqueFd lock_folder(const std::filesystem::path& folder) {
  UniqueFd lock(::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (lock && ::flock(lock.get(), LOCK_EX) != 0 && errno == EINTR) continue;
  return lock;
}

}  // namespace stridelab
