#pragma once

#include <cuda.h>

#include <string>

// cuda.h names a version of this function that drivers before CUDA 12.8 lack. Every driver has the first.
#undef cuEventElapsedTime
// NOLINTNEXTLINE(readability-identifier-naming): the driver's name
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);

namespace stridelab::gpu {

// cuda.h's macros add the version to these names, so each member has the type that its symbol has.
// clang-format off
#define STRIDELAB_DRIVER_FUNCTIONS(X) \
  X(cuArray3DCreate) X(cuArrayDestroy) X(cuCtxSetCurrent) X(cuCtxSetLimit) X(cuDeviceGet) \
  X(cuDeviceGetAttribute) X(cuDeviceGetCount) X(cuDeviceGetName) X(cuDevicePrimaryCtxRetain) \
  X(cuDeviceTotalMem) X(cuDriverGetVersion) X(cuEventCreate) X(cuEventElapsedTime) X(cuEventRecord) \
  X(cuEventSynchronize) X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuGetErrorName) X(cuInit) \
  X(cuLaunchKernel) X(cuMemAlloc) X(cuMemcpy3D) X(cuMemcpyDtoD) X(cuMemcpyDtoH) X(cuMemcpyHtoD) X(cuMemFree) \
  X(cuMemGetInfo) X(cuMemHostRegister) X(cuMemHostUnregister) X(cuModuleGetFunction) X(cuModuleGetGlobal) \
  X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  X(cuTexObjectCreate) X(cuTexObjectDestroy)
// clang-format on

/// NVIDIA's driver, loaded at run time so that one build serves machines with and without it.
struct Driver {
  /// Throws an Error that says what to do if there is no driver, too old a one, or no GPU.
  Driver();

  /// Throws an Error that names `attempt`, such as "copy to the GPU", unless `result` is success.
  void check(CUresult result, const std::string& attempt) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration's name
#define STRIDELAB_MEMBER(name) decltype(&::name) name = nullptr;
  STRIDELAB_DRIVER_FUNCTIONS(STRIDELAB_MEMBER)
#undef STRIDELAB_MEMBER

  int version = 0;  ///< The newest CUDA that it supports, such as 12040 for 12.4.
};

/// A driver refuses PTX that is marked with a version newer than its own, even if it knows every instruction
/// in it. This returns the text marked with the newest version that a driver of CUDA 12 takes.
std::string ptx_for_driver(std::string ptx, int driver_version);

}  // namespace stridelab::gpu
