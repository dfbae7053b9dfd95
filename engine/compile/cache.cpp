#include "compile/cache.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>

#include "compile/nvcc.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

namespace stridelab {
namespace {

using namespace std::chrono_literals;

constexpr std::uintmax_t most_cache_bytes = std::uintmax_t{512} << 20;
/// A build that was used this lately may be about to run, so it stays even in a full cache.
constexpr auto in_use_for = 1h;

std::string hash_of(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string delimited(std::string_view name, std::string_view text) {
  return fmt::format("{}\n{}\n{}", name, text.size(), text);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    entries.push_back(at->path());
  }
  return entries;
}

CachedBuild read_entry(const fs::path& entry) {
  CachedBuild build{.executable = entry / executable_name,
                    .stage_folder = read_file(entry / "stage"),
                    .log = read_file(entry / "log"),
                    .outdated_log = read_file(entry / "outdated")};
  const std::string headers = read_file(entry / "headers");
  for (const std::string_view header : split(headers, '\n')) {
    if (!header.empty()) build.headers.emplace_back(header);
  }
  return build;
}

void write_entry(const fs::path& entry, const CachedBuild& build) {
  std::string headers;
  for (const std::string& header : build.headers) headers += header + "\n";
  write_scratch_file(entry / "headers", headers);
  write_scratch_file(entry / "stage", build.stage_folder);
  write_scratch_file(entry / "log", build.log);
  write_scratch_file(entry / "outdated", build.outdated_log);
  fs::rename(build.executable, entry / executable_name);
}

bool is_idle(const fs::path& path) {
  std::error_code error;
  const auto used = fs::last_write_time(path, error);
  return !error && fs::file_time_type::clock::now() - used > in_use_for;
}

void prune(const fs::path& root) {
  struct Entry {
    fs::path path;
    fs::file_time_type used;
    std::uintmax_t bytes;
  };
  std::vector<Entry> entries;
  std::error_code ignored;
  for (const fs::path& folder : entries_of(root / "programs")) {
    for (const fs::path& entry : entries_of(folder)) {
      const std::uintmax_t bytes = fs::file_size(entry / executable_name, ignored);
      entries.push_back({entry, fs::last_write_time(entry, ignored), ignored ? 0 : bytes});
    }
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uintmax_t kept = 0;
  for (const Entry& entry : entries) {
    kept += entry.bytes;
    if (kept <= most_cache_bytes || !is_idle(entry.path)) continue;
    fs::remove_all(entry.path, ignored);
    fs::remove(entry.path.parent_path(), ignored);
  }
  // What a killed lab left behind.
  for (const fs::path& scratch : entries_of(root / "scratch")) {
    if (is_idle(scratch)) fs::remove_all(scratch, ignored);
  }
}

}  // namespace

BuildCache::BuildCache(const Stage& stage, std::string recipe)
    : stage_(stage), root_(installation::cache_folder()) {
  for (const Stage::File& file : stage.files()) recipe += delimited(file.name, file.source.text);
  folder_ = root_ / "programs" / hash_of(recipe);
}

fs::path BuildCache::scratch_folder() {
  const fs::path root = installation::cache_folder();
  std::error_code error;
  fs::create_directories(root / "scratch", error);
  if (error) {
    throw Error(fmt::format("Cannot make the cache folder {}: {}. Set STRIDELAB_CACHE to another.",
                            root.string(), error.message()));
  }
  return fs::canonical(root / "scratch");
}

std::string BuildCache::hash_of_headers(const std::vector<std::string>& headers) const {
  std::string all;
  for (const std::string& header : headers) all += delimited(header, read_file(stage_.locate(header)));
  return hash_of(all);
}

std::optional<CachedBuild> BuildCache::find() const {
  for (const fs::path& entry : entries_of(folder_)) {
    try {
      CachedBuild build = read_entry(entry);
      std::error_code ignored;
      if (entry.filename() != hash_of_headers(build.headers) || !fs::exists(build.executable, ignored))
        continue;
      fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
      return build;
    } catch (const Error&) {
      continue;  // A header has gone, or the entry is damaged: either way it is not this program.
    }
  }
  return std::nullopt;
}

CachedBuild BuildCache::store(const CachedBuild& build) const {
  const TemporaryFolder draft(scratch_folder());
  write_entry(draft.path(), build);
  const fs::path entry = folder_ / hash_of_headers(build.headers);
  std::error_code error;
  // An entry that is there but cannot be found is damaged. A sound one means that another lab was quicker.
  if (fs::exists(entry, error) && !find()) fs::remove_all(entry, error);
  fs::create_directories(folder_, error);
  fs::rename(draft.path(), entry, error);
  prune(root_);
  if (auto stored = find()) return *stored;
  throw Error(fmt::format("Cannot store the compiled program in {}: {}", folder_.string(), error.message()));
}

}  // namespace stridelab
