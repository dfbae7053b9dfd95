#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/analyses.hpp"
#include "analysis/flow_watcher.hpp"
#include "analysis/unused_data.hpp"

namespace stridelab::analysis {

/// What a FlowWatcher gathered from a launch that has ended.
struct LaunchFlow {
  struct Use {
    std::optional<ByteSet> read;  ///< Absent if the bytes are not known, as is the next.
    std::optional<ByteSet> written;
    SourceLine line;
    SourceLine store_line;
  };

  std::vector<Use> uses;  ///< One for each of Launch::uses.
  bool has_synchronized = false;
  std::optional<BlockLeftovers> leftovers;
};

/// The launch's uses must be in the Recording.
LaunchFlow flow_of(const LaunchScope& scope, const FlowWatcher& watcher);

/// Follows values through a run, from the copy or the launch that puts them in an allocation to the launch or
/// the copy that uses them. Wherever it does not know which bytes were read, it assumes that all were.
class DataFlow {
 public:
  DataFlow(const Recording& recording, const Memory& memory) : recording_(recording), memory_(memory) {}

  /// Returns the watcher for a launch that is about to start. If its flow is to stand for that of later
  /// launches too, the watcher also gathers what only they might need.
  FlowWatcher watch(const LaunchScope& scope, bool may_be_repeated);
  /// Takes in a launch that has ended, and whose uses are in the Recording.
  void launched(LaunchId id, const LaunchFlow& flow);
  /// Takes in any work of a stream. Only copies, fills and libraries' calls matter here.
  void performed(CallId call, const Footprint& footprint);
  /// Notes that a launch printed, which is a way of delivering its result.
  void printed(LaunchId launch) { printing_launches_.insert(launch); }
  /// Stops following a buffer that kernels can use without any event, as they do through a texture.
  void exempt(BufferId buffer);

  /// Returns the findings, once the Recording says how the program ended.
  std::vector<Finding> finish();

 private:
  struct BufferState {
    std::vector<Generation> generations;  ///< Those that still have unread bytes, the oldest first.
    std::optional<LastResult> result;
    std::set<std::string> fetched_kernels;  ///< The kernels whose results the host has fetched from it.
    bool has_been_used = false;             ///< Some earlier result in it was read or fetched.
    bool is_known = false;                  ///< A copy, a fill or a launch has used it.
    bool is_exempt = false;
  };
  /// What one launch did to one buffer. A set is null if its bytes are not known.
  struct Touch {
    const BufferUse& use;
    const ByteSet* read;
    const ByteSet* written;
    SourceLine line;
    SourceLine store_line;
  };

  std::uint32_t& launches_like(const Launch& launch);
  bool wants(BufferId buffer, Op op) const;
  void take_in(const Touch& touch, LaunchId launch, bool has_synchronized);
  void use_up(Generation& generation, const Touch& touch, const ByteSet& reached, LaunchId launch) const;
  void add_host_writes(BufferId buffer, const ByteSet& reached);
  void copied_from(BufferId buffer, const ByteSet& bytes, CallId call, bool to_host);
  void copied_to(BufferId buffer, const ByteSet& bytes, CallId call);
  void used_by_library(const Footprint& footprint);
  void add(BufferState& state, Generation generation);
  bool is_blank(BufferId buffer, const ByteSet& bytes) const;

  const Recording& recording_;
  const Memory& memory_;
  std::map<BufferId, BufferState> buffers_;
  /// How often each kernel has been launched, by its numbers of blocks and of threads.
  std::map<std::tuple<std::string, std::uint64_t, std::uint64_t>, std::uint32_t> repeats_;
  std::set<LaunchId> printing_launches_;
  UnusedData unused_;
};

}  // namespace stridelab::analysis
