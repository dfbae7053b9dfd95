// Reads a device_vector one element at a time, which is a copy for each. Usage: device-vector [READS]
#include <thrust/device_vector.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

int main(int argc, char** argv) {
  const int n = 1 << 15, reads = argc > 1 ? atoi(argv[1]) : 20000;
  std::vector<int> host(n);
  std::iota(host.begin(), host.end(), 0);
  const thrust::device_vector<int> values(host.begin(), host.end());
  int wrong = 0;
  for (int i = 0; i < reads; i++) wrong += values[i % n] != i % n;
  puts(wrong ? "wrong" : "ok");
  return wrong != 0;
}
