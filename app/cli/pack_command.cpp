#include "cli/pack_command.hpp"

#include <fmt/format.h>

#include "authoring/hand_out.hpp"
#include "authoring/notebooks/notebooks.hpp"
#include "authoring/pack.hpp"
#include "cli/chosen_lessons.hpp"
#include "cli/course_arguments.hpp"
#include "cli/site_command.hpp"
#include "grading/grader.hpp"
#include "support/error.hpp"
#include "support/output_file.hpp"
#include "text/prose.hpp"

namespace stridelab::cli {
namespace {

struct PackArguments {
  std::vector<std::string> lessons;
  std::string course;
  std::string rubric;
  std::string out;
  bool gradescope = false;
  bool students = false;
  bool notebooks = false;
  std::string bundle;
  grading::HandOutOptions hand_out;
};

void write_hand_out(const Output& zip, const Lesson& lesson, const grading::HandOutOptions& options) {
  const grading::HandOut hand_out = grading::student_hand_out(lesson, options);
  write_output(zip, grading::zipped(hand_out.files));
  for (const std::string& sentence : hand_out.left_out)
    fmt::print("{}", wrapped(sentence, 0, columns(stdout)));
  fmt::print("Wrote {}. {}\n", zip.path.string(),
             hand_out.giveaways.empty() ? "It holds no hidden case, and no solution was found in its files."
                                        : "It holds no hidden case. Before you hand it out, note this:");
  for (const std::string& sentence : hand_out.giveaways)
    fmt::print("{}", wrapped(sentence, 2, columns(stdout)));
}

ExitStatus write_notebooks(const PackArguments& options) {
  if (options.students || options.gradescope || !options.rubric.empty() || options.hand_out.without_hints) {
    throw Error(
        "--notebooks does not go with --students, --gradescope, --rubric or --no-hints. A notebook holds "
        "no rubric and no hint.");
  }
  const Interruption interruption;
  const Course course(options.course);
  const site::SiteRequest request{.lessons = chosen_lessons(course, options.lessons),
                                  .folder = options.out.empty() ? "notebooks" : options.out,
                                  .allows_solution = options.hand_out.allows_solution,
                                  .progress = print_drawn};
  const ExitStatus status = print_site_report(
      request, notebooks::export_notebooks(course, request, options.bundle, interruption.token()),
      "index.ipynb");
  if (options.bundle.empty())
    fmt::print("They need a kernel in which the lab is installed. For Colab, add --bundle ADDRESS.\n");
  return status;
}

ExitStatus execute(const PackArguments& options) {
  using namespace grading;
  if (options.notebooks) return write_notebooks(options);
  if (options.gradescope == options.students)
    throw Error("Say whom the zip is for: either --gradescope or --students. Or ask for --notebooks.");
  if (options.lessons.size() != 1) throw Error("A zip holds one lesson. Give its id or its number.");
  if (!options.bundle.empty()) throw Error("--bundle is for --notebooks.");
  if (options.students && !options.rubric.empty())
    throw Error("A hand-out for students holds no rubric. Leave out --rubric.");
  if (options.gradescope && (options.hand_out.without_hints || options.hand_out.allows_solution))
    throw Error("--no-hints and --allow-solution are for --students. An autograder never holds the hints.");
  const Course course(options.course);
  const Lesson& lesson = course.lesson(options.lessons.front());
  const std::string file =
      options.out.empty() ? lesson.id + (options.students ? ".zip" : "-autograder.zip") : options.out;
  const Output zip{file, options.students ? hand_out_kind : autograder_kind};
  check_outputs({zip}, grading_inputs(lesson, options.rubric));
  if (options.students) {
    write_hand_out(zip, lesson, options.hand_out);
    return ExitStatus::ok;
  }
  const Rubric rubric = read_rubric(options.rubric, lesson);
  // Test the hidden cases and the rules against the solution now, since the zip will not contain it. Only
  // the instructor's own files are run, so any sandbox will do.
  if (!rubric.hidden_cases.empty() || rubric.names_rules())
    Grader(lesson, rubric, Sandbox::first_working({"landlock", "bubblewrap", "none"}), {}).self_test({});

  write_output(zip, zipped(gradescope_autograder(lesson, rubric)));
  fmt::print("Wrote {}. Upload it under Configure Autograder, and set the autograder's points to {}.\n", file,
             points_text(rubric.total()));
  return ExitStatus::ok;
}

}  // namespace

Subcommand add_pack_command(Parser& parser) {
  const auto options = std::make_shared<PackArguments>();
  Arguments arguments =
      parser.subcommand("pack", "Make a lesson into a hand-out, a notebook or a Gradescope autograder");
  arguments.list("LESSON", "", options->lessons,
                 "Its id or number. --notebooks takes several (default: all)");
  arguments.flag("--students", options->students, "A hand-out, with no solution and no hidden case");
  arguments.flag("--no-hints", options->hand_out.without_hints, "Leave the hints out of the hand-out");
  arguments.flag("--allow-solution", options->hand_out.allows_solution,
                 "Pack the hand-out's files even if the solution is found in them");
  arguments.flag("--gradescope", options->gradescope, "An autograder for Gradescope's default container");
  arguments.text("--rubric", "FILE", options->rubric, "The autograder's points, hidden sizes and seed");
  arguments.flag("--notebooks", options->notebooks, "A folder of Jupyter notebooks, with no solutions");
  arguments.text("--bundle", "ADDRESS", options->bundle,
                 "The web address from which the notebooks fetch the lab");
  arguments.text("-o,--out", "PATH", options->out,
                 "Where to write it (default: LESSON.zip, LESSON-autograder.zip or notebooks)");
  add_course_option(arguments, options->course);
  return {arguments, [options] { return execute(*options); }};
}

}  // namespace stridelab::cli
