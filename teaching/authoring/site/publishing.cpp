#include "authoring/site/publishing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "authoring/chapter_check.hpp"
#include "authoring/solution_search.hpp"
#include "authoring/task_pool.hpp"
#include "book/chapter.hpp"
#include "course/assignment_reader.hpp"
#include "course/workspace.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace stridelab::site {
namespace {

/// The files that a lesson's page links to, by their names in the edition.
std::map<std::string, fs::path> downloads_of(const Lesson& lesson) {
  std::map<std::string, fs::path> files;
  for (const auto& [name, original] : workspace_files(lesson)) files[file_of(lesson, name)] = original;
  for (const fs::path& file : book::chapter_files(lesson)) {
    if (file.parent_path() != lesson.folder)
      files[file_of(lesson, file.lexically_relative(lesson.folder))] = file;
  }
  return files;
}

void require_no_answer(const Lesson& lesson) {
  std::vector<std::string> found = answers_in_chapter(lesson);
  if (is_file(lesson.solution)) {
    const SolutionSearch search(lesson);
    for (const auto& [name, original] : workspace_files(lesson)) {
      if (const std::string answer = is_code_name(original) ? search.answer_in(read_text(original)) : "";
          !answer.empty())
        found.push_back(
            fmt::format("{} holds {}.", original.lexically_relative(lesson.folder).string(), answer));
    }
  }
  if (found.empty()) return;
  throw Error(
      fmt::format("Nothing was exported: {} Take the answer out of {} or, if students should have it, add "
                  "--allow-solution.",
                  found.front(), lesson.folder.string()));
}

}  // namespace

std::string page_name(const Lesson& lesson, std::string_view extension) {
  return lesson.folder.filename().string().append(extension);
}

std::string file_of(const Lesson& lesson, const fs::path& name) { return lesson.folder.filename() / name; }

std::string percent_encoded(std::string_view path) {
  std::string address;
  for (const unsigned char byte : path) {
    const bool is_plain = byte < 0x80 && (std::isalnum(byte) != 0 || contains("-._~/", std::string(1, byte)));
    address += is_plain ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  }
  return address;
}

std::string address_of(const book::Link& link, const Lesson* lesson,
                       const std::vector<const Lesson*>& lessons, std::string_view extension) {
  using Kind = book::Link::Kind;
  const std::string anchor = link.anchor.empty() ? "" : "#" + link.anchor;
  if (link.kind == Kind::web) return link.target;
  if (link.kind == Kind::glossary) return fmt::format("glossary{}{}", extension, anchor);
  if (link.kind == Kind::program) return percent_encoded(file_of(*lesson, link.target));
  const auto other = std::ranges::find(lessons, link.target, &Lesson::id);
  return other == lessons.end() ? "" : percent_encoded(page_name(**other, extension)) + anchor;
}

SiteReport publish(const SiteRequest& request, SiteFolder& folder, Edition edition,
                   const std::stop_token& stop) {
  std::map<std::string, std::string> files = std::move(edition.common_files);
  std::vector<TaskPool<LessonPage>::Task> tasks;
  for (const Lesson* lesson : request.lessons) {
    if (!request.allows_solution) require_no_answer(*lesson);
    files[page_name(*lesson, edition.extension)] = "";
    for (const auto& [name, original] : downloads_of(*lesson)) files[name] = read_file(original);
    tasks.emplace_back(
        [&, lesson] { return stop.stop_requested() ? LessonPage{} : edition.make_page(*lesson); });
  }
  for (const auto& [name, contents] : files) folder.require_room_for(name);

  SiteReport report{.faults = std::move(edition.common_faults)};
  TaskPool<LessonPage> pool(std::move(tasks));
  for (const Lesson* lesson : request.lessons) {
    LessonPage page = pool.take();
    if (stop.stop_requested()) throw Error("The export was stopped, and nothing was written.");
    files[page_name(*lesson, edition.extension)] = std::move(page.text);
    report.figures += page.figures;
    for (const std::string& fault : page.faults) report.faults.push_back(lesson->id + ": " + fault);
    if (request.progress) request.progress(*lesson);
  }
  report.removed = folder.write(files);
  return report;
}

}  // namespace stridelab::site
