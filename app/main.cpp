#include "cli/check_command.hpp"
#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/doctor_command.hpp"
#include "cli/exec_command.hpp"
#include "cli/export_command.hpp"
#include "cli/grade_command.hpp"
#include "cli/lessons_command.hpp"
#include "cli/new_command.hpp"
#include "cli/open_command.hpp"
#include "cli/pack_command.hpp"
#include "cli/read_command.hpp"
#include "cli/run_command.hpp"
#include "cli/serve_command.hpp"
#include "cli/site_command.hpp"
#include "cli/sweep_command.hpp"
#include "cli/validate_command.hpp"
#include "cli/watch_command.hpp"
#include "client/protocol.h"

namespace {

using namespace stridelab::cli;

std::vector<Subcommand> add_commands(Parser& parser, char** argv) {
  const auto open = [argv](const OpenOptions&) -> ExitStatus { exec_window(argv); };
  return {add_open_command(parser, open), add_run_command(parser),   add_exec_command(parser),
          add_lessons_command(parser),    add_read_command(parser),  add_check_command(parser),
          add_watch_command(parser),      add_serve_command(parser), add_export_command(parser),
          add_sweep_command(parser),      add_grade_command(parser), add_new_command(parser),
          add_validate_command(parser),   add_pack_command(parser),  add_site_command(parser),
          add_doctor_command(parser)};
}

int run_command_line(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() > 2 && words[0] == STRIDELAB_STARTED_PROGRAM)
    return run_started_program(words[1], {words.begin() + 2, words.end()});
  set_apart_exec_command(words);
  Parser parser("Stridelab runs a CUDA program, with or without a GPU, and shows what its threads did.",
                "stridelab " STRIDELAB_VERSION);
  const std::vector<Subcommand> commands = add_commands(parser, argv);
  if (!words.empty() && words.front() == "--complete") {
    print_completions(parser, {words.begin() + 1, words.end()});
    return static_cast<int>(ExitStatus::ok);
  }
  if (const auto status = parser.parse(std::move(words), "open")) return *status;
  for (const Subcommand& command : commands) {
    if (command.arguments.chosen()) return static_cast<int>(command.execute());
  }
  return static_cast<int>(ExitStatus::bad_usage);
}

}  // namespace

int main(int argc, char** argv) {
  return run_and_report_errors([&] { return run_command_line(argc, argv); });
}
