#include "sim/simulator.hpp"

#include <sched.h>

#include <deque>
#include <utility>

#include "device/ptx_device.hpp"
#include "ir/decode.hpp"
#include "ir/repeatability.hpp"
#include "sim/heap.hpp"
#include "sim/idle_blocks.hpp"
#include "sim/scheduler.hpp"

namespace stridelab {
namespace {

unsigned usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

class Simulator final : public PtxDevice {
 public:
  Simulator(DeviceContext context, SimulatorOptions options)
      : PtxDevice(std::move(context)), options_(std::move(options)), heap_(context_.memory) {
    properties_ = options_.properties;
    if (options_.threads == 0) options_.threads = usable_cores();
  }

  LaunchResult launch(const LaunchRequest& request, Observer& observer) override {
    ir::DecodedKernel& decoded = kernels_.at(request.kernel);
    simt::LaunchState launch{context_,
                             decoded.kernel,
                             request,
                             observer,
                             ++launches_ + request.launches_skipped,
                             properties_.multiprocessors};
    sim::run_launch(launch, decoded, heap_, threads_, options_);
    return std::move(launch.result);
  }

 private:
  KernelInfo add_kernel(ir::Module& module, std::uint32_t function) override {
    ir::DecodedKernel& decoded = kernels_.emplace_back(ir::decode_kernel(module, function));
    sim::keep_effect_free_blocks(decoded.entry);
    ir::judge_repeatability(decoded.kernel);
    return decoded.kernel.info;
  }

  void empty_heap() override { heap_.clear(); }

  SimulatorOptions options_;
  sim::Heap heap_;
  std::deque<ir::DecodedKernel> kernels_;
  std::uint64_t launches_ = 0;
  sim::WorkerThreads threads_;
};

}  // namespace

std::unique_ptr<Device> make_simulator(DeviceContext context, SimulatorOptions options) {
  return std::make_unique<Simulator>(std::move(context), std::move(options));
}

}  // namespace stridelab
