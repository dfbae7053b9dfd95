#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace stridelab::sim {

/// Waits for a moment without sleeping, since to wake a thread takes as long as a short batch does. Other
/// threads that want the core get it meanwhile.
template <class Condition>
void spin_until(Condition holds, std::chrono::microseconds at_most) {
  const auto deadline = std::chrono::steady_clock::now() + at_most;
  while (!holds() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

/// Threads that stay alive from one launch to the next. They are started when they are first needed.
class WorkerThreads {
 public:
  WorkerThreads() = default;
  WorkerThreads(const WorkerThreads&) = delete;
  WorkerThreads& operator=(const WorkerThreads&) = delete;
  ~WorkerThreads();

  /// Calls `work` on this thread and on up to `others` more, and returns when all those calls have. A thread
  /// that is not ready before this thread's call has returned makes none. `work` must not throw.
  void run(unsigned others, const std::function<void()>& work);

 private:
  void serve();

  // These are changed only under the mutex.
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* work_ = nullptr;
  std::atomic<unsigned> wanted_ = 0;  ///< How many more threads may join in.
  std::atomic<unsigned> working_ = 0;
  bool is_closing_ = false;

  std::vector<std::jthread> threads_;
};

}  // namespace stridelab::sim
