#pragma once

#include "device/events.hpp"
#include "recording/recording.hpp"
#include "runtime/nested/family_shadow.hpp"

// The findings for mistakes in launching from kernels.
namespace stridelab::runtime {

struct GridRace {
  FamilyShadow::Touch earlier;
  FamilyShadow::Touch later;
  BufferId buffer = 0;
  std::uint64_t offset = 0;
  bool same_value = false;
};

/// A launch's argument that points into the shared or local memory of the thread that launched it.
struct EscapedPointer {
  std::string name;  ///< Of the child's parameter.
  bool is_shared = false;
  SourceLine line;  ///< Of the launch.

  bool operator==(const EscapedPointer&) const = default;
};

Finding race_between_grids(const Recording& recording, const GridRace& race);
Finding escaped_pointer_used(const Recording& recording, LaunchId launch, const Fault& fault,
                             const EscapedPointer& pointer);
/// `fault` is a timeout in a loop that reads memory. `child` is the call of a launch that has yet to run.
Finding waits_for_child(const Recording& recording, LaunchId launch, const Fault& fault, const Call& child);
/// `depth` is that of the refused launch if it is part of a recursion, and otherwise 0.
Finding too_many_pending(std::uint64_t limit, std::uint64_t depth);
Finding destroyed_stream_used();
/// One launch by the host has led to `launches` more, and they show no sign of ending.
Finding runaway_launches(std::string_view kernel, std::uint64_t launches, std::uint64_t depth);

}  // namespace stridelab::runtime
