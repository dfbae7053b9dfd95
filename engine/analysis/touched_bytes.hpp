#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "analysis/launch_scope.hpp"

namespace stridelab::analysis {

/// Gathers which elements of each allocation a launch reads and writes. Unlike a Footprint it need not be
/// complete, which makes it cheap enough for every program: it gives up on a buffer whose accesses are
/// scattered or are repeated many times. Whether it gives up does not depend on the order of the blocks.
class TouchedBytes {
 public:
  /// Says whether a buffer's reads, or its writes, are of interest. Forks call it from their own threads.
  using Wanted = std::function<bool(BufferId, Op)>;

  TouchedBytes(const LaunchScope& scope, Wanted wanted) : scope_(scope), wanted_(std::move(wanted)) {}

  /// Takes an access to an allocation.
  void accessed(const ResolvedAccess& resolved) {
    Track& track = grown_to(tracks_, 2 * resolved.site.use + (resolved.access.op == Op::read ? 0 : 1));
    if (track.given_up) return;
    Walk& walk = track.walk;
    const std::int64_t start = resolved.place.start;
    if (walk.fingerprint == resolved.place.pattern->fingerprint && start >= walk.first &&
        start <= walk.last + walk.longest_step && resolved.access.op != Op::atomic) {
      walk.last = std::max(walk.last, start);
    } else {
      start_walk(track, resolved);
    }
  }
  /// Whether no more reads are wanted of a buffer that has been read.
  bool ignores_reads(UseId use) const { return tracks_[2 * std::size_t{use}].given_up; }
  /// Ends the walks, so that none spans two blocks that another run would put in different forks.
  void block_ended();
  /// Moves a fork's bytes here. Its blocks must have ended.
  void take_from(TouchedBytes& fork);

  const Wanted& wanted() const { return wanted_; }
  /// The bytes that were read, or written, or null if they are not known. The launch must have made such an
  /// access to the buffer.
  const ByteSet* find(BufferId buffer, Op op) const;

 private:
  /// Bytes that are counted from an access's first lane.
  struct Run {
    std::int64_t begin = 0;
    std::int64_t end = 0;
  };
  /// Accesses with one pattern, each of which starts so near to an earlier one that their runs join up.
  struct Walk {
    std::uint64_t fingerprint = 0;  ///< Zero if there is no walk.
    std::int64_t first = 0;         ///< The lowest and the highest start.
    std::int64_t last = 0;
    std::int64_t longest_step = 0;
    std::vector<Run> runs;
    std::uint64_t laid_out_for = 0;  ///< The fingerprint that `runs` belong to. They outlast the walk.
  };
  struct Track {
    bool given_up = false;
    Walk walk;
    std::optional<BufferId> buffer;  ///< It is set by the first access.
    std::int64_t element_bytes = 0;
    std::uint64_t insertions = 0;
    std::uint64_t most_insertions = 0;
    ByteSet bytes;
  };

  void start_walk(Track& track, const ResolvedAccess& resolved);
  static bool lay_out_runs(Walk& walk, const LanePattern& pattern, std::int64_t element_bytes);
  static void end_walk(Track& track);
  void open(Track& track, BufferId buffer, Op op) const;

  const LaunchScope& scope_;
  Wanted wanted_;
  std::vector<Track> tracks_;  ///< For each UseId, the reads and then the writes.
};

}  // namespace stridelab::analysis
