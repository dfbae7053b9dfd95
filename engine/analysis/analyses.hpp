#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "analysis/detail_budget.hpp"
#include "device/events.hpp"
#include "device/memory.hpp"
#include "recording/recording.hpp"

namespace stridelab {
namespace analysis {
class DataFlow;
struct LaunchReport;
}  // namespace analysis

/// The bytes that a piece of work touched, in buffers that outlive it.
struct Footprint {
  struct Use {
    ByteSet read;
    ByteSet written;
    ByteSet atomic;
    SourceLine read_line;     ///< The line of the first read.
    SourceLine written_line;  ///< The line of the first write or atomic.
  };
  std::map<BufferId, Use> buffers;
};

/// How the user can let a launch run for longer.
struct InstructionLimit {
  std::string_view option;  ///< Empty if there is none.
  /// A launch that timed out with fewer instructions was stopped by a real GPU's clock, which has no option.
  std::uint64_t least = 0;
};

/// What an address in the host's memory points into.
struct HostObject {
  enum class Kind : std::uint8_t {
    variable,
    device_variable,  ///< The stand-in that host code sees for a __device__ or __constant__ variable.
    vtable,           ///< `name` is that of the class.
    function,
  };

  std::string name;
  Kind kind = Kind::variable;
};

/// Watches a run's launches, and writes their findings, counters and traces into its Recording.
class Analyses {
 public:
  /// Finds what a host address points into, if that has a name.
  using HostNamer = std::function<std::optional<HostObject>(std::uint64_t address)>;

  Analyses(Recording& recording, const Memory& memory, DetailBudget budget, HostNamer host_name,
           InstructionLimit limit = {});
  ~Analyses();

  /// The launch is already listed in the Recording, with its call. The observer lasts until `end_launch`.
  /// `wants_footprint` is false where no other work can overlap this.
  Observer& begin_launch(LaunchId launch, bool wants_footprint, bool wants_report = false);
  Footprint end_launch();

  /// Whether the run keeps no more accesses. Until then every launch is run, so that it can be drawn.
  bool is_trace_full() const;
  /// All that was learned from the launch that has just ended, if that was wanted. It is null if the same
  /// launch on the same memory might yield something else, or more of a trace.
  std::shared_ptr<const analysis::LaunchReport> take_report();
  /// Whether a report can stand for a launch that is already listed, and whose inputs are the same.
  bool can_repeat(LaunchId launch, const analysis::LaunchReport& report) const;
  /// Takes the place of `begin_launch` and `end_launch` for a launch that would do as the report's did.
  Footprint repeat_launch(LaunchId launch, const analysis::LaunchReport& report);

  /// Which bytes of a buffer have been given a value. The runtime updates this for copies and fills. The lab
  /// does not see host code write to pinned and managed memory, so there a byte that is not poison counts as
  /// set too.
  ByteSet& set_bytes(BufferId buffer);
  /// The runtime tells this of every use of data that raises no event.
  analysis::DataFlow& data_flow();

  /// A line on which the last launch to write a buffer did so.
  SourceLine store_line(BufferId buffer) const;

  /// Adds one of the runtime's own findings. A repeat of the same kind on the same line only raises a count.
  void report(Finding finding);
  /// Says why a buffer was freed, where the student may not have meant it. That becomes the hint of any later
  /// use of the buffer, or attempt to free it.
  void explain_free(BufferId buffer, std::string hint);
  /// Merges findings that are only consequences of others into their causes, and leaves the findings in the
  /// Recording.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stridelab
