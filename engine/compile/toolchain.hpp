#pragma once

#include <filesystem>
#include <string>

namespace stridelab {

/// The compilers that programs are built with.
struct Toolchain {
  std::filesystem::path nvcc;
  std::filesystem::path host_compiler;
  std::filesystem::path client_library;  ///< Linked in place of the CUDA runtime.

  /// Changes whenever one of the three does.
  std::string identity() const;
};

/// $STRIDELAB_NVCC and $STRIDELAB_CXX if they are set, else those that the lab was built with.
/// Throws an Error that gives the remedy if one is missing.
Toolchain find_toolchain();

}  // namespace stridelab
