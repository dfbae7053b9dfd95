#include "sim/worker_pool.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "sim/batch.hpp"

namespace stridelab::sim {
namespace {

/// Each thread has spare batches, so that it can start another while its last one waits to commit.
constexpr std::size_t batches_for_each_thread = 3;
/// A thread waits this long for its batch's turn before it takes a spare one, whose caches are cold.
constexpr std::chrono::microseconds longest_wait_for_turn{150};
/// A shorter launch has shorter batches, so that its threads finish at nearly the same time.
constexpr std::uint64_t fewest_turns_for_each_thread = 12;

class WorkerPool {
 public:
  WorkerPool(simt::LaunchState& launch, BlockRunner& runner, const ParallelRequest& request)
      : common_{launch, runner, request.longest_block,
                [this](const Batch& batch) { return is_still_wanted(batch); }},
        request_(request),
        most_blocks_(
            (request.end_block - request.first_block) / (request.threads * fewest_turns_for_each_thread) + 1),
        next_(request.first_block),
        ended_(request.first_block),
        limit_(request.end_block),
        end_of_failed_batch_(limit_) {
    size_batches(1, request.instructions_in_a_block);
  }

  ParallelResult run(ForkingObserver& observer, WorkerThreads& threads) {
    while (batches_.size() < batches_for_each_thread * request_.threads) {
      std::unique_ptr<ObserverFork> fork = observer.fork();
      if (!fork) return {next_, next_};
      spare_.push_back(&batches_.emplace_back(common_, std::move(fork)));
    }
    threads.run(request_.threads - 1, [this] { work(); });
    if (failure_) std::rethrow_exception(failure_);
    return {ended_, end_of_failed_batch_};
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void work() {
    Lock lock(mutex_);
    while (Batch* batch = take(lock)) {
      lock.unlock();
      const bool has_run = batch->run_speculatively();
      const auto has_turn = [&] { return batch->first_block == ended_ || batch->first_block >= limit_; };
      if (has_run) spin_until(has_turn, longest_wait_for_turn);
      lock.lock();
      if (!has_run) return give_up(*batch);
      finished_[batch->first_block] = batch;
      commit_in_order(lock);
    }
  }

  /// Takes the next blocks as a batch. Returns null once there are no more to hand out.
  Batch* take(Lock& lock) {
    changed_.wait(lock, [&] { return next_ >= limit_ || !spare_.empty(); });
    if (next_ >= limit_) return nullptr;
    Batch* const batch = spare_.back();
    spare_.pop_back();
    batch->first_block = next_;
    batch->end_block = next_ += std::min(batch_blocks_, limit_ - next_);
    return batch;
  }

  /// Commits the finished batches that are next in order. A batch leaves `finished_` before the lock is
  /// released, so no other thread can commit at the same time.
  void commit_in_order(Lock& lock) {
    while (!finished_.empty() && finished_.begin()->first == ended_) {
      Batch& batch = *finished_.extract(finished_.begin()).mapped();
      lock.unlock();
      const bool has_committed = commit(batch);
      lock.lock();
      if (!has_committed) return give_up(batch);
      ended_ = batch.end_block;
      size_batches(batch.end_block - batch.first_block, batch.instructions());
      spare_.push_back(&batch);
      changed_.notify_all();
    }
  }

  bool commit(Batch& batch) {
    try {
      return batch.commit();
    } catch (...) {
      failure_ = std::current_exception();
      return false;
    }
  }

  /// Cancels this batch and all those after it.
  void give_up(const Batch& batch) {
    if (batch.first_block >= limit_) return;
    limit_ = batch.first_block;
    end_of_failed_batch_ = batch.end_block;
    changed_.notify_all();
  }

  void size_batches(std::uint64_t blocks, std::uint64_t instructions) {
    batch_blocks_ =
        std::clamp<std::uint64_t>(instructions_in_a_batch * blocks / instructions, 1, most_blocks_);
  }

  bool is_still_wanted(const Batch& batch) const {
    if (std::this_thread::get_id() == caller_) request_.progress(ended_);
    return batch.first_block < limit_ && !common_.launch.request.stop.stop_requested();
  }

  Batch::Common common_;
  const ParallelRequest& request_;
  std::uint64_t most_blocks_;  ///< In one batch.
  std::thread::id caller_ = std::this_thread::get_id();
  std::deque<Batch> batches_;
  /// An exception from a commit, to be thrown again on the calling thread.
  std::exception_ptr failure_;

  // The rest are changed only under the mutex.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Batch*> spare_;
  std::map<std::uint64_t, Batch*> finished_;  ///< By first block.
  std::uint64_t batch_blocks_ = 1;
  std::uint64_t next_;
  std::atomic<std::uint64_t> ended_;
  std::atomic<std::uint64_t> limit_;  ///< No block from here on is to be run.
  std::uint64_t end_of_failed_batch_;
};

}  // namespace

ParallelResult run_in_parallel(simt::LaunchState& launch, BlockRunner& runner, ForkingObserver& observer,
                               WorkerThreads& threads, const ParallelRequest& request) {
  return WorkerPool(launch, runner, request).run(observer, threads);
}

}  // namespace stridelab::sim
