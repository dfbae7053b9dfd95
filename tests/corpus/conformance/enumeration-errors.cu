// Puts numbers that mean nothing into CUDA's enumerations, as a structure that was never cleared does.
#include <cstdio>
#include <cstring>

template <class Enumeration>
static void spoil(Enumeration& field) {
  memset(&field, 0x4D, sizeof field);
}

static void show(const char* what, cudaError_t error) {
  printf("%s: %s\n", what, cudaGetErrorName(error));
  cudaGetLastError();
}

static void texture(const char* what, void (*change)(cudaResourceDesc&, cudaTextureDesc&)) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaArray_t array;
  cudaMallocArray(&array, &format, 8, 8);
  resource.res.array.array = array;
  cudaTextureDesc sampling = {};
  change(resource, sampling);
  cudaTextureObject_t object = 0;
  show(what, cudaCreateTextureObject(&object, &resource, &sampling, nullptr));
  cudaFreeArray(array);
}

int main() {
  cudaError_t error;
  spoil(error);
  printf("%s; %s\n", cudaGetErrorName(error), cudaGetErrorString(error));

  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  spoil(format.f);
  cudaArray_t array;
  show("channel kind", cudaMallocArray(&array, &format, 8, 8));

  texture("nothing", [](auto&, auto&) {});
  texture("resource type", [](auto& resource, auto&) { spoil(resource.resType); });
  texture("filter mode", [](auto&, auto& sampling) { spoil(sampling.filterMode); });
  texture("read mode", [](auto&, auto& sampling) { spoil(sampling.readMode); });
  texture("address mode", [](auto&, auto& sampling) { spoil(sampling.addressMode[0]); });
  texture("unused address mode", [](auto&, auto& sampling) { spoil(sampling.addressMode[2]); });

  float host[4] = {}, *device;
  cudaMalloc(&device, sizeof host);
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(host, sizeof host, 4, 1);
  copy.dstPtr = make_cudaPitchedPtr(device, sizeof host, 4, 1);
  copy.extent = make_cudaExtent(sizeof host, 1, 1);
  spoil(copy.kind);
  show("direction", cudaMemcpy3D(&copy));
  cudaFree(device);
  return 0;
}
