#include "sim/worker_threads.hpp"

#include <system_error>

namespace stridelab::sim {
namespace {

/// In a loop of launches, the next one comes within about this time.
constexpr std::chrono::microseconds time_between_launches{400};

}  // namespace

WorkerThreads::~WorkerThreads() {
  const std::scoped_lock lock(mutex_);
  is_closing_ = true;
  changed_.notify_all();
}

void WorkerThreads::run(unsigned others, const std::function<void()>& work) {
  try {
    while (threads_.size() < others) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
  }
  std::unique_lock lock(mutex_);
  work_ = &work;
  wanted_ = others;
  lock.unlock();
  changed_.notify_all();
  work();
  lock.lock();
  wanted_ = 0;
  lock.unlock();
  const auto are_all_done = [&] { return working_ == 0; };
  spin_until(are_all_done, time_between_launches);
  lock.lock();
  changed_.wait(lock, are_all_done);
}

void WorkerThreads::serve() {
  while (true) {
    spin_until([&] { return wanted_ > 0; }, time_between_launches);
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return wanted_ > 0 || is_closing_; });
    if (is_closing_) return;
    --wanted_;
    ++working_;
    lock.unlock();
    (*work_)();
    lock.lock();
    // The work is all handed out by now, so no thread need take it up again.
    wanted_ = 0;
    if (--working_ == 0) changed_.notify_all();
  }
}

}  // namespace stridelab::sim
