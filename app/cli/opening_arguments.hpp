#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/device_arguments.hpp"
#include "session/session.hpp"

namespace stridelab::cli {

/// The arguments that say what `serve` opens at its start, and on which device. They may name flags and
/// folders, which no request from a browser may.
class OpeningArguments {
 public:
  void declare(Arguments& arguments);

  /// The folders outside the workspace whose files the page may show.
  std::vector<std::filesystem::path> readable_folders() const;
  /// `program_arguments` are the words that followed "--". Throws an Error if anything cannot be done.
  void apply(session::Session& session, const std::vector<std::string>& program_arguments) const;

 private:
  void choose_device(session::Session& session) const;

  std::vector<std::string> subjects_;
  std::vector<std::string> nvcc_flags_;
  std::string folder_;
  std::string card_;
  DeviceArguments device_;
};

}  // namespace stridelab::cli
