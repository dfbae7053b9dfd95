#include "web/page_files.hpp"

#include <fmt/format.h>

#include <map>

#include "support/files.hpp"
#include "support/installation.hpp"
#include "support/replaced.hpp"

namespace stridelab::web {

PageFiles::PageFiles(const fs::path& folder)
    : folder_(folder.empty() ? installation::share_folder() / "page" : folder) {}

std::string PageFiles::problem() const {
  if (is_file(folder_ / "index.html")) return "";
  return fmt::format(
      "The page has not been built: {} is missing. In the lab's checkout, `./lab serve` builds it and then "
      "serves it.",
      (folder_ / "index.html").string());
}

std::optional<PageFile> PageFiles::find(std::string_view name, std::string_view token,
                                        std::string_view nonce) const {
  static const std::map<fs::path, std::string> media_types{{".html", "text/html; charset=utf-8"},
                                                           {".css", "text/css; charset=utf-8"},
                                                           {".js", "text/javascript; charset=utf-8"},
                                                           {".svg", "image/svg+xml"},
                                                           {".png", "image/png"},
                                                           {".ttf", "font/ttf"}};
  const fs::path wanted = name.empty() ? "index.html" : name;
  const bool is_font = wanted.parent_path() == "fonts";
  const auto type = media_types.find(wanted.extension());
  if ((wanted.has_parent_path() && !is_font) || type == media_types.end() ||
      name.find('\0') != std::string::npos)
    return std::nullopt;
  const fs::path path = (is_font ? installation::share_folder() / "fonts" : folder_) / wanted.filename();
  if (!is_file(path)) return std::nullopt;
  PageFile file{read_file(path), type->second};
  if (type->first == ".html" || type->first == ".css")
    file.bytes = replaced(replaced(std::move(file.bytes), "%TOKEN%", token), "%NONCE%", nonce);
  return file;
}

}  // namespace stridelab::web
