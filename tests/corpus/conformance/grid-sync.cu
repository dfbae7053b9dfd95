// A cooperative launch, sized by occupancy, whose blocks exchange values across grid-wide barriers.
#include <cooperative_groups.h>

#include <cstdio>

const int N = 700, THREADS = 64;
__global__ void smooth(int* a, int* b) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int round = 0; round < 4; round++) {
    const int* from = round % 2 ? b : a;
    int* to = round % 2 ? a : b;
    for (int i = grid.thread_rank(); i < N; i += grid.size()) to[i] = from[i] + from[N - 1 - i] / 3 + round;
    grid.sync();
  }
}

int main() {
  int *a, *b, each = 0;
  cudaMallocManaged(&a, N * sizeof(int));
  cudaMalloc(&b, N * sizeof(int));
  for (int i = 0; i < N; i++) a[i] = i * 7 % 101;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, smooth, THREADS, 0);
  void* arguments[] = {&a, &b};
  cudaLaunchCooperativeKernel((void*)smooth, each < 6 ? each : 6, THREADS, arguments);
  cudaDeviceSynchronize();
  long long sum = 0;
  for (int i = 0; i < N; i++) sum += (long long)a[i] * (i + 1);
  printf("sum %lld\n", sum);
  cudaFree(a);
  cudaFree(b);
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
  return 0;
}
