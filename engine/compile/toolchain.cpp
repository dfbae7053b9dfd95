#include "compile/toolchain.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/installation.hpp"

namespace stridelab {
namespace {

fs::path find_tool(std::string_view description, const char* variable, const char* built_with) {
  const char* chosen = std::getenv(variable);
  const fs::path path = chosen != nullptr && *chosen != '\0' ? chosen : built_with;
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) return fs::absolute(path);
  throw Error(fmt::format("{} is not at {}. Run ./lab to install it, or set {} to its path.", description,
                          path.string(), variable));
}

std::string stamp(const fs::path& tool) {
  return fmt::format("{} {} {}\n", tool.string(), fs::file_size(tool),
                     fs::last_write_time(tool).time_since_epoch().count());
}

}  // namespace

// The client goes by its contents, so that rebuilding the lab does not empty the cache.
std::string Toolchain::identity() const {
  return stamp(nvcc) + stamp(host_compiler) + read_file(client_library);
}

Toolchain find_toolchain() {
  return {find_tool("The CUDA compiler", "STRIDELAB_NVCC", STRIDELAB_BUILT_WITH_NVCC),
          find_tool("The C++ compiler", "STRIDELAB_CXX", STRIDELAB_BUILT_WITH_CXX),
          installation::library_folder() / "libstridelab_client.a"};
}

}  // namespace stridelab
