// Scenes about launches from kernels. A line that is marked "// KIND: WORDS" must be its scene's only error,
// and a scene with no mark is correct.
#include <cstdio>
#include <cstdlib>

#include "scenes.h"

int* data;

__global__ void put(int* at, int value) { *at = value; }
__global__ void copy_one(int* to, const int* from) { *to = *from; }

__global__ void reads_result(int* x) {
  put<<<1, 1>>>(x, 5);
  x[1] = x[0];  // race: cudaStreamTailLaunch
}
void parent_reads_result() { reads_result<<<1, 1>>>(data); }

__global__ void reads_unset_result(int* x) {
  put<<<1, 1>>>(x, 5);
  __syncthreads();
  printf("%d\n", x[0]);  // race: while its child may be writing it
}
void unset_read_is_merged() {
  int* fresh;
  cudaMalloc(&fresh, sizeof(int));
  reads_unset_result<<<1, 1>>>(fresh);
  cudaFree(fresh);
}

__global__ void writes_late(int* x) {
  copy_one<<<1, 1>>>(x + 1, x);
  x[0] = 7;  // race: Write it before the launch
}
void parent_writes_late() { writes_late<<<1, 1>>>(data); }

__global__ void lacks_barrier(int* x) {
  x[threadIdx.x] = 1;  // race: Put __syncthreads() between
  if (threadIdx.x == 63) copy_one<<<1, 1>>>(x + 64, x + 5);
}
void barrier_missing() { lacks_barrier<<<1, 64>>>(data); }

__global__ void uses_other_block(int* x) {
  x[blockIdx.x] = 1;  // race: The write is in another block
  __syncthreads();
  if (blockIdx.x == 1) copy_one<<<1, 1>>>(x + 64, x);
}
void other_block() { uses_other_block<<<2, 1>>>(data); }

__global__ void waits_properly(int* x) {
  x[blockIdx.x * 40 + threadIdx.x] = 1;
  if (threadIdx.x >= 34) return;
  __syncwarp(__activemask());
  if (threadIdx.x == 0) copy_one<<<1, 1>>>(x + 100 + blockIdx.x, x + blockIdx.x * 40 + 31);
  if (threadIdx.x == 0 && blockIdx.x == 0) copy_one<<<1, 1, 0, cudaStreamTailLaunch>>>(x + 102, x + 79);
}
void warp_and_tail() { waits_properly<<<2, 40>>>(data); }

__global__ void bump(int* at) {
  *at += 1;  // race: Two child grids use data
}
__global__ void bump_from_blocks(int* x) { bump<<<1, 1>>>(x); }
void siblings_in_two_blocks() { bump_from_blocks<<<2, 1>>>(data); }

__global__ void take(int* to, const int* from) {
  *to = *from;  // race: does not wait for the first
}
__global__ void relay(int* x) { put<<<1, 1>>>(x, 3); }
__global__ void lacks_event(int* x) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  relay<<<1, 1, 0, stream>>>(x);
  take<<<1, 1>>>(x + 1, x);
  cudaStreamDestroy(stream);
}
void cousins_without_event() { lacks_event<<<1, 1>>>(data); }

__global__ void set_byte(char* at) { *at = 1; }
__global__ void raise_top(int* top, int value) {
  if (value > *top) atomicMax(top, value);
}
__global__ void shares_harmlessly(int* x) {
  set_byte<<<1, 1, 0, cudaStreamFireAndForget>>>(reinterpret_cast<char*>(x) + threadIdx.x);
  raise_top<<<1, 1, 0, cudaStreamFireAndForget>>>(x + 8, threadIdx.x);
  put<<<1, 1, 0, cudaStreamFireAndForget>>>(x + 9, 1);
}
void bytes_atomics_and_same_values() { shares_harmlessly<<<1, 4>>>(data); }

__global__ void add_under_lock(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  *total += 1;
  __threadfence();
  atomicExch(lock, 0);
}
__global__ void start_lockers(int* x) { add_under_lock<<<1, 1>>>(x, x + 1); }
void lock_between_grids() { start_lockers<<<3, 1>>>(data); }

__global__ void reads_fill(int* x) {
  cudaMemsetAsync(x, 1, 8);
  x[4] = x[1];  // race: cudaMemsetAsync may be writing it
}
void fill_not_awaited() { reads_fill<<<1, 1>>>(data); }

__global__ void copies_too_much(int* x) {
  cudaMemcpyAsync(x + 120, x, 64, cudaMemcpyDeviceToDevice);  // bad-copy: reaches outside data
}
void copy_overruns() { copies_too_much<<<1, 1>>>(data); }

__device__ __noinline__ int* disguised(int* pointer) { return pointer; }

__global__ void passes_shared(int* x) {
  __shared__ int tile[4];
  tile[0] = 1;
  copy_one<<<1, 1>>>(x, disguised(tile));  // host-pointer-on-device: its parent's shared memory
}
void shared_pointer() { passes_shared<<<1, 1>>>(data); }

