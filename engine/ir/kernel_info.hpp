#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "recording/source.hpp"

namespace stridelab {

using ModuleId = std::uint32_t;
using KernelId = std::uint32_t;

struct KernelParameter {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// An address among a kernel's parameters.
struct PointerParameter {
  enum class Kind : std::uint8_t { pointer, reference, member };

  std::string name;  ///< "y", or "list.items" for a member of a struct that is passed by value.
  Kind kind = Kind::pointer;
  std::uint64_t offset = 0;
};

/// One of the names by which a kernel declares its dynamic shared memory.
struct ExternName {
  std::string name;
  SourceLine line;
  std::uint8_t index = 0;
};

/// What the runtime needs to know about a kernel in order to launch it.
struct KernelInfo {
  KernelId id = 0;
  SourceLine line;  ///< Where it is defined. Unknown for a library's kernel.
  std::vector<KernelParameter> parameters;
  std::vector<PointerParameter> pointers;  ///< Empty without debug information.
  std::uint64_t static_shared_bytes = 0;
  std::uint64_t local_bytes = 0;
  std::optional<std::uint32_t> most_threads;  ///< From __launch_bounds__.
  /// It has a fence or a store of the kinds with which a kernel tells the host that results are ready.
  bool may_raise_flags = false;
  bool calls_runtime = false;  ///< It calls CUDA's device runtime, and so may launch other kernels.
  /// What a launch does depends only on its shape, its parameters and memory, and it changes only memory.
  /// A real GPU never promises that.
  bool is_repeatable = false;
  bool polls = false;     ///< It has a loop that may be waiting for another thread, or for the host.
  int architecture = 75;  ///< The compute capability that it was compiled for, without its dot.
};

}  // namespace stridelab
