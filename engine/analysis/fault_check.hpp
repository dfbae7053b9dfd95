#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <tuple>

#include "analysis/analyses.hpp"
#include "analysis/launch_scope.hpp"

namespace stridelab::analysis {

/// Puts into words the faults that a device found by itself.
class FaultCheck {
 public:
  FaultCheck(LaunchScope& scope, const Memory& memory, const Analyses::HostNamer& host_name,
             InstructionLimit limit)
      : scope_(scope), memory_(memory), host_name_(host_name), limit_(limit) {}

  void faulted(const Fault& fault);
  void finish();

 private:
  struct Seen {
    SequenceNumber sequence = 0;
    Finding finding;
    /// A fragment seems unset too if it was loaded from unset memory, or from outside its array.
    bool may_be_consequence = false;
  };

  LaunchScope& scope_;
  const Memory& memory_;
  const Analyses::HostNamer& host_name_;
  InstructionLimit limit_;
  /// By the kind of fault, its line, and whether a GPU tolerates it.
  std::map<std::tuple<std::size_t, SourceLine, bool>, Seen> seen_;
  std::map<std::string, SourceLine> first_uses_;  ///< Of each unset variable.
};

}  // namespace stridelab::analysis
