// Each result needs three inputs, so a block first loads its stretch and a halo around it.
#include <cstdio>

#include "lab.h"

constexpr int threads = 16;

__global__ void smooth(int n, const int* in, int* out) {
  __shared__ int window[threads + 2];
  int me = threadIdx.x;
  int i = blockIdx.x * threads + me;
  window[me + 1] = i < n ? in[i] : 0;
  if (me == 0) window[0] = i > 0 ? in[i - 1] : 0;
  if (me == threads - 1) window[me + 2] = i + 1 < n ? in[i + 1] : 0;
  __syncthreads();

  if (i < n) out[i] = window[me] + window[me + 1] + window[me + 2];
}

int main() {
  const int n = lab::param("n", 60);

  int* x = new int[n];
  int* y = new int[n];
  for (int i = 0; i < n; ++i) x[i] = i % 10;

  int *in, *out;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&out, n * sizeof(int));
  cudaMemcpy(in, x, n * sizeof(int), cudaMemcpyHostToDevice);
  smooth<<<(n + threads - 1) / threads, threads>>>(n, in, out);
  cudaMemcpy(y, out, n * sizeof(int), cudaMemcpyDeviceToHost);

  int right = 0;
  for (int i = 0; i < n; ++i) {
    right += y[i] == (i > 0 ? x[i - 1] : 0) + x[i] + (i + 1 < n ? x[i + 1] : 0);
  }
  printf("%d of %d sums are right.\n", right, n);

  cudaFree(in);
  cudaFree(out);
  delete[] x;
  delete[] y;
}
