// Matrix multiplication on tensor cores.
// All three sizes are multiples of 16.
#include <lab.h>
#include <mma.h>

using namespace nvcuda::wmma;

// The side of a fragment.
constexpr int TILE = 16;
// The warps in each block.
constexpr int WARPS = 4;

// One warp: corner (16 x 16) = the top
// left tile of A times that of B.
__global__ void one_tile(
    int k, int n, const half* a,
    const half* b, float* corner) {
  // Step 1: one tile
  // TODO: load two fragments, multiply
  // them, and store the result.
}

// C (m x n) = A (m x k) times B (k x n),
// with a warp for each tile of C.
__global__ void multiply(
    int m, int k, int n, const half* a,
    const half* b, float* c) {
  // Step 2: a warp for each tile
  // TODO: find this warp's tile, and add
  // up its products along k.
}

// Y = max(0, A times the transpose of W,
// plus the bias). W is n x k.
__global__ void layer(
    int m, int k, int n, const half* a,
    const half* w, const float* bias,
    float* y) {
  // Step 3: a whole layer
  // TODO: start from the bias, and clamp
  // the sums before storing them.
}

// The rest is written for you.
__global__ void to_halves(int count, const float* from, half* to) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = __float2half(from[i]);
}

int main() {
  const int m = TILE * lab::param("m_tiles", 2);
  const int k = TILE * lab::param("k_tiles", 2);
  const int n = TILE * lab::param("n_tiles", 3);
  float *float_a, *float_b, *bias, *corner, *c, *y;
  half *a, *b;
  cudaMallocManaged(&float_a, m * k * sizeof(float));
  cudaMallocManaged(&float_b, k * n * sizeof(float));
  cudaMallocManaged(&bias, m * n * sizeof(float));
  cudaMallocManaged(&corner, TILE * TILE * sizeof(float));
  cudaMallocManaged(&c, m * n * sizeof(float));
  cudaMallocManaged(&y, m * n * sizeof(float));
  cudaMalloc(&a, m * k * sizeof(half));
  cudaMalloc(&b, k * n * sizeof(half));
  lab::input("a", float_a, m * k);
  lab::input("b", float_b, k * n);
  lab::input("bias", bias, m * n);
  // A small function, written in place, that can use the variables of main.
  const auto convert = [&] {
    to_halves<<<m * k / 256, 256>>>(m * k, float_a, a);
    to_halves<<<k * n / 256, 256>>>(k * n, float_b, b);
  };
  const int blocks = (m / TILE * (n / TILE) + WARPS - 1) / WARPS;

  convert();
  one_tile<<<1, 32>>>(k, n, a, b, corner);
  cudaDeviceSynchronize();
  lab::result("corner", corner, TILE * TILE);

  convert();
  multiply<<<blocks, 32 * WARPS>>>(m, k, n, a, b, c);
  cudaDeviceSynchronize();
  lab::result("c", c, m * n);

  convert();  // The same numbers serve as W, in n rows of k.
  layer<<<blocks, 32 * WARPS>>>(m, k, n, a, b, bias, y);
  cudaDeviceSynchronize();
  lab::result("y", y, m * n);

  for (float* one : {float_a, float_b, bias, corner, c, y}) cudaFree(one);
  cudaFree(a);
  cudaFree(b);
}
