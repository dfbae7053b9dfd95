// One block covers any n, by stepping its own width.
// A second block would do the same work again.
#include <cstdio>

#include "lab.h"

__global__ void add(int n, const int* x, int* y) {
  int stride = blockDim.x;
  for (int i = threadIdx.x; i < n; i += stride) {
    y[i] += x[i];
  }
}

int main() {
  const int n = lab::param("n", 128);
  const int blocks = lab::param("blocks", 1);
  const int threads = lab::param("threads", 16);

  int* x = new int[n];
  int* y = new int[n];
  for (int i = 0; i < n; ++i) {
    x[i] = i;
    y[i] = 100;
  }

  const size_t bytes = n * sizeof(int);
  int *dx, *dy;
  cudaMalloc(&dx, bytes);
  cudaMalloc(&dy, bytes);
  cudaMemcpy(dx, x, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dy, y, bytes, cudaMemcpyHostToDevice);
  add<<<blocks, threads>>>(n, dx, dy);
  cudaMemcpy(y, dy, bytes, cudaMemcpyDeviceToHost);

  int right = 0;
  for (int i = 0; i < n; ++i) right += y[i] == 100 + i;
  printf("%d of %d sums are right.\n", right, n);

  cudaFree(dx);
  cudaFree(dy);
  delete[] x;
  delete[] y;
}
