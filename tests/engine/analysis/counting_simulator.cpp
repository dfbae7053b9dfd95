#include "counting_simulator.hpp"

#include "device/forking_observer.hpp"
#include "device/forwarding_observer.hpp"
#include "sim/simulator.hpp"

namespace stridelab::testing {
namespace {

/// The simulator sends its events to the first base, and casts across to the second.
class BlockCounter final : public ForwardingObserver, public ForkingObserver {
 public:
  BlockCounter(Observer& next, bool allows_forms, SeenInTurn& seen)
      : ForwardingObserver(next),
        forking_(dynamic_cast<ForkingObserver&>(next)),
        allows_forms_(allows_forms),
        seen_(seen) {}

  void block_started(std::uint64_t block, std::uint32_t slot) override {
    ++seen_.blocks;
    ForwardingObserver::block_started(block, slot);
  }
  void accessed(const Access& access) override {
    ++seen_.accesses;
    seen_.accesses_in_form += access.form != 0 ? 1 : 0;
    ForwardingObserver::accessed(access);
  }
  bool wants_all_offsets() const override { return !allows_forms_ || forking_.wants_all_offsets(); }
  void may_write_only(std::span<const BufferId> buffers) override { forking_.may_write_only(buffers); }
  std::unique_ptr<ObserverFork> fork() override { return forking_.fork(); }

 private:
  ForkingObserver& forking_;
  bool allows_forms_;
  SeenInTurn& seen_;
};

class CountingSimulator final : public Device {
 public:
  CountingSimulator(std::unique_ptr<Device> simulator, bool allows_forms, SeenInTurn& seen)
      : simulator_(std::move(simulator)), allows_forms_(allows_forms), seen_(seen) {}

  const DeviceProperties& properties() const override { return simulator_->properties(); }
  ModuleId load_module(std::string ptx) override { return simulator_->load_module(std::move(ptx)); }
  std::optional<KernelInfo> find_kernel(ModuleId module, std::string_view name) override {
    return simulator_->find_kernel(module, name);
  }
  std::optional<std::uint64_t> find_variable(ModuleId module, std::string_view name) override {
    return simulator_->find_variable(module, name);
  }
  void reset() override { simulator_->reset(); }

  LaunchResult launch(const LaunchRequest& request, Observer& observer) override {
    BlockCounter counter(observer, allows_forms_, seen_);
    return simulator_->launch(request, static_cast<ForwardingObserver&>(counter));
  }

 private:
  std::unique_ptr<Device> simulator_;
  bool allows_forms_;
  SeenInTurn& seen_;
};

}  // namespace

std::function<std::unique_ptr<Device>(DeviceContext)> counting_simulator(FastPaths paths, SeenInTurn& seen) {
  return [paths, &seen](DeviceContext context) {
    return std::make_unique<CountingSimulator>(make_simulator(std::move(context), {.threads = paths.threads}),
                                               paths.forms, seen);
  };
}

}  // namespace stridelab::testing
