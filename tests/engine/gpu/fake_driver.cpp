// Stands in for libcuda.so.1, as far as a launch that goes wrong. $FAKE_DRIVER says what is wrong with it.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include <cuda.h>
#include <unistd.h>

#include "device/address_space.h"

namespace {

// A laptop's card, of which the display has taken some.
constexpr std::size_t memory_bytes = std::size_t{4} << 30;
constexpr std::size_t free_bytes = std::size_t{3} << 30;

bool is(std::string_view fault) {
  const char* wanted = std::getenv("FAKE_DRIVER");
  return wanted != nullptr && fault == wanted;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the driver's names
extern "C" {

CUresult cuDriverGetVersion(int* version) {
  *version = is("CUDA 12") ? 12040 : CUDA_VERSION;
  if (is("old")) *version = 11040;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned /*flags*/) { return is("no card") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }

CUresult cuDeviceGetCount(int* count) {
  *count = 2;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int number) {
  *device = number;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  std::strncpy(name, device == 0 ? "new card" : "old card", length);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  *value = device == 0 ? 8 : 6;
  if (attribute == CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR) *value = 65536;
  if (attribute == CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) *value = is("watchdog") ? 1 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) {
  *bytes = memory_bytes;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* /*context*/, CUdevice /*device*/) {
  if (is("crash")) std::_Exit(1);
  while (is("stuck")) ::pause();
  if (is("full")) return CUDA_ERROR_OUT_OF_MEMORY;
  return is("busy") ? CUDA_ERROR_DEVICE_UNAVAILABLE : CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  // Windows' driver hands out addresses like these, far below the program's.
  constexpr CUdeviceptr first = 0x5'0000'0000;
  static std::size_t taken = 0;
  *address = first + taken;
  taken += (bytes + 511) / 512 * 512;
  return taken > free_bytes ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* /*from*/, std::size_t /*bytes*/) {
  return to >= STRIDELAB_DEVICE_BEGIN ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = free_bytes;
  *total = memory_bytes;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule* /*module*/, const void* ptx, unsigned count, CUjit_option* options,
                            void** /*values*/) {
  if (!is("CUDA 12")) return CUDA_SUCCESS;
  if (std::count(options, options + count, CU_JIT_SPLIT_COMPILE) != 0) return CUDA_ERROR_INVALID_VALUE;
  return std::strstr(static_cast<const char*>(ptx), ".version 8.4\n") != nullptr
             ? CUDA_SUCCESS
             : CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
}

CUresult cuEventSynchronize(CUevent /*event*/) {
  while (is("hang")) ::pause();
  return is("watchdog") ? CUDA_ERROR_LAUNCH_TIMEOUT : CUDA_ERROR_LAUNCH_FAILED;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  if (error == CUDA_ERROR_LAUNCH_FAILED) *name = "CUDA_ERROR_LAUNCH_FAILED";
  return CUDA_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming)
