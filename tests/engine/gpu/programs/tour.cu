// Usage: tour PART. "correct" runs kernels whose results and accesses do not depend on the order of threads.
// Each other part makes one mistake, or needs a real card.
#include <cassert>
#include <cstdio>
#include <cstring>
#include <vector>

constexpr int blocks = 3;
constexpr int threads = 80;
constexpr int n = blocks * threads;

struct Scale {
  short factors[3];
  double shift;
};

__constant__ int weights[4] = {3, 1, 4, 1};
__device__ unsigned finished;
__device__ int total;

__device__ __noinline__ int triangle(int k) { return k == 0 ? 0 : k + triangle(k - 1); }
__device__ int twice(int k) { return 2 * k; }
__device__ int negated(int k) {
  int2 signs = {-k, k};
  return (&signs.x)[k < 0];
}
__device__ int (*choices[2])(int) = {twice, negated};

__global__ void mix(int* data, Scale scale) {
  __shared__ int tile[threads];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned char digits[4];
  for (int k = 0; k < 4; ++k) digits[k] = (i >> k) * weights[k];
  tile[threadIdx.x] = digits[i % 4] * scale.factors[i % 3] + static_cast<int>(sqrt(i + scale.shift));
  __syncthreads();
  int value = tile[threads - 1 - threadIdx.x] + triangle(i % 5) + choices[i % 2](i);
  if (threadIdx.x < 64)
    value += __shfl_xor_sync(0xffffffff, value, 1) + __popc(__ballot_sync(0xffffffff, value & 1));
  data[i] = value + __syncthreads_count(value > 100);
  if (i == n - 1) printf("%s %d\n", "last", data[i]);
}

// The last block to finish reads what the others wrote. Nothing else orders them.
__global__ void publish(const int* data, long long* sums) {
  __shared__ bool is_last;
  atomicAdd(&total, data[blockIdx.x * blockDim.x + threadIdx.x]);
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = blockIdx.x + 1;
    __threadfence();
    is_last = atomicInc(&finished, blocks) == blocks - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x == 0) {
    __threadfence();
    sums[blocks] = sums[0] + sums[1] + sums[2];
  }
}

// Whole warps on neighbouring elements take the checks' short path.
__global__ void scale_rows(int* data, int rounds) {
  for (int round = 0; round < rounds; ++round) data[threadIdx.x] = 3 * data[threadIdx.x] + round;
}

__global__ void relay(int* data) { data[threadIdx.x] = choices[threadIdx.x % 2](data[threadIdx.x]); }

// The lab's checks move shared memory far from where a card keeps it, so this traps only without them.
__global__ void trap_if_untouched(int* data) {
  __shared__ int cell;
  if (__cvta_generic_to_shared(&cell) % (1 << 24) < 1 << 20) __trap();
  data[threadIdx.x] += 5;
}

__global__ void churn(int* data, int rounds) {
  for (int round = 0; round < rounds; ++round) data[threadIdx.x * 7 % threads] += round;
}

// After each branch, the lanes must be together again for the store that follows.
__global__ void rejoin(int* data) {
  const int t = threadIdx.x;
  if (t % 3 == 0) data[t] = 1;
  data[threads + t] = 2;
  if (t % 2 == 0) {
    if (t % 4 == 0) data[t] += 3;
    data[threads + t] += 4;
  } else {
    data[t] = t % 3;
  }
  data[2 * threads + t] = 5;
  for (int round = 2; round < static_cast<int>(blockDim.x) / 16; ++round) {
    if (t % round == 0) data[t] = round;
    data[threads + t] = round;
  }
  data[2 * threads + t] = 6;
}

// Lanes that wait for one another inside a branch must not be made to wait where it ends.
__global__ void take_turns(int* data) {
  if (threadIdx.x % 16 == 1) {
    while (atomicCAS(&data[0], 0, 1) != 0) continue;
    __threadfence();
    data[1] += 1;
    __threadfence();
    atomicExch(&data[0], 0);
  }
}

__global__ void blunder(int* data, int which, int zero) {
  __shared__ int cell;
  int own[2] = {1, 2};
  const int t = threadIdx.x;
  if (which == 0) data[n + t] = 1;
  if (which == 1) own[t + 2] = data[t];
  if (which == 2) cell = t;
  if (which == 3 && t < 40) __syncthreads();
  if (which == 4 && t < 8) own[0] = __shfl_xor_sync(0xffffffff, t, 1);
  if (which == 5) {
    for (int i = 0; i < n; i += zero) own[0] += data[i];
  }
  if (which == 6) {
    for (unsigned long long i = 1; i != 0; ++i) own[0] += data[i % n];
  }
  if (which == 7) *reinterpret_cast<int*>(reinterpret_cast<char*>(data + 2 * t) + 1) = 1;
  if (which == 8) assert(t != 5);
  if (which == 9) *(int*)(size_t)(64 + zero) = 1;
  __syncthreads();
  if (t == 0) data[0] = own[0] + (which == 2 ? cell : 0);
}

