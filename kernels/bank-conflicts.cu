// Shared memory has 32 banks, and lanes that want different words of one bank take turns.
#include <cstdio>

#include "lab.h"

constexpr int lanes = 32;
constexpr int most_stride = 33;

__global__ void spread(int stride, int* out) {
  __shared__ int words[lanes * most_stride];
  int lane = threadIdx.x;
  words[lane * stride] = lane;
  __syncthreads();
  out[lane] = words[(lanes - 1 - lane) * stride];
}

int main() {
  const int stride = min(max(lab::param("stride", 8), 1), most_stride);

  int reversed[lanes];
  int* out;
  cudaMalloc(&out, sizeof reversed);
  spread<<<1, lanes>>>(stride, out);
  cudaMemcpy(reversed, out, sizeof reversed, cudaMemcpyDeviceToHost);

  int right = 0;
  for (int i = 0; i < lanes; ++i) right += reversed[i] == lanes - 1 - i;
  printf("%d of %d elements are right.\n", right, lanes);

  cudaFree(out);
}
