#pragma once

#include "cli/commands.hpp"

namespace stridelab::cli {

/// Opens the window. In a build without one, it says so.
Subcommand add_open_command(Parser& parser);

}  // namespace stridelab::cli
