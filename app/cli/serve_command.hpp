#pragma once

#include "cli/commands.hpp"

namespace stridelab::cli {

Subcommand add_serve_command(Parser& parser);

}  // namespace stridelab::cli
