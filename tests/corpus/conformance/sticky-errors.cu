// A kernel's fault sticks: shows which later calls return it.
#include <cstdio>

__global__ void store(int* p) { *p = 1; }
static void show(const char* what, cudaError_t error) { printf("%s: %s\n", what, cudaGetErrorName(error)); }

int main() {
  int *d, *other, host = 7, number;
  cudaDeviceProp properties;
  cudaStream_t stream;
  cudaMalloc(&d, sizeof host);
  cudaMemset(d, 0, sizeof host);
  store<<<1, 1>>>(nullptr);
  show("copy", cudaMemcpy(&host, d, sizeof host, cudaMemcpyDeviceToHost));
  printf("host value %d\n", host);
  show("last error", cudaGetLastError());
  show("last error again", cudaGetLastError());
  show("synchronize", cudaDeviceSynchronize());
  show("peek", cudaPeekAtLastError());
  show("malloc", cudaMalloc(&other, 4));
  show("memset", cudaMemset(d, 0, 4));
  show("stream", cudaStreamCreate(&stream));
  show("free", cudaFree(d));
  show("device count", cudaGetDeviceCount(&number));
  show("get device", cudaGetDevice(&number));
  show("properties", cudaGetDeviceProperties(&properties, 0));
  cudaGetLastError();
  store<<<1, 1>>>(d);
  show("launch", cudaGetLastError());
  return 0;
}
