#include "support/cache_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"

namespace stridelab {
namespace {

constexpr std::chrono::hours in_use_for(1);

std::uintmax_t bytes_on_disk(const fs::path& entry) {
  constexpr std::uintmax_t block = 4096;
  std::error_code error;
  if (!fs::is_directory(fs::symlink_status(entry, error))) {
    const std::uintmax_t bytes = fs::file_size(entry, error);
    return error ? block : std::max(bytes, block);
  }
  std::uintmax_t total = block;
  for (const fs::path& part : entries_of(entry)) total += bytes_on_disk(part);
  return total;
}

}  // namespace

fs::path scratch_folder() {
  const fs::path cache = installation::cache_folder();
  std::error_code error;
  fs::create_directories(cache / "scratch", error);
  if (error) {
    throw Error(fmt::format("Cannot make the cache folder {}: {}. Set STRIDELAB_CACHE to another.",
                            cache.string(), error.message()));
  }
  return fs::canonical(cache / "scratch");
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    entries.push_back(at->path());
  }
  return entries;
}

void mark_as_used(const fs::path& entry) {
  std::error_code ignored;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
}

void drop_unused(const std::vector<fs::path>& entries, std::uintmax_t most_bytes) {
  std::vector<std::pair<fs::file_time_type, fs::path>> by_use;
  std::error_code error;
  for (const fs::path& entry : entries) {
    if (const auto used = fs::last_write_time(entry, error); !error) by_use.emplace_back(used, entry);
  }
  std::ranges::sort(by_use, std::greater());
  const auto idle_before = fs::file_time_type::clock::now() - in_use_for;
  std::uintmax_t kept = 0;
  for (const auto& [used, entry] : by_use) {
    kept += bytes_on_disk(entry);
    if (kept > most_bytes && used < idle_before) fs::remove_all(entry, error);
  }
}

}  // namespace stridelab
