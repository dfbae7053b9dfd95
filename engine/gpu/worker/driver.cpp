#include "gpu/worker/driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "gpu/card.hpp"

namespace stridelab::gpu {
namespace {

constexpr int oldest_driver = 12000;

constexpr std::array kernel_faults{CUDA_ERROR_ILLEGAL_ADDRESS,      CUDA_ERROR_ASSERT,
                                   CUDA_ERROR_HARDWARE_STACK_ERROR, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                                   CUDA_ERROR_MISALIGNED_ADDRESS,   CUDA_ERROR_INVALID_ADDRESS_SPACE,
                                   CUDA_ERROR_INVALID_PC,           CUDA_ERROR_LAUNCH_FAILED};

std::string version_name(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

[[noreturn]] void throw_too_old(const std::string& supported) {
  throw Error(
      fmt::format("The NVIDIA driver is too old: it supports {}, and the lab needs CUDA {} or later. Update "
                  "the driver, or run on the simulator.",
                  supported, version_name(oldest_driver)));
}

}  // namespace

Driver::Driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw Error(
        "No NVIDIA driver is installed here. Install one if the machine has an NVIDIA GPU, or run on the "
        "simulator.");
  }
  bool has_all = true;
#define STRIDELAB_QUOTED(symbol) #symbol
#define STRIDELAB_LOAD(name)                                                         \
  (name) = reinterpret_cast<decltype(name)>(dlsym(library, STRIDELAB_QUOTED(name))); \
  has_all = has_all && (name) != nullptr;
  STRIDELAB_DRIVER_FUNCTIONS(STRIDELAB_LOAD)

  if (cuDriverGetVersion == nullptr || cuDriverGetVersion(&version) != CUDA_SUCCESS)
    throw_too_old("no known version");
  if (version < oldest_driver || !has_all) throw_too_old("CUDA " + version_name(version));
  check(cuInit(0), "start");
}

void Driver::check(CUresult result, const std::string& attempt) const {
  switch (result) {
    case CUDA_SUCCESS: return;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_STUB_LIBRARY:
      throw Error(
          "The NVIDIA driver finds no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES, or run on the "
          "simulator.");
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      throw Error(
          "The NVIDIA driver was updated while it was in use. Restart the machine, or run on the simulator.");
    case CUDA_ERROR_OUT_OF_MEMORY:
      throw Error(
          "The GPU's memory is full. Close the other programs that nvidia-smi lists, use a smaller size, or "
          "run on the simulator.");
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
      throw Error(
          "Another program has the GPU to itself. Wait for it to end, choose another GPU, or run on the "
          "simulator.");
    case CUDA_ERROR_LAUNCH_TIMEOUT:
      throw WatchdogReset(
          "The system reset the GPU, because it kept its display waiting. Run on the simulator.");
    default: break;
  }
  const char* name = "an unknown error";
  cuGetErrorName(result, &name);
  if (std::ranges::count(kernel_faults, result) != 0) throw KernelFault(name);
  throw Error(fmt::format("The NVIDIA driver could not {}: {}.", attempt, name));
}

std::string ptx_for_driver(std::string ptx, int driver_version) {
  constexpr std::string_view directive = ".version ";
  const std::size_t start = ptx.find(directive);
  if (driver_version >= 13000 || start == std::string::npos) return ptx;
  // CUDA 12.N came with PTX 8.N, until 12.6 brought no new version.
  const int minor = driver_version % 1000 / 10;
  return ptx.replace(start, ptx.find('\n', start + 1) - start,
                     fmt::format("{}8.{}", directive, minor < 6 ? minor : minor - 1));
}

}  // namespace stridelab::gpu
