#pragma once

#include <memory>
#include <span>

#include "device/events.hpp"

namespace stridelab {

/// Watches blocks that run ahead of their turn, on a thread of its own. It touches nothing of the observer
/// that it came from, except in `commit`.
///
/// It is told of no access that is out of bounds or misaligned, nor of one to an allocation that the launch
/// had not yet used. An atomic whose result is not used may come without its values.
class ObserverFork : public Observer {
 public:
  /// False once it has seen something that must be watched in its turn. It is then of no more use.
  virtual bool can_commit() const = 0;
  /// Leaves the first observer as it would be had it watched these blocks itself, and starts afresh. They
  /// have ended, and so have all the blocks before them. One fork commits at a time.
  virtual void commit() = 0;
};

/// An observer that lets a device save time, with no change to what is found.
class ForkingObserver : public Observer {
 public:
  /// Before any event: the kernel's stores and atomics can reach no allocation but these.
  virtual void may_write_only(std::span<const BufferId> buffers) = 0;
  /// While no block is running. Null if the next blocks must be watched in their turn. Until the last commit
  /// of its forks, this observer gets no events.
  virtual std::unique_ptr<ObserverFork> fork() = 0;
};

}  // namespace stridelab
