#pragma once

#include <optional>
#include <vector>

#include "compile/compiler.hpp"

// What the lab makes of the compiler's complaints.
namespace stridelab {

/// A note for each complaint about a spelling that CUDA has dropped, and that stridelab_outdated.h restores.
std::vector<Finding> outdated_spellings(const std::vector<Diagnostic>& diagnostics,
                                        const std::vector<SourceFile>& sources);

/// A warning for each variable that nvcc saw used before it was set. It lives in a register, so no access
/// would show it.
std::vector<Finding> unset_variables(const std::vector<Diagnostic>& diagnostics,
                                     const std::vector<SourceFile>& sources);

/// An `unsupported` finding, if a complaint shows that the program needs what the lab cannot give it.
std::optional<Finding> missing_feature(const std::vector<Diagnostic>& diagnostics,
                                       const std::vector<SourceFile>& sources);

/// `name` is as for -l.
bool is_closed_library(std::string_view name);

/// Whether the sources have a spelling that is new in C++20. nvcc's default, C++17, compiles faster.
bool mentions_cpp20(const std::vector<SourceFile>& sources);

/// Adds the remedy to the log if the linker missed a function.
void explain_missing_functions(Compilation& compilation);

/// Adds the cause to errors on lines with curly quotes and the like, and to the log.
void explain_lookalikes(Compilation& compilation, const std::vector<SourceFile>& sources);

}  // namespace stridelab
