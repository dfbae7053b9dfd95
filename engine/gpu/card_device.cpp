#include "gpu/card_device.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "gpu/stopwatch.hpp"

namespace stridelab::gpu {
namespace {

constexpr std::uint32_t most_timed_launches = 16;  // Of each kernel.

CardFacts open(Card& card, std::uint32_t number) {
  card.ask(request::Open{number});
  CardFacts facts;
  std::memcpy(static_cast<void*>(&facts), card.window().data(), sizeof facts);
  return facts;
}

DeviceProperties properties_of(const CardFacts& facts) {
  // The host holds a copy of all that is allocated, and programs size their arrays by this figure.
  const std::uint64_t host_bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  return {.name = facts.name.data(),
          .major = facts.major,
          .minor = facts.minor,
          .multiprocessors = facts.multiprocessors,
          .memory_bytes = std::min(facts.memory_bytes, host_bytes / 2),
          .shared_bytes_per_block_opt_in = facts.shared_bytes_per_block_opt_in - probe_shared_bytes,
          .threads_per_multiprocessor = facts.threads_per_multiprocessor,
          .blocks_per_multiprocessor = facts.blocks_per_multiprocessor,
          .shared_bytes_per_multiprocessor = facts.shared_bytes_per_multiprocessor,
          .registers_per_multiprocessor = facts.registers_per_multiprocessor};
}

class CardDevice final : public Device {
 public:
  CardDevice(std::shared_ptr<Card> card, DeviceContext context, GpuOptions options, LaunchLimits limits)
      : card_(std::move(card)),
        context_(std::move(context)),
        facts_(open(*card_, options.card)),
        properties_(properties_of(facts_)),
        launcher_(*card_, context_, limits) {
    if (options.timed) stopwatch_.emplace(*card_, facts_);
  }

  const DeviceProperties& properties() const override { return properties_; }

  ModuleId load_module(std::string ptx) override {
    return modules_.emplace_back(modules_.size(), std::move(ptx), context_, properties_.memory_bytes).id();
  }

  std::optional<std::uint64_t> find_variable(ModuleId module, std::string_view name) override {
    return modules_.at(module).variable_address(name);
  }

  std::optional<KernelInfo> find_kernel(ModuleId module, std::string_view name) override {
    const ptx::Module& syntax = modules_.at(module).syntax();
    const ptx::Function* function = syntax.find_function(name);
    if (function == nullptr || !function->is_kernel || !function->is_defined) return std::nullopt;
    auto known = std::ranges::find(kernels_, function, &Kernel::function);
    if (known == kernels_.end()) {
      kernels_.push_back(
          {module, function, {check_kernel(modules_[module], function - syntax.functions.data())}});
      known = kernels_.end() - 1;
      known->on_card.checked.layout.info.id = kernels_.size() - 1;
    }
    return known->on_card.checked.layout.info;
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
    if (!stopwatch_ || bytes == 0 || std::ranges::any_of(modules_, is_debug_build)) return std::nullopt;
    return stopwatch_->time_copy(bytes, to_device, pinned);
  }

 private:
  struct Kernel {
    ModuleId module = 0;
    const ptx::Function* function = nullptr;
    CardKernel on_card;
    std::uint32_t launches = 0;
  };

  LaunchResult check_and_time(Kernel& kernel, const LaunchRequest& request, Observer& observer) {
    const sim::LoadedModule& module = modules_[kernel.module];
    std::string obstacle;
    if (stopwatch_) {
      obstacle = ++kernel.launches > most_timed_launches
                     ? "only a kernel's first launches are timed"
                     : Stopwatch::obstacle(module, kernel.on_card.checked);
    }
    const bool is_timed = stopwatch_ && obstacle.empty();
    const std::vector<Mapping> mappings = launcher_.prepare(kernel.on_card, request);
    if (is_timed) stopwatch_->remember(mappings);

    AccessWatch watch(observer, context_.memory, is_timed);
    LaunchResult result = launcher_.launch(kernel.on_card, request, watch);
    if (!result.hardware) return result;
    result.hardware->multiprocessors = facts_.multiprocessors;
    result.hardware->limits = {facts_.threads_per_multiprocessor, facts_.blocks_per_multiprocessor,
                               facts_.registers_per_multiprocessor, facts_.shared_bytes_per_multiprocessor};
    result.hardware->shared_bytes =
        kernel.on_card.checked.layout.info.static_shared_bytes + request.dynamic_shared_bytes;
    result.hardware->why_untimed = obstacle;
    if (is_timed && !result.abandoned) {
      stopwatch_->time_kernel(module, kernel.function->name, request, watch, *result.hardware);
    }
    return result;
  }

  std::shared_ptr<Card> card_;
  DeviceContext context_;
  CardFacts facts_;
  DeviceProperties properties_;
  CheckedLauncher launcher_;
  std::optional<Stopwatch> stopwatch_;
  std::deque<sim::LoadedModule> modules_;
  std::deque<Kernel> kernels_;
};

}  // namespace

std::unique_ptr<Device> make_card_device(std::shared_ptr<Card> card, DeviceContext context,
                                         GpuOptions options, LaunchLimits limits) {
  return std::make_unique<CardDevice>(std::move(card), std::move(context), options, limits);
}

}  // namespace stridelab::gpu
