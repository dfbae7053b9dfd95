// A warp whose threads disagree runs both branches, one after the other.
// With "run" at 32, each warp agrees, and runs only one.
#include <cstdio>

#include "lab.h"

__global__ void branch(int n, int run, int* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i / run % 2 == 0) {
    out[i] = 2 * i;
  } else {
    out[i] = -i;
  }
}

int main() {
  const int n = lab::param("n", 128);
  const int threads = lab::param("threads", 64);
  const int run = max(lab::param("run", 4), 1);

  int* y = new int[n];
  int* out;
  cudaMalloc(&out, n * sizeof(int));
  branch<<<(n + threads - 1) / threads, threads>>>(n, run, out);
  cudaMemcpy(y, out, n * sizeof(int), cudaMemcpyDeviceToHost);

  int right = 0;
  for (int i = 0; i < n; ++i) right += y[i] == (i / run % 2 == 0 ? 2 * i : -i);
  printf("%d of %d elements are right.\n", right, n);

  cudaFree(out);
  delete[] y;
}
