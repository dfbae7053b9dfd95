// Host threads that each drive their own stream over parts of one pinned page, then registered host memory,
// and two streams that add to one counter.
#include <cstdio>
#include <thread>
#include <vector>

const int WORKERS = 4, PART = 32;
__global__ void square(int* v) { v[threadIdx.x] *= v[threadIdx.x]; }
__global__ void count(int* total) { atomicAdd(total, threadIdx.x); }

static void work(int* host, int* device, long long* sum) {
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < PART; i++) host[i] = i + round + *sum % 5;
    cudaMemcpyAsync(device, host, PART * sizeof(int), cudaMemcpyHostToDevice, cudaStreamPerThread);
    square<<<1, PART, 0, cudaStreamPerThread>>>(device);
    cudaMemcpyAsync(host, device, PART * sizeof(int), cudaMemcpyDeviceToHost, cudaStreamPerThread);
    cudaStreamSynchronize(cudaStreamPerThread);
    for (int i = 0; i < PART; i++) *sum += host[i];
  }
}

int main() {
  int *host, *device, *alias;
  cudaMallocHost(&host, WORKERS * PART * sizeof(int));
  cudaMalloc(&device, WORKERS * PART * sizeof(int));
  long long sums[WORKERS] = {0, 1, 2, 3};
  std::vector<std::thread> workers;
  for (int w = 0; w < WORKERS; w++) workers.emplace_back(work, host + w * PART, device + w * PART, &sums[w]);
  for (std::thread& worker : workers) worker.join();
  printf("sums %lld %lld %lld %lld\n", sums[0], sums[1], sums[2], sums[3]);

  alignas(4096) static int own[1024];
  for (int i = 0; i < PART; i++) own[i] = i;
  cudaHostRegister(own, sizeof own, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&alias, own, 0);
  square<<<1, PART>>>(alias);
  cudaDeviceSynchronize();
  printf("registered %d %d\n", own[3], own[PART - 1]);
  cudaHostUnregister(own);

  cudaStream_t streams[2];
  cudaMemset(device, 0, sizeof(int));
  for (cudaStream_t& stream : streams) {
    cudaStreamCreate(&stream);
    count<<<2, PART, 0, stream>>>(device);
  }
  cudaMemcpy(host, device, sizeof(int), cudaMemcpyDeviceToHost);
  printf("counter %d\n", *host);
  cudaFreeHost(host);
  cudaFree(device);
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
  return 0;
}
