// Allocates managed memory and never touches it. Usage: untouched [MEBIBYTES]
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  const size_t bytes = size_t(argc > 1 ? atoi(argv[1]) : 4096) << 20;
  char* data;
  if (cudaMallocManaged(&data, bytes) != cudaSuccess) return 1;
  // The benchmark samples the memory that is in use, and needs a moment to see it.
  usleep(20'000);
  cudaFree(data);
  puts("ok");
}
