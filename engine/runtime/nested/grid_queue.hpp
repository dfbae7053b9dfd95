#pragma once

#include <map>
#include <vector>

#include "analysis/knowledge.hpp"
#include "runtime/objects.hpp"

namespace stridelab::runtime {

/// The work that the threads of one grid have issued, and the order that its streams promise. It does for a
/// grid what Timeline does for the host, except that a grid can never wait for its work.
class GridQueue {
 public:
  /// A stream of the grid. The number tells apart those of one kind.
  using StreamKey = std::pair<KernelStream, std::uint64_t>;

  /// A point in a stream, as an event records it.
  struct Point {
    /// A sparse vector clock. For each stream, the work at positions below this one has ended.
    std::map<StreamKey, std::size_t> ended;
    std::vector<std::size_t> last;  ///< The positions of the work that comes directly before.
  };

  struct Entry {
    Work work;
    StreamKey stream;
    Point start;
    analysis::Knowledge known = 0;  ///< The grid's own accesses that happen before it.
    std::uint32_t turn = 0;         ///< Its place among the work of its thread, counted from 1.
    bool is_pending = false;        ///< It counts towards the limit on pending launches.
  };

  /// Whether a thread's next work in this stream would count towards the limit on pending launches. A thread
  /// that launches in a loop is slower than a small child, so only its first launch counts. Tail launches all
  /// do, since none can start before the grid has ended.
  bool would_be_pending(ThreadId thread, StreamKey stream) const {
    return stream.first == KernelStream::tail || !turns_.contains(thread);
  }
  /// The work's call must have its origin.
  void add(StreamKey stream, Work work, analysis::Knowledge known);
  Point end_of(StreamKey stream) const;
  void wait(StreamKey stream, const Point& point);
  /// Call this once the grid has ended. It puts the tail launches last.
  void close();

  std::size_t size() const { return entries_.size() + tails_.size(); }
  /// Whether any of the work could start while the grid is still running.
  bool may_overlap_grid() const { return !entries_.empty(); }
  /// The work that would start first once the grid has ended. There must be some.
  const Entry& first() const { return entries_.empty() ? tails_.front() : entries_.front(); }
  Entry& operator[](std::size_t position) { return entries_[position]; }
  const Entry& operator[](std::size_t position) const { return entries_[position]; }
  /// Whether the work at `earlier`, with all its descendants, ends before that at `later` starts.
  bool is_ordered(std::size_t earlier, std::size_t later) const;

 private:
  std::vector<Entry> entries_;
  std::vector<Entry> tails_;
  std::map<StreamKey, Point> streams_;
  std::map<ThreadId, std::uint32_t> turns_;
};

}  // namespace stridelab::runtime
