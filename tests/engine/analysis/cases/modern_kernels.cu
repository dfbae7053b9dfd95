// Vector accesses, fragments, barrier objects and pipelines. See cases_test.cpp for what the marks mean.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "arrays.cuh"

#define FLOAT4(first) (*reinterpret_cast<float4*>(&(first)))

using namespace nvcuda::wmma;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__device__ int swizzle(int i) { return i ^ 4; }
__device__ float sum_of(float4 v) { return v.x + v.y + v.z + v.w; }

namespace vectors_through_registers {
// requests: 6
struct Box {
  float left, top, right, bottom;
};
__global__ void kernel(float* x, float* y) {
  const Box unrelated{0, 0, 1, 1};
  if (unrelated.left > unrelated.right) return;
  __shared__ __align__(16) float tile[128];
  const int t = threadIdx.x;
  FLOAT4(tile[swizzle(4 * t)]) = FLOAT4(x[4 * t]);
  __syncthreads();
  y[t] = sum_of(FLOAT4(tile[4 * t]));
  FLOAT4(x[4 * t]) = make_float4(1, 2, 3, 4);
  y[32 + t] = 0;
}
void run() {
  Arrays arrays;
  float sums[2], *y = arrays.unset<float>(64);
  kernel<<<1, 32>>>(arrays.numbers<float>(128), y);
  cudaMemcpy(sums, y, sizeof sums, cudaMemcpyDeviceToHost);
  if (sums[0] != 27 + 3 + 40 + 16 || sums[1] != 1 + 38 + 14 + 51) exit(1);
}
}  // namespace vectors_through_registers

namespace scalars_and_structs_stay_apart {
// requests: 9
struct Pair {
  float first, second;
};
__global__ void kernel(const float* x, float* y, Pair* pairs) {
  const float* own = x;
  y[threadIdx.x] = sum_of(make_float4(own[0], own[1], own[2], own[3]));
  pairs[32 + swizzle(threadIdx.x)] = pairs[threadIdx.x];
}
void run() {
  Arrays arrays;
  kernel<<<1, 32>>>(arrays.zeros<float>(4), arrays.unset<float>(32), arrays.zeros<Pair>(64));
}
}  // namespace scalars_and_structs_stay_apart

namespace struct_in_a_cast_need_not_be_aligned {
struct Quad {
  float a, b, c, d;
};
__global__ void kernel(float* x) { *reinterpret_cast<Quad*>(x + 5) = *reinterpret_cast<Quad*>(x + 1); }
void run() {
  Arrays arrays;
  kernel<<<1, 1>>>(arrays.zeros<float>(9));
}
}  // namespace struct_in_a_cast_need_not_be_aligned

#define FRAGMENTS                                    \
  fragment<matrix_a, 16, 16, 16, half, row_major> a; \
  fragment<matrix_b, 16, 16, 16, half, row_major> b; \
  fragment<accumulator, 16, 16, 16, float> sum

namespace factor_never_loaded {
// says: uses the fragment of the second factor before it has a value
// says: load_matrix_sync
__global__ void kernel(const half* x) {
  FRAGMENTS;
  fill_fragment(sum, 0.0f);
  load_matrix_sync(a, x, 16);
  mma_sync(sum, a, b, sum);  // expect: uninitialized-read
}
void run() {
  Arrays arrays;
  kernel<<<1, 32>>>(arrays.zeros<half>(256));
}
}  // namespace factor_never_loaded

namespace accumulator_stored_unfilled {
// says: came to the store
// says: fill_fragment
__global__ void kernel(float* c) {
  fragment<accumulator, 16, 16, 16, float> sum;
  store_matrix_sync(c, sum, 16, mem_row_major);  // expect: uninitialized-read
}
void run() {
  Arrays arrays;
  kernel<<<1, 32>>>(arrays.zeros<float>(256));
}
}  // namespace accumulator_stored_unfilled

namespace factor_loaded_from_unset_memory {
__global__ void kernel(const half* x) {
  FRAGMENTS;
  fill_fragment(sum, 0.0f);
  fill_fragment(b, 1.0f);
  load_matrix_sync(a, x, 16);  // expect: uninitialized-read
  mma_sync(sum, a, b, sum);
}
void run() {
  Arrays arrays;
  kernel<<<1, 32>>>(arrays.unset<half>(256));
}
}  // namespace factor_loaded_from_unset_memory

namespace barrier_counts_too_many {
// says: It expects 128 arrivals in each phase, and still lacks 64
// says: The block has only 64 threads
__global__ void kernel() {
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, 128);
  __syncthreads();
  barrier.arrive_and_wait();  // expect: timeout
}
void run() { kernel<<<3, 64>>>(); }
}  // namespace barrier_counts_too_many

namespace barrier_counts_one_too_few {
// says: It expects 63 arrivals in each phase, and still lacks 62
// says: the block has 64 threads
__global__ void kernel() {
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, 63);
  __syncthreads();
  barrier.arrive_and_wait();  // expect: timeout
}
void run() { kernel<<<1, 64>>>(); }
}  // namespace barrier_counts_one_too_few

namespace thread_skips_its_arrival {
// says: still lacks 4
// says: Look for a return
__global__ void kernel() {
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  if (threadIdx.x < 60) barrier.arrive_and_wait();  // expect: timeout
}
void run() { kernel<<<1, 64>>>(); }
}  // namespace thread_skips_its_arrival

namespace barrier_waits_for_long_work {
__global__ void kernel(unsigned* result) {
  __shared__ Barrier barrier;
  if (threadIdx.x == 0) init(&barrier, 64);
  __syncthreads();
  unsigned x = 1;
  for (int i = 0; threadIdx.x >= 32 && i < 600'000; ++i) x = 3 * x + i;
  barrier.arrive_and_wait();
  result[threadIdx.x] = x;
}
void run() {
  Arrays arrays;
  kernel<<<1, 64>>>(arrays.unset<unsigned>(64));
}
}  // namespace barrier_waits_for_long_work

namespace read_before_consumer_wait {
// says: consumer_wait()
__global__ void kernel(int* x) {
  __shared__ int tile[64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  const auto block = cooperative_groups::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  pipeline.producer_acquire();
  cuda::memcpy_async(block, tile, x, sizeof tile, pipeline);
  pipeline.producer_commit();
  x[64 + threadIdx.x] = tile[63 - threadIdx.x];  // expect: race
  pipeline.consumer_wait();
  pipeline.consumer_release();
}
void run() {
  Arrays arrays;
  kernel<<<1, 64>>>(arrays.zeros(128));
}
}  // namespace read_before_consumer_wait

namespace next_copy_overtakes_a_reader {
// says: has gone on to the next copy
__global__ void kernel(int* x) {
  __shared__ int tiles[2][64];
  const int t = threadIdx.x;
  int sum = 0;
  for (int i = -1; i < 3; ++i) {
    __pipeline_memcpy_async(&tiles[(i + 1) % 2][t], &x[t], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    if (i >= 0) sum += tiles[i % 2][63 - t];  // expect: race
  }
  __pipeline_wait_prior(0);
  x[64 + t] = sum;
}
void run() {
  Arrays arrays;
  kernel<<<1, 64>>>(arrays.zeros(128));
}
}  // namespace next_copy_overtakes_a_reader
