// Allocations that are large enough to be poisoned only on first use.
#include <unistd.h>

#include <cassert>
#include <cstdio>

#include "scenes.h"

constexpr size_t count = size_t{32} << 20, far = count - 1000;

__global__ void twice(const int* in, int* out) { *out = 2 * *in; }
__global__ void use_unset(const int* in, int* out) { *out = *in; }

int* managed(size_t ints = count) {
  int* data;
  cudaMallocManaged(&data, ints * sizeof(int));
  return data;
}

void untouched() { cudaFree(managed(32 * count)); }

void host_and_kernel_take_turns() {
  int* data = managed();
  data[count / 2] = 21;
  twice<<<1, 1>>>(&data[count / 2], &data[far]);
  cudaDeviceSynchronize();
  assert(data[far] == 42 && data[count / 2] == 21);
}

void read_from_a_file() {
  int *data = managed(), ends[2], value = 7, copied = 0;
  assert(pipe(ends) == 0 && write(ends[1], &value, sizeof value) > 0);
  assert(read(ends[0], &data[far], sizeof value) > 0);
  cudaMemcpy(&copied, &data[far], sizeof copied, cudaMemcpyDeviceToHost);
  assert(copied == 7 && data[far] == 7);
}

void host_reads_unset() {
  int* data = managed();
  data[count / 2] = 1;
  printf("%d\n", data[count / 2 + 1]);  // incomplete-output: data
}

void host_reads_unset_after_prefetches() {
  int* data = managed();
  cudaMemPrefetchAsync(data, 1 << 20, {cudaMemLocationTypeDevice, 0}, 0);
  cudaMemPrefetchAsync(data, 1 << 20, {cudaMemLocationTypeHost, 0}, 0);
  printf("%d\n", data[5]);  // incomplete-output: data
}

void host_overruns() {
  int* data = managed(count + 1);
  data[count] = 1;
  data[count + 1] = 1;  // out-of-bounds: past the end
}

void unset_is_fetched() {
  int *data, value;
  cudaMalloc(&data, count * sizeof(int));
  cudaMemset(&data[far], 0, sizeof(int));
  cudaMemcpy(&value, &data[far], sizeof value, cudaMemcpyDeviceToHost);
  assert(value == 0);
  cudaMemcpy(&value, &data[count / 2], sizeof value, cudaMemcpyDeviceToHost);
  printf("%d\n", value);  // incomplete-output: data
}

void kernel_reads_unset() {
  int* data = managed();
  use_unset<<<1, 1>>>(&data[far], data);
  cudaDeviceSynchronize();
}

int main(int, char** arguments) {
  return play(arguments, SCENE(untouched), SCENE(host_and_kernel_take_turns), SCENE(read_from_a_file),
              SCENE(host_reads_unset), SCENE(host_reads_unset_after_prefetches), SCENE(host_overruns),
              SCENE(unset_is_fetched), SCENE(kernel_reads_unset));
}
