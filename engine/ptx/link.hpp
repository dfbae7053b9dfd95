#pragma once

#include <span>
#include <string>
#include <vector>

#include "ptx/module.hpp"

namespace stridelab::ptx {

struct Linked {
  std::string text;
  std::vector<std::string> undefined;  ///< Functions and variables that are used, but defined in no module.
};

/// Makes one module of several, of which there must be at least one. NVIDIA's linkers give only machine code.
///
/// Of several definitions, the first of the strongest linkage is kept. A local name that another module uses
/// too gets a suffix. DWARF is kept for DebugInfo alone: it still describes the definitions that were
/// dropped.
Linked link(std::span<const Module> modules);

}  // namespace stridelab::ptx
