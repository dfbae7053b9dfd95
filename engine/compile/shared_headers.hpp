#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "compile/phases.hpp"

// The C++ that nvcc hands to the host compiler is nearly all headers, and a class's submissions have the same
// few sets of them. Where the cache has a folder for the purpose, each set is precompiled when it comes
// again.
namespace stridelab {

/// Within the cache. Whoever compiles many programs makes it, and removes it afterwards.
inline constexpr std::string_view shared_headers_folder = "shared-headers";

/// Call this between a file's two sides and their join, which it may then make quicker. `run` runs a script
/// in `folder`, and says whether it succeeded.
void share_headers(const Phases& phases, const std::filesystem::path& folder, std::string_view file_name,
                   const std::function<bool(const std::string&)>& run);

}  // namespace stridelab
