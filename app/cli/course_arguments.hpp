#pragma once

#include <cstdio>
#include <string>

#include "cli/arguments.hpp"
#include "cli/terminal.hpp"
#include "report/terminal_report.hpp"

// What the subcommands about lessons share.
namespace stridelab::cli {

inline void add_course_option(Arguments& arguments, std::string& folder) {
  arguments.text("--course", "DIR", folder, "Use the lessons in this folder, not the lab's own");
}

inline void add_workspace_option(Arguments& arguments, std::string& folder) {
  arguments.text("--workspace", "DIR", folder,
                 "The folder with your programs (default: ~/stridelab-workspace)");
}

inline TerminalStyle output_style() { return {.color = wants_color(stdout), .columns = columns(stdout)}; }

}  // namespace stridelab::cli
