#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compile/diagnostics.hpp"
#include "compile/nvcc.hpp"

// What the lab makes of the compiler's errors.
namespace stridelab {

/// nvcc's error for a name that follows a string or a number with no space, which C++03 allowed of a string.
inline constexpr std::string_view name_joined_to_string = "user-defined literal operator not found";
/// How the title of the note starts, if the lab has built such a program as C++03.
inline constexpr std::string_view joined_string = "A string joined to a name";

/// If the error is about a spelling that CUDA has dropped, the flag that restores it. Otherwise empty.
std::string_view flag_that_restores(const Complaint& error);

/// A note for each such spelling among the errors.
std::vector<Finding> outdated_spellings(const std::vector<Complaint>& errors,
                                        const std::vector<SourceFile>& sources);

/// An `unsupported` finding, if an error of the build shows that the program needs what the lab cannot give
/// it.
std::optional<Finding> missing_feature(const BuildResult& build, const std::vector<Complaint>& errors,
                                       const std::vector<SourceFile>& sources);

/// As `missing_feature`, for the log of a project's build, which holds what the toolkit's nvcc has said.
std::optional<Finding> missing_feature_in_log(std::string_view log);

/// If the symbol is a function of a closed library, the flag that links that library. Otherwise empty.
std::string flag_that_links(const BuildResult& build, std::string_view symbol);

/// `name` is as for -l.
bool is_closed_library(std::string_view name);

/// Gives an explanation to each complaint that shows one of the common mistakes, and drops what else the
/// compiler says about that line, which only follows from the mistake. It is in common_mistakes.cpp.
void explain_complaints(CompilerLog& log);

}  // namespace stridelab
