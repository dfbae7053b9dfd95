// Strided add: y += x, with any number of threads.
#include <lab.h>

__global__ void add(int n, const int* x, int* y) {
  // Step 4: strided add
  // TODO: add this thread's share of the elements.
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
  // TODO: make room for x and y on the device.

  // Step 2: copy to the device
  // TODO: copy x and y there.

  // Step 3: launch
  // TODO: run add in `blocks` blocks of `threads` threads.

  // Step 5: copy back
  // TODO: fetch the answer into sum.
  lab::result("sum", sum, n);

  // Step 6: verify
  // TODO: check every element, then call lab::verdict(...).

  // Step 7: free
  // TODO: give the device's memory back.
  delete[] x;
  delete[] y;
  delete[] sum;
}
