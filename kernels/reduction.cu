// Each block adds up its share in shared memory, halving what is left at each barrier.
#include <cstdio>

#include "lab.h"

constexpr int threads = 16;  // A power of two.

__global__ void sum(int n, const int* in, int* sums) {
  __shared__ int partial[threads];
  int me = threadIdx.x;
  int i = blockIdx.x * threads + me;
  partial[me] = i < n ? in[i] : 0;
  __syncthreads();

  for (int half = threads / 2; half > 0; half /= 2) {
    if (me < half) partial[me] += partial[me + half];
    __syncthreads();
  }
  if (me == 0) sums[blockIdx.x] = partial[0];
}

int main() {
  const int n = lab::param("n", 48);
  const int blocks = (n + threads - 1) / threads;

  int* numbers = new int[n];
  int* results = new int[blocks];
  int expected = 0;
  for (int i = 0; i < n; ++i) {
    numbers[i] = i % 9 + 1;
    expected += numbers[i];
  }

  int *in, *sums;
  cudaMalloc(&in, n * sizeof(int));
  cudaMalloc(&sums, blocks * sizeof(int));
  cudaMemcpy(in, numbers, n * sizeof(int), cudaMemcpyHostToDevice);
  sum<<<blocks, threads>>>(n, in, sums);
  cudaMemcpy(results, sums, blocks * sizeof(int), cudaMemcpyDeviceToHost);

  int total = 0;
  for (int block = 0; block < blocks; ++block) total += results[block];
  printf("The sum is %d, and should be %d.\n", total, expected);

  cudaFree(in);
  cudaFree(sums);
  delete[] numbers;
  delete[] results;
}
