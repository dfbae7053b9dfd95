// The tile is turned in shared memory, so a warp both reads and writes along rows.
#include <cstdio>

#include "lab.h"

constexpr int side = 32;

__global__ void transpose(int n, const int* in, int* out) {
  // Without the + 1, a whole column lies in one bank.
  __shared__ int tile[side][side + 1];
  int x = threadIdx.x;
  int y = threadIdx.y;

  int column = blockIdx.x * side + x;
  int row = blockIdx.y * side + y;
  if (row < n && column < n) tile[y][x] = in[row * n + column];
  __syncthreads();

  column = blockIdx.y * side + x;
  row = blockIdx.x * side + y;
  if (row < n && column < n) out[row * n + column] = tile[x][y];
}

int main() {
  const int n = lab::param("n", 64);

  int* a = new int[n * n];
  int* b = new int[n * n];
  for (int i = 0; i < n * n; ++i) a[i] = i;

  const size_t bytes = n * n * sizeof(int);
  int *in, *out;
  cudaMalloc(&in, bytes);
  cudaMalloc(&out, bytes);
  cudaMemcpy(in, a, bytes, cudaMemcpyHostToDevice);
  const int tiles = (n + side - 1) / side;
  transpose<<<dim3(tiles, tiles), dim3(side, side)>>>(n, in, out);
  cudaMemcpy(b, out, bytes, cudaMemcpyDeviceToHost);

  int right = 0;
  for (int i = 0; i < n * n; ++i) right += b[i] == a[i % n * n + i / n];
  printf("%d of %d elements are right.\n", right, n * n);

  cudaFree(in);
  cudaFree(out);
  delete[] a;
  delete[] b;
}
