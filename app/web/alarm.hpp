#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <utility>

namespace stridelab::web {

/// Lets any thread wake the one that updates the session. It has a lock of its own, since the session waits
/// for its workers while the lab's lock is held.
class Alarm {
 public:
  void ring() {
    const std::lock_guard lock(mutex_);
    rings_ = true;
    rung_.notify_one();
  }
  void wait(std::chrono::milliseconds longest, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    rung_.wait_for(lock, stop, longest, [this] { return std::exchange(rings_, false); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable_any rung_;
  bool rings_ = false;
};

}  // namespace stridelab::web
