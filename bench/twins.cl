// The kernels of workloads/, line for line, for Oclgrind.

kernel void add(int n, global const int* x, global int* y) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) y[i] += x[i];
}

#define TILE 16

kernel void matmul(int n, global const float* a, global const float* b, global float* c) {
  local float as[TILE][TILE], bs[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1), row = get_global_id(1), col = get_global_id(0);
  float sum = 0;
  for (int t = 0; t < n; t += TILE) {
    as[y][x] = a[row * n + t + x];
    bs[y][x] = b[(t + y) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += as[y][k] * bs[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}

kernel void reduce(int n, global const int* x, global int* total) {
  local int part[256];
  const int t = get_local_id(0), i = get_global_id(0);
  part[t] = i < n ? x[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < get_local_size(0); step *= 2) {
    if (t % (2 * step) == 0) part[t] += part[t + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) atomic_add(total, part[0]);
}

#define BINS 1024

kernel void histogram(int n, global const uint* keys, global uint* bins) {
  const int i = get_global_id(0);
  if (i < n) atomic_add(&bins[keys[keys[i] % n] % BINS], 1u);
}
