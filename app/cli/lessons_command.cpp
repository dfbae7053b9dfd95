#include "cli/lessons_command.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/chosen_lessons.hpp"
#include "cli/course_arguments.hpp"
#include "course/lectures.hpp"
#include "course/workspace.hpp"
#include "support/words.hpp"

namespace stridelab::cli {
namespace {

struct LessonsArguments {
  std::vector<std::string> lessons;
  bool json = false;
  std::string course;
  std::string workspace;
};

void print_json(const std::vector<const Lesson*>& lessons) {
  auto list = nlohmann::ordered_json::array();
  for (const Lesson* one : lessons) {
    const Lesson& lesson = *one;
    std::vector<std::string> files;
    for (const auto& [name, original] : workspace_files(lesson)) files.push_back(name);
    // The staff's files come last.
    files.resize(std::max<std::size_t>(lesson.assignment.hand_in.size(), 1));
    std::vector<std::string> steps;
    steps.reserve(lesson.steps.size());
    for (const Step& step : lesson.steps) steps.push_back(step.title);
    list.push_back({{"id", lesson.id},
                    {"title", lesson.title},
                    {"part", lesson.part},
                    {"steps", steps},
                    {"files", files},
                    {"starter", lesson.starter.string()},
                    {"solution", lesson.solution.string()}});
  }
  fmt::print("{}\n", list.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

void print_table(const std::vector<const Lesson*>& lessons, const Workspace& workspace,
                 const std::string& folders) {
  std::string_view part;
  for (const Lesson* one : lessons) {
    const Lesson& lesson = *one;
    if (std::exchange(part, lesson.part) != lesson.part)
      fmt::print("{}{}\n", one == lessons.front() ? "" : "\n",
                 output_style().painted(part, TerminalStyle::bold));
    const LessonProgress progress = workspace.progress(lesson);
    std::string state = progress.completed ? "  done" : "";
    if (!progress.completed && progress.steps_passed > 0)
      state = fmt::format("  {} of {} steps", progress.steps_passed, lesson.steps.size());
    fmt::print("{:2}  {:22} {:26} {:>6}{}\n", lesson.number, lesson.id, lesson.title,
               lesson.minutes == 0 ? "" : fmt::format("{} min", lesson.minutes), state);
  }
  fmt::print(
      "\nStart one with `stridelab open LESSON{0}` in the window, or `stridelab watch LESSON{0}` here.\n",
      folders);
  std::vector<std::string> lectures;
  for (const Lecture& lecture : load_lectures()) lectures.push_back("lecture:" + lecture.id);
  fmt::print("`stridelab open` also takes {}.\n", listed(lectures));
  if (!workspace.problem().empty()) fmt::print(stderr, "{}\n", workspace.problem());
}

}  // namespace

Subcommand add_lessons_command(Parser& parser) {
  const auto options = std::make_shared<LessonsArguments>();
  Arguments arguments = parser.subcommand("lessons", "List the lessons, and how far you have got");
  arguments.list("LESSON", "", options->lessons, "Ids or numbers (default: all)");
  arguments.flag("--json", options->json, "Print them as JSON");
  add_course_option(arguments, options->course);
  add_workspace_option(arguments, options->workspace);
  return {arguments, [options] {
            const Course course(options->course);
            const std::vector<const Lesson*> lessons = chosen_lessons(course, options->lessons);
            if (options->json) {
              print_json(lessons);
            } else {
              print_table(lessons, Workspace(options->workspace),
                          folder_options(options->course, options->workspace));
            }
            return ExitStatus::ok;
          }};
}

}  // namespace stridelab::cli
