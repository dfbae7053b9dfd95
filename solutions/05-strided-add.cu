// Strided add: y += x, with any number of threads.
#include <lab.h>

__global__ void add(int n, const int* x, int* y) {
  // Step 4: strided add
  // Start at this thread's index, and step over the whole grid.
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += stride) {
    y[i] += x[i];
  }
}

int main() {
  const int n = lab::param("n", 100);
  const int blocks = lab::param("blocks", 3);
  const int threads = lab::param("threads", 8);

  int* x = new int[n];
  int* y = new int[n];
  int* sum = new int[n]();
  lab::input("x", x, n);
  lab::input("y", y, n);

  // Step 1: allocate
  int* dx = nullptr;
  int* dy = nullptr;
  const size_t bytes = n * sizeof(int);
  cudaMalloc(&dx, bytes);
  cudaMalloc(&dy, bytes);

  // Step 2: copy to the device
  cudaMemcpy(dx, x, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dy, y, bytes, cudaMemcpyHostToDevice);

  // Step 3: launch
  add<<<blocks, threads>>>(n, dx, dy);

  // Step 5: copy back
  // The copy waits for the kernel.
  cudaMemcpy(sum, dy, bytes, cudaMemcpyDeviceToHost);
  lab::result("sum", sum, n);

  // Step 6: verify
  // The host's x and y still hold the inputs.
  bool right = true;
  for (int i = 0; i < n; ++i) {
    if (sum[i] != x[i] + y[i]) right = false;
  }
  lab::verdict(right);

  // Step 7: free
  cudaFree(dx);
  cudaFree(dy);
  delete[] x;
  delete[] y;
  delete[] sum;
}
