// Each half of the array has a stream. Work keeps its order within a stream, and on a GPU
// one stream's copy can overlap the other's kernel.
#include <cstdio>

#include "lab.h"

__global__ void twice(int n, int* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] *= 2;
}

int main() {
  const int n = lab::param("n", 64);
  const int threads = lab::param("threads", 16);

  // Only a copy from pinned memory is sure to leave the host free.
  int *x, *dx;
  cudaMallocHost(&x, n * sizeof(int));
  cudaMalloc(&dx, n * sizeof(int));
  for (int i = 0; i < n; ++i) x[i] = i;

  cudaStream_t streams[2];
  for (int s = 0; s < 2; ++s) {
    cudaStreamCreate(&streams[s]);
    const int first = s * n / 2;
    const int count = (s + 1) * n / 2 - first;
    const size_t bytes = count * sizeof(int);
    const int blocks = max((count + threads - 1) / threads, 1);
    cudaMemcpyAsync(dx + first, x + first, bytes, cudaMemcpyHostToDevice, streams[s]);
    twice<<<blocks, threads, 0, streams[s]>>>(count, dx + first);
    cudaMemcpyAsync(x + first, dx + first, bytes, cudaMemcpyDeviceToHost, streams[s]);
  }
  cudaDeviceSynchronize();

  int right = 0;
  for (int i = 0; i < n; ++i) right += x[i] == 2 * i;
  printf("%d of %d elements are right.\n", right, n);

  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaFree(dx);
  cudaFreeHost(x);
}
