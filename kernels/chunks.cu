// Each thread takes one stretch of the array, as threads on a CPU would.
// The sums are right, but neighbouring threads reach far apart.
#include <cstdio>

#include "lab.h"

__global__ void add(int n, const int* x, int* y) {
  int me = blockIdx.x * blockDim.x + threadIdx.x;
  int threads = gridDim.x * blockDim.x;
  int each = (n + threads - 1) / threads;
  for (int i = me * each; i < (me + 1) * each && i < n; ++i) {
    y[i] += x[i];
  }
}

int main() {
  const int n = lab::param("n", 100);
  const int blocks = lab::param("blocks", 3);
  const int threads = lab::param("threads", 8);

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
