#include "gpu/gpu.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "gpu/card_device.hpp"
#include "gpu/worker_card.hpp"

namespace stridelab {
namespace {

/// Keeps worker processes for reuse. The driver takes half a second to start one, and a lesson's checks make
/// dozens of runs.
class Workers {
 public:
  /// A worker ends with the thread that started it, so each serves only that thread.
  std::shared_ptr<gpu::WorkerCard> lend() {
    const std::scoped_lock lock(mutex_);
    std::erase_if(workers_, [](const auto& entry) {
      return entry.second.use_count() == 1 && !entry.second->is_sound();
    });
    std::shared_ptr<gpu::WorkerCard>& worker = workers_[::gettid()];
    if (worker.use_count() != 1) worker = std::make_shared<gpu::WorkerCard>();
    return worker;
  }

 private:
  std::mutex mutex_;
  std::map<pid_t, std::shared_ptr<gpu::WorkerCard>> workers_;
};

}  // namespace

int GpuSearch::capability_for(std::uint64_t card) const {
  return card < capabilities.size() ? std::clamp(capabilities[card], oldest_capability, newest_capability)
                                    : oldest_capability;
}

GpuSearch find_gpus() {
  try {
    gpu::WorkerCard card;
    const std::uint64_t count = card.ask(gpu::request::List{}, std::chrono::seconds(30));
    GpuSearch found;
    for (const gpu::CardFacts& facts :
         std::span(reinterpret_cast<const gpu::CardFacts*>(card.window().data()), count)) {
      found.names.emplace_back(facts.name.data());
      found.capabilities.push_back(10 * facts.major + facts.minor);
    }
    return found;
  } catch (const Error& error) {
    return {.why_none = error.what()};
  }
}

DeviceMaker gpu_maker(GpuOptions options) {
  return [options, workers = std::make_shared<Workers>()](DeviceContext context) {
    return gpu::make_card_device([workers] { return workers->lend(); }, std::move(context), options);
  };
}

}  // namespace stridelab
