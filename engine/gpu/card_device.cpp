#include "gpu/card_device.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "device/ptx_device.hpp"
#include "gpu/launch_times.hpp"
#include "gpu/stopwatch.hpp"

namespace stridelab::gpu {
namespace {

CardFacts open(Card& card, std::uint32_t number, const std::stop_token& stop) {
  card.obey(stop);
  card.ask(request::Open{number});
  CardFacts facts;
  std::memcpy(static_cast<void*>(&facts), card.window().data(), sizeof facts);
  return facts;
}

DeviceProperties properties_of(const CardFacts& facts, std::uint64_t free_bytes) {
  // Programs size their arrays by this figure. The host holds a copy of all that is allocated, and a quarter
  // of what a display and other programs have left of the card is kept for the log.
  const std::uint64_t host_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  const std::uint64_t memory_bytes = std::min(free_bytes / 4 * 3, host_bytes / 2);
  return {.name = facts.name.data(),
          .major = facts.major,
          .minor = facts.minor,
          .multiprocessors = facts.multiprocessors,
          .installed_bytes = std::min(facts.memory_bytes, host_bytes / 2),
          .memory_bytes = memory_bytes,
          .shared_bytes_per_block_opt_in = facts.shared_bytes_per_block_opt_in - probe_shared_bytes,
          .threads_per_multiprocessor = facts.limits.threads,
          .blocks_per_multiprocessor = facts.limits.blocks,
          .shared_bytes_per_multiprocessor = facts.limits.shared_bytes,
          .registers_per_multiprocessor = facts.limits.registers};
}

/// An open card, with all the objects that keep track of what is on it. They are replaced together.
struct Connection {
  Connection(std::shared_ptr<Card> lent, const DeviceContext& context, KernelHeap& heap, GpuOptions options,
             LaunchLimits limits)
      : card(std::move(lent)),
        facts(open(*card, options.card, context.stop)),
        launcher(*card, context, heap, limits, facts.has_watchdog),
        stopwatch(*card, context.memory, facts, limits.time_to_answer()) {}

  std::shared_ptr<Card> card;
  CardFacts facts;
  CheckedLauncher launcher;
  Stopwatch stopwatch;
};

class CardDevice final : public PtxDevice {
 public:
  CardDevice(CardSource cards, DeviceContext context, GpuOptions options, LaunchLimits limits)
      : PtxDevice(std::move(context)), cards_(std::move(cards)), options_(options), limits_(limits) {
    connect();
    properties_ = properties_of(connection_->facts, connection_->card->ask(request::FreeMemory{}));
  }

  LaunchResult launch(const LaunchRequest& request, Observer& observer) override {
    try {
      return check_and_time(kernels_.at(request.kernel), request, observer);
    } catch (const Interrupted&) {
      if (!request.stop.stop_requested()) throw;
      return {.abandoned = true};
    }
  }

  std::optional<MeasuredTime> time_copy(std::uint64_t bytes, bool to_device, bool pinned) override {
    if (bytes == 0) return std::nullopt;
    return connection_->stopwatch.time_copy(bytes, to_device, pinned);
  }

 private:
  struct Kernel {
    ModuleId module = 0;
    const ptx::Function* function = nullptr;
    CardKernel on_card;
    LaunchTimes times;
  };

  KernelInfo add_kernel(ir::Module& module, std::uint32_t function) override {
    kernels_.push_back({module.id(), &module.syntax().functions[function], {check_kernel(module, function)}});
    return kernels_.back().on_card.checked.layout.info;
  }

  void empty_heap() override {
    if (heap_.memory != nullptr) context_.memory.release(*context_.memory.nearest(heap_.memory->address));
    heap_ = {};
  }

  /// Takes a fresh card. Between launches the run's own Memory holds all the data, so only the kernels have
  /// to be loaded again.
  void connect() {
    connection_.reset();
    for (Kernel& kernel : kernels_) kernel.on_card.function = 0;
    connection_ = std::make_unique<Connection>(cards_(), context_, heap_, options_, limits_);
  }

  /// Gets the stopwatch ready for a launch. Returns why the launch will not be timed, or an empty string if
  /// it will be.
  std::string prepare_timing(Kernel& kernel, const LaunchRequest& request,
                             const std::vector<Mapping>& mappings) {
    std::string obstacle = Stopwatch::obstacle(modules_[kernel.module], kernel.on_card.checked, request);
    if (obstacle.empty() && !kernel.times.admit(request))
      return fmt::format("only a kernel's first {} launches are all timed", LaunchTimes::always_timed);
    if (!obstacle.empty() || connection_->stopwatch.remember(mappings)) return obstacle;
    return "the GPU has no room for the copy of memory that each repeat starts from";
  }

  LaunchResult check_and_time(Kernel& kernel, const LaunchRequest& request, Observer& observer) {
    // On a small card, the log and the backups of earlier launches must make way for the program's arrays.
    if (!connection_->launcher.has_room()) connect();
    const std::vector<Mapping> mappings = connection_->launcher.prepare(kernel.on_card, request);
    const bool is_timed = options_.timed || !request.optimized_ptx.empty();
    const std::string obstacle = is_timed ? prepare_timing(kernel, request, mappings) : "";
    AccessMonitor monitor(observer, context_.memory, is_timed && obstacle.empty());
    LaunchResult result = connection_->launcher.launch(kernel.on_card, request, monitor);
    if (!result.hardware) return result;

    HardwareRun& run = *result.hardware;
    const CardFacts& facts = connection_->facts;
    run.multiprocessors = facts.multiprocessors;
    run.limits = facts.limits;
    run.shared_bytes = kernel.on_card.checked.layout.info.static_shared_bytes + request.dynamic_shared_bytes;
    run.why_untimed = obstacle;
    if (!is_timed || Stopwatch::untouched_ptx(modules_[kernel.module], request).empty()) return result;
    if (result.abandoned) {
      run.why_untimed = "it did not run to its end";
    } else {
      measure_untouched(kernel, request, monitor, run);
    }
    if (run.timing) kernel.times.add(request, run.timing->median_ms);
    result.untouched_ms = kernel.times.find(request);
    return result;
  }

  /// Times the kernel without the lab's checks. A race or unset memory can make it fault or hang only then.
  /// The student needs the findings all the more in that case, so the run goes on with a fresh card.
  void measure_untouched(const Kernel& kernel, const LaunchRequest& request, const AccessMonitor& monitor,
                         HardwareRun& run) {
    try {
      return connection_->stopwatch.measure_kernel(modules_[kernel.module], kernel.function->name,
                                                   kernel.on_card.checked.layout.info, request, monitor, run);
    } catch (const WatchdogReset&) {
      run.why_untimed = "without the lab's checks it did not end in the time that the GPU's display allows";
    } catch (const KernelFault& fault) {
      run.why_untimed = fmt::format("without the lab's checks it fails on the GPU, with {}", fault.what());
    } catch (const Interrupted&) {
      if (request.stop.stop_requested()) throw;
      run.why_untimed = "without the lab's checks it did not end in time";
    }
    connect();
  }

  CardSource cards_;

  GpuOptions options_;
  LaunchLimits limits_;
  KernelHeap heap_;
  std::unique_ptr<Connection> connection_;
  std::deque<Kernel> kernels_;
};

}  // namespace

std::unique_ptr<Device> make_card_device(CardSource cards, DeviceContext context, GpuOptions options,
                                         LaunchLimits limits) {
  return std::make_unique<CardDevice>(std::move(cards), std::move(context), options, limits);
}

}  // namespace stridelab::gpu
