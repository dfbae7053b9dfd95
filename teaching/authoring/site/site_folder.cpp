#include "authoring/site/site_folder.hpp"

#include <fmt/format.h>

#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "text/prose.hpp"

namespace stridelab::site {
namespace {

constexpr std::string_view list_heading =
    "Stridelab wrote these files, and replaces them if they are unchanged. Format 1.\n";

[[noreturn]] void refuse_site_file(const fs::path& path) {
  throw Error(
      fmt::format("{} is not as an earlier export left it, so the lab will not write over it. Move it away, "
                  "or choose another folder.",
                  path.string()));
}

}  // namespace

SiteFolder::SiteFolder(fs::path folder, std::string list_name)
    : folder_(std::move(folder)), list_name_(std::move(list_name)) {
  std::error_code ignored;
  if (folder_.empty() || (is_taken(folder_) && !fs::is_directory(folder_, ignored)))
    throw Error(fmt::format("The course is written as a folder of files, and '{}' is not a folder.",
                            folder_.string()));
  const fs::path list = folder_ / list_name_;
  if (!is_taken(list)) return;
  const std::string text = is_file(list) ? read_file(list) : "";
  if (!text.starts_with(list_heading)) refuse_site_file(list);
  for (const std::string_view line : lines_of(std::string_view(text).substr(list_heading.size()))) {
    if (const std::size_t space = line.find(' '); space != std::string_view::npos)
      written_.emplace(line.substr(space + 1), line.substr(0, space));
  }
}

bool SiteFolder::is_own(const std::string& name) const {
  const fs::path path = folder_ / name;
  return is_file(path) && !fs::is_symlink(path) && is_within(path, folder_) &&
         written_.contains({name, digest({read_file(path)})});
}

void SiteFolder::require_room_for(const std::string& name) const {
  if (is_taken(folder_ / name) && !is_own(name)) refuse_site_file(folder_ / name);
  for (fs::path above = fs::path(name).parent_path(); !above.empty(); above = above.parent_path()) {
    if (is_taken(folder_ / above) && !fs::is_directory(fs::symlink_status(folder_ / above)))
      refuse_site_file(folder_ / above);
  }
}

void SiteFolder::write_list(const Entries& entries) const {
  std::string text(list_heading);
  for (const auto& [name, contents] : entries) text += fmt::format("{} {}\n", contents, name);
  write_file_atomically(folder_ / list_name_, text);
}

std::size_t SiteFolder::write(const std::map<std::string, std::string>& files) {
  Entries next;
  for (const auto& [name, contents] : files) {
    require_room_for(name);
    next.emplace(name, digest({contents}));
  }
  // Both versions are listed meanwhile, so that an export which is cut short can simply be run again.
  make_folder(folder_);
  Entries both = written_;
  both.insert(next.begin(), next.end());
  write_list(both);
  for (const auto& [name, contents] : files) {
    make_folder((folder_ / name).parent_path());
    write_file_atomically(folder_ / name, contents);
  }
  std::size_t removed = 0;
  for (const auto& [name, contents] : written_) {
    if (files.contains(name) || !is_own(name)) continue;
    std::error_code is_not_empty;
    fs::path path = name;
    removed += fs::remove(folder_ / path) ? 1 : 0;
    while (!(path = path.parent_path()).empty() && fs::is_empty(folder_ / path, is_not_empty))
      fs::remove(folder_ / path, is_not_empty);
  }
  write_list(written_ = next);
  return removed;
}

}  // namespace stridelab::site
