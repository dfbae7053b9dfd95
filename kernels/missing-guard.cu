// A mistake that a GPU hides: the spare threads of the last block run past the end.
#include <cstdio>

#include "lab.h"

__global__ void add(int n, const int* x, int* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += x[i];  // Put "if (i < n)" before this.
}

int main() {
  const int n = lab::param("n", 100);
  const int blocks = lab::param("blocks", 7);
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
