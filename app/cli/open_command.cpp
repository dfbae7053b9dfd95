#include "cli/open_command.hpp"

#include <unistd.h>

#include <memory>

#include "cli/card_option.hpp"
#include "cli/course_arguments.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"

namespace stridelab::cli {

void throw_no_window(const std::string& cause) {
  throw Error(cause +
              "\nThese commands need no display:\n"
              "  stridelab serve                       open the lab in a browser\n"
              "  stridelab run FILE.cu                 run a program, and report what it did\n"
              "  stridelab lessons                     list the lessons\n"
              "  stridelab check LESSON [FILE.cu]      check your answer to a lesson\n"
              "  stridelab export FILE.cu -o OUT.html  draw a run, to open in a browser");
}

void exec_window(char** argv) {
  const std::filesystem::path window = installation::executable().replace_filename("stridelab-window");
  ::execv(window.c_str(), argv);
  if (errno == ENOENT) throw_no_window("This Stridelab was built without its window.");
  throw_system_error("Cannot start " + window.string());
}

Subcommand add_open_command(Parser& parser, std::function<ExitStatus(const OpenOptions&)> open) {
  auto options = std::make_shared<OpenOptions>();
  Arguments arguments = parser.subcommand("open", "Open the window (the default)");
  arguments.list("WHAT", "", options->subjects,
                 "A lesson, a program's .cu files or executable, a recording, a .scenes file, demo:NAME or "
                 "lecture:NAME");
  arguments.nvcc_flags(options->nvcc_flags);
  arguments.text("--build", "COMMAND", options->build,
                 "Make the executable with this command, now and on each save");
  add_workspace_option(arguments, options->workspace);
  add_course_option(arguments, options->course);
  add_card_option(arguments, options->card);
  arguments.number("--scene", "N", options->scene, "Start at this scene, counted from 1");
  arguments.flag("--present", options->present, "Start in full screen, with large type");
  arguments.text("--size", "WxH", options->size, "The window's size in pixels, such as 1280x720");
  arguments.text("--screenshot", "OUT.png", options->screenshot,
                 "Draw the window once its first run has ended, save it and exit");
  arguments.footer(program_arguments_help);
  return {arguments, [options, &parser, open = std::move(open)] {
            options->arguments = parser.passed_on();
            if (options->subjects.empty() && !options->arguments.empty())
              throw Error("Name the program that the arguments after -- are for.");
            if (options->subjects.empty() && !(options->nvcc_flags.empty() && options->build.empty()))
              throw Error("Name the program that is to be built.");
            return open(*options);
          }};
}

}  // namespace stridelab::cli
