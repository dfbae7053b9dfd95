// The cure for the race: nothing can come between an atomic's read and its write.
#include <cstdio>

#include "lab.h"

constexpr int bins = 4;

__global__ void tally(int n, const int* votes, int* totals) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    int bin = votes[i];
    atomicAdd(&totals[bin], 1);
  }
}

int main() {
  const int n = lab::param("n", 48);
  const int threads = lab::param("threads", 16);

  int* ballots = new int[n];
  for (int i = 0; i < n; ++i) ballots[i] = (i + i / 4) % bins;

  int *votes, *totals;
  cudaMalloc(&votes, n * sizeof(int));
  cudaMalloc(&totals, bins * sizeof(int));
  cudaMemcpy(votes, ballots, n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(totals, 0, bins * sizeof(int));
  tally<<<(n + threads - 1) / threads, threads>>>(n, votes, totals);
  int result[bins];
  cudaMemcpy(result, totals, sizeof result, cudaMemcpyDeviceToHost);

  int counted = 0;
  for (int total : result) counted += total;
  printf("%d of %d votes were counted.\n", counted, n);

  cudaFree(votes);
  cudaFree(totals);
  delete[] ballots;
}
