#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "authoring/site/site.hpp"
#include "authoring/site/site_folder.hpp"
#include "book/article.hpp"

// What a site and a set of notebooks have in common. Each is a folder with a page for each lesson, a
// glossary, and the files that the pages link to, and neither may hold a solution.
namespace stridelab::site {

struct LessonPage {
  std::string text;
  std::vector<std::string> faults;
  std::size_t figures = 0;
};

struct Edition {
  std::string_view extension;                       ///< That of its pages, such as ".html".
  std::map<std::string, std::string> common_files;  ///< The contents, by name, of all that is no lesson's.
  std::vector<std::string> common_faults;
  std::function<LessonPage(const Lesson&)> make_page;  ///< Several threads may call this at once.
};

/// Makes the pages of the request's lessons, and writes the edition. Throws as `export_site` does.
SiteReport publish(const SiteRequest& request, SiteFolder& folder, Edition edition,
                   const std::stop_token& stop);

std::string page_name(const Lesson& lesson, std::string_view extension);
/// Returns the name, in the edition, of one of a lesson's files.
std::string file_of(const Lesson& lesson, const std::filesystem::path& name);
/// Makes a file's name fit to be the path of an address.
std::string percent_encoded(std::string_view path);
/// Returns the address of what a link on `lesson`'s page leads to, or an empty string if that is a lesson
/// which is not among `lessons`. `lesson` is null for the glossary.
std::string address_of(const book::Link& link, const Lesson* lesson,
                       const std::vector<const Lesson*>& lessons, std::string_view extension);

}  // namespace stridelab::site
