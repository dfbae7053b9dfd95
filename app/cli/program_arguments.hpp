#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "runtime/run.hpp"

namespace stridelab::cli {

/// The arguments that say how a program is compiled and run. Several subcommands take them.
class ProgramArguments {
 public:
  /// Declares all but the files.
  void declare(Arguments& arguments);
  /// As if --optimized had been given.
  void optimize() { optimized_ = true; }

  /// Compiles, and prints the compiler's words. Absent after a compile error or a stop request.
  std::optional<Program> compile_files(const std::vector<std::string>& files,
                                       const std::stop_token& stop) const;
  /// Throws an Error that names the argument if one is malformed.
  /// A command that has its own use for --kernel allows it with no --grid or --block.
  RunOptions run_options(bool allows_lone_kernel = false) const;

 private:
  std::vector<std::string> include_folders_;
  std::vector<std::string> definitions_;
  std::vector<std::string> libraries_;
  std::vector<std::string> library_folders_;
  bool optimized_ = false;
  std::uint64_t seed_ = 0;
  std::vector<std::string> settings_;
  std::string grid_;
  std::string block_;
  std::string kernel_;
  std::uint64_t threads_ = 0;
  std::uint64_t instructions_ = Limits{}.instructions;
  std::uint64_t host_seconds_ = Limits{}.host_time / std::chrono::seconds(1);
};

/// Throws an Error if --set or --kernel named something that the run never came across.
void check_names_were_used(const RunOptions& options, const Recording& recording);

}  // namespace stridelab::cli
