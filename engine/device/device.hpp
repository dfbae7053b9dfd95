#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "device/events.hpp"
#include "device/memory.hpp"
#include "device/properties.hpp"
#include "ir/kernel_info.hpp"
#include "isa/texture.hpp"
#include "recording/hardware.hpp"

namespace stridelab {

/// The parts of a run that a device works on. All of them outlive the device.
struct DeviceContext {
  Memory& memory;
  /// The device adds the student's variables here, before it reports assignments to them.
  std::vector<Variable>& variables;
  /// Texture and surface objects, by the handle that the program holds.
  const std::map<std::uint64_t, Texture>& textures;
  /// Returns the index of the student's file that a path in the debug information names, or nothing if the
  /// path is not one of theirs.
  std::function<std::optional<std::uint32_t>(std::string_view path)> source_index;
  std::stop_token stop;  ///< Cancels the run.
};

class DeviceRuntime;

struct LaunchRequest {
  KernelId kernel = 0;
  Dim3 grid;
  Dim3 block;
  std::uint64_t dynamic_shared_bytes = 0;
  std::span<const std::byte> parameters;  ///< Laid out as KernelInfo::parameters says.
  bool cooperative = false;

  std::uint64_t seed = 0;                ///< With 0, blocks and warps run in ascending order.
  std::uint64_t instruction_budget = 0;  ///< In warp instructions, for the whole launch.
  std::stop_token stop;
  /// If this is set, it is called now and then with the number of blocks that have ended.
  std::function<void(std::uint64_t)> progress;

  std::uint64_t stack_bytes = 512 << 10;  ///< How much stack a thread has for recursion.
  std::uint64_t heap_bytes = 8 << 20;     ///< How much all kernels together can take with malloc.
  /// The simulator keeps a block's warps together, as it does a warp's lanes. That makes up for missing
  /// barriers.
  bool lockstep = false;
  bool zeroes_shared_memory = false;  ///< On the simulator, each block's starts as zeros and not as poison.
  /// The kernel's module as nvcc's optimiser builds it, if the launch is to be timed. It outlives the device.
  std::string_view optimized_ptx;
  /// For the clocks that the kernel can read: when it starts, and how fast the card's cycles go by.
  std::uint64_t start_ns = 0;
  double cycles_per_ns = 1;
  /// Answers the kernel's own CUDA calls. Without it they are unsupported.
  DeviceRuntime* runtime = nullptr;
  /// How many earlier launches were repeats, which the device never saw. They count towards %gridid.
  std::uint64_t launches_skipped = 0;
};

struct LaunchResult {
  /// The first error that a GPU would have met. CUDA calls such errors sticky: every later call returns them
  /// too.
  enum class Error : std::uint8_t { none, illegal_address, misaligned_address, assertion, trap };

  Error error = Error::none;
  /// The launch was given up, after a Timeout or Unsupported fault or a stop request, and the run must end.
  bool abandoned = false;
  std::uint64_t instructions = 0;
  std::string output;        ///< From printf.
  std::string error_output;  ///< From failed assertions, as CUDA words them.
  std::optional<HardwareRun> hardware;
  /// What a GPU takes for it without the lab's checks, as measured for this launch or an earlier one like it.
  std::optional<double> untouched_ms;

  /// How the first warp to read a clock went on to use it. In the simulator, each instruction is one cycle.
  struct ClockUse {
    WarpId warp;
    std::uint64_t first_cycle = 0;
    std::uint64_t last_cycle = 0;
    std::uint64_t reads = 0;
  };
  std::optional<ClockUse> clock_use;

  struct RefusedMalloc {
    SourceLine line;
    std::uint64_t bytes = 0;
  };
  std::optional<RefusedMalloc> refused_malloc;  ///< The first one that found the heap full.
};

struct KernelSymbol {
  ModuleId module = 0;
  std::string_view name;  ///< Mangled. It lasts as long as the device.
};

/// Runs PTX against a run's Memory.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceProperties& properties() const = 0;

  /// Allocates and initialises the module's variables, which are then wholly set.
  /// Throws an Error if the text is not PTX.
  virtual ModuleId load_module(std::string ptx) = 0;
  /// Names are mangled, as in the PTX.
  virtual std::optional<KernelInfo> find_kernel(ModuleId module, std::string_view name) = 0;
  virtual std::optional<std::uint64_t> find_variable(ModuleId module, std::string_view name) = 0;
  /// The kernel that device code knows by this address, if there is one.
  virtual std::optional<KernelSymbol> kernel_at(std::uint64_t /*address*/) const { return std::nullopt; }

  /// Gives all variables their initial values again, and empties the kernels' heap.
  virtual void reset() = 0;

  /// Runs a launch, whose shape the caller has checked, to its end.
  virtual LaunchResult launch(const LaunchRequest& request, Observer& observer) = 0;
  /// Returns how long such a copy between the host and the device takes, if this device measures that.
  virtual std::optional<MeasuredTime> time_copy(std::uint64_t /*bytes*/, bool /*to_device*/,
                                                bool /*pinned*/) {
    return std::nullopt;
  }
};

}  // namespace stridelab