// Its tree assumes a power of two.
__global__ void fold(int* data) {
  __shared__ int part[24];
  const int t = threadIdx.x;
  part[t] = data[t] += 1;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) data[0] = part[0];
}

__global__ void add_one(int* data) { data[threadIdx.x] += 1; }

__global__ void look_up(cudaTextureObject_t texture, int* data) {
  int* kept = static_cast<int*>(malloc(sizeof(int)));
  *kept = 256 * tex2D<float>(texture, threadIdx.x * 0.05f, 0.9f);
  data[threadIdx.x] = *kept;
  free(kept);
}

struct Rows {
  int count;
  int** rows;
};

// It reaches `data` through a pointer in a struct, a table of pointers, and a pointer past the end.
__global__ void follow(Rows table, int* end) {
  for (int row = 0; row < table.count; ++row) table.rows[row][threadIdx.x] += end[-1] + row;
}

void follow_pointers(int* data) {
  int* const rows[2] = {data, data + threads};
  Rows table{2};
  cudaMalloc(&table.rows, sizeof rows);
  cudaMemcpy(table.rows, rows, sizeof rows, cudaMemcpyHostToDevice);
  follow<<<1, threads>>>(table, data + n);
  cudaFree(table.rows);
}

// Takes all the memory that it is told of, after a launch whose log has taken much of the card.
void fill_card(int* data) {
  size_t available, total;
  cudaMemGetInfo(&available, &total);
  int *first, *second;
  cudaMalloc(&first, available / 2);
  churn<<<1, threads>>>(data, 2);
  cudaMalloc(&second, available / 2 - 4096);
  cudaMemset(second, 0, n * sizeof(int));
  churn<<<1, threads>>>(second, 3);
  cudaMemcpy(data, second, n * sizeof(int), cudaMemcpyDeviceToDevice);
  const std::vector<char> zeros(available / 2);
  cudaMemcpy(first, zeros.data(), zeros.size(), cudaMemcpyHostToDevice);
  cudaFree(first);
  cudaFree(second);
}

cudaTextureObject_t make_texture() {
  const float texels[2][4] = {{1, 2, 4, 8}, {16, 32, 64, 128}};
  cudaResourceDesc resource{};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMallocArray(&resource.res.array.array, &format, 4, 2);
  cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, sizeof texels[0], sizeof texels[0], 2,
                      cudaMemcpyHostToDevice);
  cudaTextureDesc sampling{};
  sampling.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  return texture;
}

int main(int, char** argv) {
  int* data;
  long long* sums;
  cudaMalloc(&data, n * sizeof(int));
  cudaMallocManaged(&sums, (blocks + 1) * sizeof(long long));
  cudaMemset(data, 0, n * sizeof(int));
  if (strcmp(argv[1], "correct") == 0) {
    mix<<<blocks, threads>>>(data, {{2, -3, 5}, 0.25});
    churn<<<1, threads>>>(data, 3);
  } else if (strcmp(argv[1], "ordered") == 0) {
    churn<<<1, threads>>>(data, 2);
    publish<<<blocks, threads>>>(data, sums);
    cudaDeviceSynchronize();
    printf("%lld\n", sums[blocks]);
  } else if (strcmp(argv[1], "long") == 0) {
    churn<<<1, threads>>>(data, 1500);
    relay<<<1, threads>>>(data);
    scale_rows<<<1, threads>>>(data, 100);
  } else if (strcmp(argv[1], "rejoin") == 0) {
    take_turns<<<1, threads>>>(data);
    rejoin<<<1, threads>>>(data);
  } else if (strcmp(argv[1], "trap") == 0) {
    trap_if_untouched<<<1, threads>>>(data);
    churn<<<1, threads>>>(data, 2);
  } else if (strcmp(argv[1], "dropped") == 0) {
    fold<<<1, 24>>>(data);
  } else if (strcmp(argv[1], "unread") == 0) {
    add_one<<<1, n - 5>>>(data);
  } else if (strcmp(argv[1], "pointers") == 0) {
    follow_pointers(data);
  } else if (strcmp(argv[1], "full") == 0) {
    fill_card(data);
  } else if (strcmp(argv[1], "texture") == 0) {
    look_up<<<1, threads>>>(make_texture(), data);
  } else {
    blunder<<<1, threads>>>(data, atoi(argv[1]), 0);
  }
  int result[n] = {};
  cudaMemcpy(result, data, sizeof result, cudaMemcpyDeviceToHost);
  unsigned digest = 0;
  for (const int value : result) digest = digest * 31 + value;
  printf("%u\n", digest);
  cudaFree(data);
  cudaFree(sums);
}
