#include "cli/site_command.hpp"

#include <fmt/format.h>

#include "cli/chosen_lessons.hpp"
#include "cli/course_arguments.hpp"
#include "support/error.hpp"
#include "support/words.hpp"
#include "text/prose.hpp"

namespace stridelab::cli {
namespace {

struct SiteArguments {
  std::vector<std::string> lessons;
  std::string course;
  std::string out;
  std::string title = site::SiteRequest{}.title;
  std::string theme = "light";
  std::uint64_t stops = site::SiteRequest{}.most_stops;
  bool allows_solution = false;
};

ExitStatus execute(const SiteArguments& options) {
  if (options.stops < 1 || options.stops > 1000) throw Error("--stops takes a number from 1 to 1000.");
  const Interruption interruption;
  const Course course(options.course);
  const site::SiteRequest request{.lessons = chosen_lessons(course, options.lessons),
                                  .folder = options.out,
                                  .title = options.title,
                                  .dark = options.theme == "dark",
                                  .most_stops = options.stops,
                                  .allows_solution = options.allows_solution,
                                  .progress = print_drawn};
  return print_site_report(request, site::export_site(course, request, interruption.token()), "index.html");
}

}  // namespace

void print_drawn(const Lesson& lesson) { fmt::print(stderr, "Drew {}.\n", lesson.id); }

ExitStatus print_site_report(const site::SiteRequest& request, const site::SiteReport& report,
                             const char* first_page) {
  fmt::print("Wrote {} and {}. Open {}.\n", counted(request.lessons.size(), "lesson"),
             counted(report.figures, "figure"), (request.folder / first_page).string());
  if (report.removed > 0)
    fmt::print("Removed {} that an earlier export had left.\n", counted(report.removed, "file"));
  for (const std::string& fault : report.faults) fmt::print("{}", wrapped(fault, 2, columns(stdout)));
  return report.faults.empty() ? ExitStatus::ok : ExitStatus::failed;
}

Subcommand add_site_command(Parser& parser) {
  const auto options = std::make_shared<SiteArguments>();
  Arguments arguments = parser.subcommand("site", "Export the course as a web site, with no solutions");
  arguments.list("LESSON", "", options->lessons, "Ids or numbers (default: all)");
  arguments.text("-o,--out", "DIR", options->out, "The folder to write it to", Arguments::Need::required);
  arguments.text("--title", "TEXT", options->title, "The course's name, for the top of each page");
  arguments.choice("--theme", {"light", "dark"}, options->theme, "The background");
  arguments.number("--stops", "N", options->stops,
                   "The most runs to draw for one figure's sliders (default: 64)");
  arguments.flag("--allow-solution", options->allows_solution,
                 "Export a file even if the solution is found in it");
  add_course_option(arguments, options->course);
  return {arguments, [options] { return execute(*options); }};
}

}  // namespace stridelab::cli