__global__ void passes_local() {
  int result[2];
  put<<<1, 1>>>(disguised(result), 1);  // host-pointer-on-device: local memory as at
}
void local_pointer() { passes_local<<<1, 1>>>(); }

__global__ void launches_nothing(int* x) {
  put<<<threadIdx.x / 32, 1>>>(x, 1);  // bad-launch: the host is never told
}
void empty_grid() {
  launches_nothing<<<1, 8>>>(data);
  if (cudaDeviceSynchronize() != cudaSuccess) exit(1);
}

__global__ void overruns(int* x) {
  x[threadIdx.x] = 1;  // out-of-bounds: data[128]
}
__global__ void launches_overrun(int* x) { overruns<<<1, 129>>>(x); }
void child_overruns() { launches_overrun<<<1, 1>>>(data); }

__global__ void spins(volatile int* x) {
  put<<<1, 1>>>(const_cast<int*>(x), 1);
  while (*x == 0) continue;  // timeout: waits for a child
}
void parent_spins() { spins<<<1, 1>>>(data); }

__global__ void counts_spins(volatile int* x) {
  put<<<1, 1, 0, cudaStreamTailLaunch>>>(const_cast<int*>(x), 1);
  int spins = 0;
  while (*x == 0) ++spins;  // timeout: waits for a child that cannot start
  x[1] = spins;
}
void parent_counts_spins() { counts_spins<<<1, 1>>>(data); }

__global__ void again() {
  again<<<1, 1, 0, cudaStreamTailLaunch>>>();  // timeout: again goes on launching kernels
}
void endless_tail() { again<<<1, 1>>>(); }

__global__ void deeper() {
  deeper<<<1, 1>>>();  // bad-launch: The recursion was 2049 generations deep
}
void endless_recursion() { deeper<<<1, 1>>>(); }

__global__ void nothing() {}
__global__ void all_launch() {
  nothing<<<1, 1>>>();  // bad-launch: found 32 others already waiting
}
void too_many_at_once() {
  cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 1);
  all_launch<<<1, 33>>>();
}

__global__ void launches_in_loop(int tails) {
  for (int i = 0; i < 40; ++i) nothing<<<1, 1>>>();
  if (tails > 0) launches_in_loop<<<1, 1, 0, cudaStreamTailLaunch>>>(tails - 1);
}
void loops_and_tails_make_room() {
  cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 32);
  launches_in_loop<<<1, 1>>>(40);
}

__global__ void launches_put(int* x) { put<<<1, 1>>>(x, 1); }
void host_does_not_wait() {
  int* managed;
  cudaMallocManaged(&managed, sizeof(int));
  launches_put<<<1, 1>>>(managed);
  printf("%d\n", *managed);  // missing-sync: put (line
  cudaFree(managed);
}

void host_waits_for_event() {
  int* managed;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaMallocManaged(&managed, sizeof(int));
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  launches_put<<<1, 1, 0, stream>>>(managed);
  cudaEventRecord(event, stream);
  cudaEventSynchronize(event);
  if (*managed != 1) exit(1);
  cudaFree(managed);
}

__global__ void defined_later(int* x);

__global__ void fan_out(int* x) {
  if (threadIdx.x % 2 == 1) relay<<<1, 1>>>(x + blockIdx.x);
  if (threadIdx.x == 0 && blockIdx.x == 0) defined_later<<<1, 1, 0, cudaStreamTailLaunch>>>(x);
}
__global__ __launch_bounds__(32) void defined_later(int* x) { x[2] = x[1]; }
void family() { fan_out<<<2, 4>>>(data); }

int main(int, char** arguments) {
  cudaMalloc(&data, 128 * sizeof(int));
  cudaMemset(data, 0, 128 * sizeof(int));
  const int status =
      play(arguments, SCENE(parent_reads_result), SCENE(unset_read_is_merged), SCENE(parent_writes_late),
           SCENE(barrier_missing), SCENE(other_block), SCENE(warp_and_tail), SCENE(siblings_in_two_blocks),
           SCENE(cousins_without_event), SCENE(bytes_atomics_and_same_values), SCENE(lock_between_grids),
           SCENE(fill_not_awaited), SCENE(copy_overruns), SCENE(shared_pointer), SCENE(local_pointer),
           SCENE(empty_grid), SCENE(child_overruns), SCENE(parent_spins), SCENE(parent_counts_spins),
           SCENE(endless_tail), SCENE(endless_recursion), SCENE(too_many_at_once),
           SCENE(loops_and_tails_make_room), SCENE(host_does_not_wait), SCENE(host_waits_for_event),
           SCENE(family));
  cudaDeviceSynchronize();
  cudaFree(data);
  return status;
}
