#pragma once

#include <cstdint>
#include <string>

#include "cli/commands.hpp"

namespace stridelab::cli {

struct OpenOptions {
  std::string subject;
  std::string workspace;
  std::string course;
  std::string screenshot;
  std::string size;
  std::uint64_t scene = 0;
  bool present = false;
};

Subcommand add_open_command(Parser& parser, std::function<ExitStatus(const OpenOptions&)> open);

/// The window is a program of its own, which reads the same command line. Loading its libraries would take
/// longer than a small run does, and a machine that only grades may lack them.
[[noreturn]] void become_window(char** argv);

/// An Error that goes on to list the commands that need no display.
[[noreturn]] void throw_no_window(const std::string& cause);

}  // namespace stridelab::cli
