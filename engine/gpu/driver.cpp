#include "gpu/driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "support/error.hpp"

namespace stridelab::gpu {

Driver::Driver(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error("No NVIDIA driver is installed here");
#define STRIDELAB_QUOTED(symbol) #symbol
#define STRIDELAB_LOAD(name) name = reinterpret_cast<decltype(name)>(dlsym(handle, STRIDELAB_QUOTED(name)));
  STRIDELAB_DRIVER_FUNCTIONS(STRIDELAB_LOAD)
  check(cuInit(0), "start the driver");
}

void Driver::check(CUresult result, const std::string& attempt) const {
  if (result == CUDA_SUCCESS) return;
  const char* name = "an unknown error";
  cuGetErrorName(result, &name);
  throw Error(fmt::format("The NVIDIA driver could not {}: {}.", attempt, name));
}

}  // namespace stridelab::gpu
