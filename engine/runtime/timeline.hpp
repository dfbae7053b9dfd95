#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "recording/ids.hpp"

namespace stridelab::runtime {

/// A vector clock over the streams. It says, for each stream, up to which call its work is known to have
/// ended.
///
/// Every stream and event has a clock, and each differs from some other in a few places. A clock is therefore
/// a persistent trie, which shares its unchanged nodes. With plain vectors, n streams would take n² space.
class VectorClock {
 public:
  struct Entry {
    std::uint32_t stream = 0;
    CallId call = 0;
  };

  bool covers(std::uint32_t stream, CallId call) const;
  bool covers(const VectorClock& other) const { return other.beyond(*this).empty(); }
  void advance(std::uint32_t stream, CallId call);
  void join(const VectorClock& other) { root_ = joined(root_, other.root_); }
  /// The last call of each stream that has one which `known` does not cover, in order of the streams.
  std::vector<Entry> beyond(const VectorClock& known) const;

 private:
  struct Node;
  using Link = std::shared_ptr<const Node>;

  static Link advanced(const Link& node, std::uint32_t path, std::uint32_t place, CallId end);
  static Link joined(const Link& one, const Link& other);
  static void collect(const Node* node, const Node* known, std::uint32_t number, std::uint32_t weight,
                      std::vector<Entry>& entries);

  Link root_;
};

/// The order that CUDA promises between the host and the streams. The lab does each piece of work as soon as
/// it is issued, which is one order that the promise allows; this says which others it allows.
class Timeline {
 public:
  static constexpr std::uint32_t default_stream = 0;

  Timeline() { add_stream(true); }

  /// A `blocking` stream is ordered with the default stream.
  std::uint32_t add_stream(bool blocking);
  /// What must end before the next work in `stream` starts.
  VectorClock before_next(std::uint32_t stream) const;
  /// Puts work in the stream, and gives what has ended once it has.
  const VectorClock& issue(std::uint32_t stream, CallId call);
  /// Puts work in the stream that has no call in the Recording. Waiting for the stream then waits for all
  /// that this work follows.
  void issue_unrecorded(std::uint32_t stream) { stream_waits(stream, before_next(stream)); }
  /// What has ended once the stream is idle. Only the default stream waits for others when it has no work.
  VectorClock when_idle(std::uint32_t stream) const {
    return stream == default_stream ? before_next(stream) : streams_[stream].clock;
  }
  bool is_blocking(std::uint32_t stream) const { return streams_[stream].blocking; }
  /// What had to end before the last work in `stream` started.
  const VectorClock& before_last(std::uint32_t stream) const { return streams_[stream].before_last; }
  void stream_waits(std::uint32_t stream, const VectorClock& clock) { streams_[stream].clock.join(clock); }
  void host_waits(const VectorClock& clock) { host_.join(clock); }

  /// What Call::follows holds for a call that waits for `clock`: the last call of each stream. In a program
  /// with many streams it leaves out work that the host has waited for, or that another listed call follows.
  std::vector<CallId> last_calls(const VectorClock& clock) const;
  /// The last call of each stream in `clock`, unless the host has waited for it.
  std::vector<CallId> pending_calls(const VectorClock& clock) const;

  bool may_have_several_streams() const { return expects_streams || streams_.size() > 1; }
  const VectorClock& host() const { return host_; }
  const VectorClock& everything() const { return everything_; }

  bool expects_streams = false;  ///< The program may create a non-blocking stream later.

 private:
  struct Stream {
    bool blocking;
    VectorClock clock;
    VectorClock before_last;
    std::optional<CallId> last;
  };

  std::vector<Stream> streams_;
  VectorClock host_;  ///< All host threads count as one.
  VectorClock blocking_streams_;
  VectorClock everything_;
};

}  // namespace stridelab::runtime
