#include "support/installation.hpp"

#include "support/environment.hpp"
#include "support/error.hpp"

namespace stridelab::installation {
namespace {

namespace fs = std::filesystem;

fs::path prefix() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

fs::path path_in(const char* variable) {
  const std::string value = environment_variable(variable);
  return value.empty() ? fs::path() : fs::absolute(value);
}

}  // namespace

fs::path executable() { return prefix() / "bin/stridelab"; }
fs::path share_folder() { return prefix() / "share/stridelab"; }
fs::path library_folder() { return prefix() / "lib/stridelab"; }

fs::path cache_folder() {
  if (fs::path chosen = path_in("STRIDELAB_CACHE"); !chosen.empty()) return chosen;
  if (const fs::path cache = path_in("XDG_CACHE_HOME"); !cache.empty()) return cache / "stridelab";
  if (const fs::path home = path_in("HOME"); !home.empty()) return home / ".cache/stridelab";
  throw Error("There is no folder for compiled programs: set HOME or STRIDELAB_CACHE.");
}

}  // namespace stridelab::installation
