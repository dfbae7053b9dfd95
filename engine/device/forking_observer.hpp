#pragma once

#include <memory>
#include <span>

#include "device/events.hpp"

namespace stridelab {

/// Watches blocks that run speculatively, on a thread of their own, before the blocks ahead of them have
/// ended. It changes nothing in the observer that it was forked from, except in `commit`.
///
/// It never sees an access that is out of bounds or misaligned, or one to an allocation that the launch had
/// not used before, because those end the speculation. An atomic whose result is not used may come without
/// its values.
class ObserverFork : public Observer {
 public:
  /// Returns false once the fork has seen something that can only be checked in block order. The fork must
  /// then be thrown away.
  virtual bool can_commit() const = 0;
  /// Brings the original observer to the state that it would have if it had watched these blocks itself, and
  /// empties the fork for reuse. These blocks and all earlier ones must have ended. Only one fork commits at
  /// a time. `unchanged` has that field's value for each of the deferred stores, in order.
  virtual void commit(std::span<const LaneMask> unchanged) = 0;
};

/// An observer that supports two of the simulator's optimisations. Neither changes what it finds.
class ForkingObserver : public Observer {
 public:
  /// Tells the observer, before any event, that the kernel's stores and atomics can reach only these
  /// allocations.
  virtual void may_write_only(std::span<const BufferId> buffers) = 0;
  /// Returns a fork, or null if the next blocks must be watched in order. No block may be running. This
  /// observer then gets no events until its forks have made their last commit.
  virtual std::unique_ptr<ObserverFork> fork() = 0;
};

}  // namespace stridelab
