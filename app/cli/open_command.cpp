#include "cli/open_command.hpp"

#include <fmt/format.h>

#include <charconv>
#include <memory>

#include "cli/course_arguments.hpp"
#include "cli/terminal.hpp"
#include "support/error.hpp"
#include "support/freed_memory.hpp"

#if STRIDELAB_GUI
#include "window/window.hpp"
#endif

namespace stridelab::cli {
namespace {

struct OpenOptions {
  std::string subject;
  std::string workspace;
  std::string course;
  std::string screenshot;
  std::string size;
  std::uint64_t scene = 0;
  bool present = false;
};

[[noreturn]] void throw_no_window(const std::string& cause) {
  throw Error(cause +
              "\nThese commands need no display:\n"
              "  stridelab run FILE.cu                 run a program, and report what it did\n"
              "  stridelab lessons                     list the lessons\n"
              "  stridelab check LESSON [FILE.cu]      check your answer to a lesson\n"
              "  stridelab export FILE.cu -o OUT.html  draw a run, to open in a browser");
}

#if STRIDELAB_GUI

void read_size(const std::string& text, window::WindowOptions& options) {
  if (text.empty()) return;
  const char* end = text.data() + text.size();
  const char* cross = std::from_chars(text.data(), end, options.width).ptr;
  const bool whole =
      cross != end && *cross == 'x' && std::from_chars(cross + 1, end, options.height).ptr == end;
  if (!whole || options.width < 640 || options.height < 400 || options.width > 8192 ||
      options.height > 8192) {
    throw Error(fmt::format("--size takes WIDTHxHEIGHT, from 640x400 to 8192x8192, and not '{}'", text));
  }
}

ExitStatus open_window(const OpenOptions& options) try {
  window::WindowOptions wanted{.workspace = options.workspace,
                               .course = options.course,
                               .hidden = !options.screenshot.empty(),
                               .paints = options.screenshot.empty()};
  read_size(options.size, wanted);
  keep_freed_memory();
  const Interruption interruption;
  window::Window window(wanted);
  window::Lab& lab = window.lab();
  if (!options.subject.empty()) lab.open(options.subject);
  if (options.scene > 0) lab.show_scene(options.scene - 1);
  lab.present(options.present && lab.session() != nullptr);
  if (options.screenshot.empty()) {
    window.run(interruption.token());
    return ExitStatus::ok;
  }
  while (!window.settled()) {
    if (interruption.token().stop_requested()) return ExitStatus::failed;
    window.turn();
  }
  if (lab.session() != nullptr && !lab.session()->runner().problem().empty())
    throw Error(lab.session()->runner().problem());
  window.save_screenshot(options.screenshot);
  return ExitStatus::ok;
} catch (const window::NoWindow& error) {
  throw_no_window(error.what());
}

#else

ExitStatus open_window(const OpenOptions&) {
  throw_no_window("This Stridelab was built without its window.");
}

#endif

}  // namespace

Subcommand add_open_command(Parser& parser) {
  auto options = std::make_shared<OpenOptions>();
  Arguments arguments = parser.subcommand("open", "Open the window (the default)");
  arguments.text("WHAT", "", options->subject,
                 "A lesson, a .cu file, a recording, a .scenes file or demo:NAME");
  add_workspace_option(arguments, options->workspace);
  add_course_option(arguments, options->course);
  arguments.number("--scene", "N", options->scene, "Start at this scene, counted from 1");
  arguments.flag("--present", options->present, "Start in full screen, with large type");
  arguments.text("--size", "WxH", options->size, "The window's size in pixels, such as 1280x720");
  arguments.text("--screenshot", "OUT.png", options->screenshot,
                 "Draw the window once its first run has ended, save it and exit");
  return {arguments, [options] { return open_window(*options); }};
}

}  // namespace stridelab::cli
