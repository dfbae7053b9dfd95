// Misuses copies, frees, symbols, events and launches harmlessly, and prints the name of each error.
#include <cstdio>
#include <cstdlib>

__constant__ int weights[4];
__global__ void __launch_bounds__(64) bounded(int* p) { *p = 1; }
__global__ void plain(int* p) { *p = 2; }

static void show(const char* what, cudaError_t error) {
  printf("%s: %s\n", what, cudaGetErrorName(error));
  cudaGetLastError();
}

static void copies(int* d, int* e, int* pinned, int* managed) {
  static int h[256], g[256];
  show("host to device, called device to host", cudaMemcpy(d, h, 64, cudaMemcpyDeviceToHost));
  show("device to host, called host to device", cudaMemcpy(h, d, 64, cudaMemcpyHostToDevice));
  show("device to device, called host to device", cudaMemcpy(e, d, 64, cudaMemcpyHostToDevice));
  show("device to device, called device to host", cudaMemcpy(e, d, 64, cudaMemcpyDeviceToHost));
  show("device to device, called host to host", cudaMemcpy(e, d, 64, cudaMemcpyHostToHost));
  show("host to device, called device to device", cudaMemcpy(d, h, 64, cudaMemcpyDeviceToDevice));
  show("host to device, called host to host", cudaMemcpy(d, h, 64, cudaMemcpyHostToHost));
  show("host to host, called host to device", cudaMemcpy(g, h, 64, cudaMemcpyHostToDevice));
  show("host to host, called device to host", cudaMemcpy(g, h, 64, cudaMemcpyDeviceToHost));
  show("device to pinned, called host to device", cudaMemcpy(pinned, d, 64, cudaMemcpyHostToDevice));
  show("pinned to device, called device to host", cudaMemcpy(d, pinned, 64, cudaMemcpyDeviceToHost));
  show("host to managed, called host to host", cudaMemcpy(managed, h, 64, cudaMemcpyHostToHost));
  show("managed to host, called host to device", cudaMemcpy(h, managed, 64, cudaMemcpyHostToDevice));
  show("one int past the end", cudaMemcpy(d, h, 404, cudaMemcpyHostToDevice));
  show("from the middle, past the end", cudaMemcpy(h, d + 50, 400, cudaMemcpyDeviceToHost));
  show("from null", cudaMemcpy(d, nullptr, 64, cudaMemcpyHostToDevice));
  show("rows wider than their pitch", cudaMemcpy2D(d, 16, h, 32, 32, 2, cudaMemcpyHostToDevice));
  show("fill past the end", cudaMemset(d, 0, 404));
  show("fill of a host array", cudaMemset(h, 0, 64));
  show("fill of rows wider than their pitch", cudaMemset2D(d, 16, 0, 32, 2));
  show("symbol past its end", cudaMemcpyToSymbol(weights, h, 20));
  show("symbol that is none", cudaMemcpyToSymbol(h, g, 4));
  show("symbol in the wrong direction", cudaMemcpyToSymbol(weights, h, 4, 0, cudaMemcpyDeviceToHost));
  show("symbol as a pointer", cudaMemcpy(weights, h, 4, cudaMemcpyHostToDevice));
}

static void events() {
  cudaEvent_t never, done, untimed;
  cudaEventCreate(&never);
  cudaEventCreate(&done);
  cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
  cudaEventRecord(done);
  cudaEventRecord(untimed);
  cudaDeviceSynchronize();
  float ms;
  show("time from an event never recorded", cudaEventElapsedTime(&ms, never, done));
  show("time from an untimed event", cudaEventElapsedTime(&ms, untimed, done));
  show("query of an event never recorded", cudaEventQuery(never));
  show("wait for an event never recorded", cudaStreamWaitEvent(0, never));
  show("record of null", cudaEventRecord(nullptr));
  show("destroy of the default stream", cudaStreamDestroy(0));
  show("capture of the default stream", cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
}

int main() {
  int *d, *e, *pinned, *managed, *alias;
  cudaMalloc(&d, 400);
  cudaMalloc(&e, 400);
  cudaMallocHost(&pinned, 400);
  cudaMallocManaged(&managed, 400);
  cudaMemset(d, 0, 400);
  copies(d, e, pinned, managed);
  events();
  bounded<<<1, 128>>>(d);
  show("more threads than the launch bounds", cudaGetLastError());
  plain<<<1, dim3(32, 33)>>>(d);
  show("32 by 33 threads", cudaGetLastError());
  plain<<<1, 0>>>(d);
  show("no threads", cudaGetLastError());
  void* arguments[] = {&d};
  show("cooperative grid too large", cudaLaunchCooperativeKernel((void*)plain, 1 << 20, 256, arguments));
  int* heap = (int*)malloc(400);
  show("device pointer of unpinned memory", cudaHostGetDevicePointer(&alias, heap, 0));
  show("unregister of unregistered memory", cudaHostUnregister(heap));
#if CUDART_VERSION >= 13000
  show("prefetch of device memory", cudaMemPrefetchAsync(d, 400, {cudaMemLocationTypeDevice, 0}, 0));
#else
  show("prefetch of device memory", cudaMemPrefetchAsync(d, 400, 0));
#endif
  show("managed of no bytes", cudaMallocManaged(&alias, 0));
  show("free of the middle", cudaFree(d + 8));
  show("free of pinned memory", cudaFree(pinned));
  show("host free of device memory", cudaFreeHost(e));
  show("host free of malloc memory", cudaFreeHost(heap));
  cudaFree(d);
  show("copy from freed memory", cudaMemcpy(heap, d, 64, cudaMemcpyDeviceToHost));
  return 0;
}
