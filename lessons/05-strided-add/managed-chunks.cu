// Right: managed memory, a contiguous chunk for each thread, a third array.
#include <lab.h>

__global__ void plus(const int* a, const int* b, int* c, int count) {
  int workers = gridDim.x * blockDim.x;
  int me = blockIdx.x * blockDim.x + threadIdx.x;
  int each = (count + workers - 1) / workers;
  for (int i = me * each; i < min(count, (me + 1) * each); ++i)
    c[i] = a[i] + b[i];
}

int main() {
  const int count = lab::param("n", 100);
  int *a, *b, *c;
  cudaMallocManaged(&a, count * sizeof(int));
  cudaMallocManaged(&b, count * sizeof(int));
  cudaMallocManaged(&c, count * sizeof(int));
  lab::input("x", a, count);
  lab::input("y", b, count);
  plus<<<lab::param("blocks", 3), lab::param("threads", 8)>>>(a, b, c, count);
  cudaDeviceSynchronize();
  lab::result("sum", c, count);
  int i = 0;
  while (i < count && c[i] == a[i] + b[i]) ++i;
  lab::verdict(i == count);
  if (i < count) return 1;
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
