// Scenes that need what emulators and sandboxes often lack. An error is marked "// KIND: WORDS".
#include <cstdlib>
#include <cstring>
#include <vector>

#include "scenes.h"

__global__ void count_up(int* values, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = i;
}

// The copy is larger than the parcel in which the lab hands bytes to the client.
void round_trip() {
  std::vector<int> sent(100'003), received(sent.size());
  for (size_t i = 0; i < sent.size(); ++i) sent[i] = 7 * i + 1;
  int* device = nullptr;
  cudaMalloc(&device, sent.size() * sizeof(int));
  cudaMemcpy(device, sent.data(), sent.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(received.data(), device, sent.size() * sizeof(int), cudaMemcpyDeviceToHost);
  cudaFree(device);
  if (received != sent) exit(1);
}

// The host's write shares a page with the kernel's, so it is let through one instruction at a time.
void shared_page() {
  int* managed = nullptr;
  cudaMallocManaged(&managed, 64 * sizeof(int));
  count_up<<<1, 32>>>(managed, 32);
  managed[40] = 5;
  cudaDeviceSynchronize();
  if (managed[31] != 31 || managed[40] != 5) exit(1);
  cudaFree(managed);
}

void bad_place_for_pointer() {
  cudaMalloc(reinterpret_cast<void**>(64), 16);  // api-error: cudaMalloc
}

void device_pointer_on_host() {
  int* device = nullptr;
  cudaMalloc(&device, sizeof(int));
  *device = 1;  // device-pointer-on-host: device
}

int main(int, char** argv) {
  return play(argv, SCENE(round_trip), SCENE(shared_page), SCENE(bad_place_for_pointer),
              SCENE(device_pointer_on_host));
}
