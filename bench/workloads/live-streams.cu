// Makes many streams and uses each once, so that all are alive together. Usage: live-streams [COUNT]
#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void bump(int* counts) { counts[threadIdx.x] += 1; }

int main(int argc, char** argv) {
  std::vector<cudaStream_t> streams(argc > 1 ? atoi(argv[1]) : 5000);
  int *counts, first;
  cudaMalloc(&counts, 32 * sizeof(int));
  cudaMemset(counts, 0, 32 * sizeof(int));
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  for (cudaStream_t stream : streams) {
    bump<<<1, 32, 0, stream>>>(counts);
    cudaStreamSynchronize(stream);
  }
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
  cudaMemcpy(&first, counts, sizeof first, cudaMemcpyDeviceToHost);
  cudaFree(counts);
  const bool is_right = first == static_cast<int>(streams.size());
  puts(is_right ? "ok" : "wrong");
  return !is_right;
}
