#pragma once

#include <string>
#include <vector>

#include "cli/arguments.hpp"

namespace stridelab::cli {

/// `stridelab --complete WORD...`, which the shells' scripts call: prints a line for each thing that the last
/// word could become.
void print_completions(const Parser& parser, const std::vector<std::string>& words);

}  // namespace stridelab::cli
