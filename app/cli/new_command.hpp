#pragma once

#include "cli/commands.hpp"

namespace stridelab::cli {

Subcommand add_new_command(Parser& parser);

}  // namespace stridelab::cli
