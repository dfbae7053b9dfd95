// Each array has a stream. Work keeps its order within a stream, and on a GPU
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
  const int blocks = (n + threads - 1) / threads;

  // Only a copy of pinned memory is sure to leave the host free.
  const size_t bytes = n * sizeof(int);
  int *x, *y, *dx, *dy;
  cudaMallocHost(&x, bytes);
  cudaMallocHost(&y, bytes);
  cudaMalloc(&dx, bytes);
  cudaMalloc(&dy, bytes);
  for (int i = 0; i < n; ++i) {
    x[i] = i;
    y[i] = -i;
  }

  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaMemcpyAsync(dx, x, bytes, cudaMemcpyHostToDevice, first);
  cudaMemcpyAsync(dy, y, bytes, cudaMemcpyHostToDevice, second);
  twice<<<blocks, threads, 0, first>>>(n, dx);
  twice<<<blocks, threads, 0, second>>>(n, dy);
  cudaMemcpyAsync(x, dx, bytes, cudaMemcpyDeviceToHost, first);
  cudaMemcpyAsync(y, dy, bytes, cudaMemcpyDeviceToHost, second);
  cudaDeviceSynchronize();

  int right = 0;
  for (int i = 0; i < n; ++i) right += x[i] == 2 * i && y[i] == -2 * i;
  printf("%d of %d pairs are right.\n", right, n);

  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
  cudaFree(dx);
  cudaFree(dy);
  cudaFreeHost(x);
  cudaFreeHost(y);
}
