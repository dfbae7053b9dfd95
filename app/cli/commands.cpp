#include "cli/commands.hpp"

#include <cstdio>
#include <exception>

#include "support/error.hpp"

namespace stridelab::cli {

int run_and_report_errors(const std::function<int()>& command_line) {
  try {
    return command_line();
  } catch (const Error& error) {
    std::fprintf(stderr, "stridelab: %s\n", error.what());
    return static_cast<int>(ExitStatus::bad_usage);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "stridelab: the lab itself failed: %s\n", error.what());
    return static_cast<int>(ExitStatus::unsupported);
  }
}

}  // namespace stridelab::cli
