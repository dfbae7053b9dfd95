#pragma once

#include <string_view>
#include <vector>

#include "compile/compiler.hpp"

namespace stridelab {

/// The errors and warnings in the words of nvcc, GCC and the linker. One that lies in a library's header is
/// moved to the line of `sources` that led to it, where the log names one.
std::vector<Diagnostic> parse_diagnostics(std::string_view log, const std::vector<SourceFile>& sources);

}  // namespace stridelab
