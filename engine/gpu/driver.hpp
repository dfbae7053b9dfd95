#pragma once

#include <cuda.h>

#include <string>

namespace stridelab::gpu {

// cuda.h's macros add the version to these names, so each member has the type that its symbol has.
#define STRIDELAB_DRIVER_FUNCTIONS(X)                                                                 \
  X(cuArray3DCreate)                                                                                  \
  X(cuArrayDestroy)                                                                                   \
  X(cuCtxSetCurrent) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDeviceGetCount) X(cuDeviceGetName)    \
      X(cuDevicePrimaryCtxRelease) X(cuDevicePrimaryCtxReset) X(cuDevicePrimaryCtxRetain)             \
          X(cuDeviceTotalMem) X(cuDriverGetVersion) X(cuGetErrorName) X(cuInit) X(cuLaunchKernel)     \
              X(cuMemAlloc) X(cuMemcpy3D) X(cuMemcpyDtoH) X(cuMemcpyHtoD) X(cuMemFree)                \
                  X(cuModuleGetFunction) X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuTexObjectCreate) \
                      X(cuTexObjectDestroy)

/// NVIDIA's driver, loaded at run time so that one build serves machines with and without it.
struct Driver {
  /// Throws an Error that says what to do if there is no driver or no GPU.
  explicit Driver(const std::string& library = "libcuda.so.1");

  /// Throws an Error that names `attempt`, such as "copy to the GPU", unless `result` is success.
  void check(CUresult result, const std::string& attempt) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration's name
#define STRIDELAB_MEMBER(name) decltype(&::name) name = nullptr;
  STRIDELAB_DRIVER_FUNCTIONS(STRIDELAB_MEMBER)
#undef STRIDELAB_MEMBER
};

}  // namespace stridelab::gpu
