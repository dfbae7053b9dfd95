// Launches a kernel whose accesses are drawn at random from the seed in the program's argument. Each has a
// regular pattern, as the fast paths need, and some are mistakes.
#include <cstdio>
#include <random>
#include <string_view>

#include "arrays.cuh"

constexpr int blocks = 48, passes = 6, tile_size = 1024, size = blocks * tile_size;

// On a pass, a thread uses element `start + x * threadIdx.x + y * threadIdx.y + block * blockIdx.x + pass *
// ...`.
struct Index {
  int start, x, y, block, pass;
  unsigned lanes;   // Those that take part.
  int first_block;  // No earlier block does.
};

enum {
  read_in,
  read_tile,
  read_tile_again,
  read_both,
  write_tile,
  write_out,
  write_both,
  add_to_sums,
  accesses
};

struct Plan {
  Index at[accesses];
  unsigned
      bias;  // It is added to an unsigned index and taken off the pointer, so that the index may wrap round.
  int filled;  // How much of the tile is set at the start.
  int scan_lanes, scan_step;
  bool syncs_block, syncs_warp, syncs_passes;
};

#define TAKES_PART(k) (plan.at[k].lanes & lane_bit && blockIdx.x >= plan.at[k].first_block)
#define AT(k) \
  (plan.at[k].start + plan.at[k].x * x + plan.at[k].y * y + plan.at[k].block * block + plan.at[k].pass * pass)

template <class T>
__device__ void mix(T& value, T more) {
  value = value * 3 + more;
}
__device__ void mix(uint4& value, uint4 more) {
  value = {more.w, value.x + more.x, more.y, value.z + more.z};
}

template <class T>
__global__ void random_accesses(Plan plan, const T* in, T* out, T* both, float* sums) {
  __shared__ T tile[tile_size];
  const int x = threadIdx.x, y = threadIdx.y, block = blockIdx.x, thread = y * blockDim.x + x;
  const unsigned lane_bit = 1U << thread % 32;
  for (int i = thread; i < plan.filled; i += blockDim.x * blockDim.y) tile[i] = in[i];
  __syncthreads();
  const T* biased = in - plan.bias;
  T value{};
  for (int pass = 0; pass < passes; ++pass) {
    if (TAKES_PART(read_in)) mix(value, biased[AT(read_in) + plan.bias]);
    if (TAKES_PART(read_tile)) mix(value, tile[AT(read_tile)]);
    if (TAKES_PART(read_tile_again)) mix(value, tile[AT(read_tile_again)]);
    if (TAKES_PART(read_both)) mix(value, both[AT(read_both)]);
    // The first loop keeps the differences between its lanes' addresses, though they vary from one entry to
    // the next. The second changes them, and both may lose lanes as they go.
    for (int spread = 0; spread < 2 && plan.scan_step != 0 && plan.syncs_block; ++spread) {
      const T* const row = tile + x % plan.scan_lanes * spread + y;
      for (int k = 0; k < 2 + x / plan.scan_lanes % 2; ++k) mix(value, row[k]);
      if (spread == 0) continue;
      for (int k = x % 3; k < 6; k += plan.scan_step + x % plan.scan_lanes % 2) mix(value, row[k]);
    }
    if (plan.syncs_warp) __syncwarp();
    // The tile may be written on the last pass only, after each warp has walked over it.
    if (plan.syncs_passes || pass == passes - 1) {
      if (plan.syncs_block) __syncthreads();
      if (TAKES_PART(write_tile)) tile[AT(write_tile)] = value;
      if (plan.syncs_block) __syncthreads();
    }
    if (TAKES_PART(write_out)) out[AT(write_out)] = value;
    if (TAKES_PART(write_both) && (plan.syncs_passes || pass == passes - 1)) both[AT(write_both)] = value;
    if (TAKES_PART(add_to_sums)) atomicAdd(&sums[AT(add_to_sums) & 63], 1.0f / (1 + thread + block));
  }
}

std::mt19937 generator;

bool one_in(unsigned n) { return generator() % n == 0; }

int one_of(std::initializer_list<int> values) { return values.begin()[generator() % values.size()]; }

// Usually each thread gets an element of its own on each pass.
Index random_index(dim3 shape, bool is_shared, bool reads) {
  const int width = shape.x, height = shape.y, threads = width * height;
  Index index{0, 1, width, is_shared ? 0 : tile_size, threads, ~0U, 0};
  if (one_in(4)) index.x = height, index.y = 1;
  if (one_in(4)) index.start = one_of({1, 3, 8, 33});
  if (one_in(6)) index.start += (passes - 1) * threads, index.pass = -threads;
  if (one_in(reads ? 2 : 12)) index.x = one_of({0, 1, 2}), index.pass = one_of({0, 1, width});
  if (one_in(reads ? 4 : 16)) index.y = one_of({0, 1, width + 1});
  if (one_in(12)) index.block = is_shared ? one_of({1, 9}) : one_of({0, tile_size - 1, tile_size + 9, 700});
  if (one_in(3)) index.lanes = one_of({1, 0xFFFF, ~1, 0x7FFF7FFF, 0x55555555, static_cast<int>(generator())});
  if (one_in(4)) index.lanes = 0;
  if (one_in(10)) index.first_block = generator() % blocks;
  return index;
}

template <class T>
void run() {
  const dim3 shapes[] = {{128}, {16, 8}, {8, 16}, {32, 4}, {12, 11}};
  const dim3 shape = shapes[generator() % std::size(shapes)];
  Plan plan{};
  for (int k = 0; k < accesses; ++k)
    plan.at[k] =
        random_index(shape, k == read_tile || k == read_tile_again || k == write_tile, k < write_tile);
  if (!one_in(3)) plan.at[read_both] = plan.at[write_both];
  plan.bias = one_in(10) ? 0U - (size - tile_size + 5) : 0;
  plan.scan_lanes = one_of({1, 4, 128}), plan.scan_step = one_of({0, 2, 3});
  plan.filled = one_in(8) ? 700 : tile_size;
  plan.syncs_block = !one_in(4), plan.syncs_warp = one_in(4), plan.syncs_passes = one_in(2);

  Arrays arrays;
  const size_t bytes = size * sizeof(T);
  T* const in = reinterpret_cast<T*>(arrays.numbers<unsigned char>(bytes));
  T* const out = one_in(2) ? arrays.zeros<T>(size) : arrays.unset<T>(size);
  T* const both =
      one_in(8) ? arrays.unset<T>(size) : reinterpret_cast<T*>(arrays.numbers<unsigned char>(bytes));
  float* const sums = arrays.zeros<float>(64);
  random_accesses<<<blocks, shape>>>(plan, in, out, both, sums);

  std::vector<unsigned char> result;
  unsigned hash = 0;
  for (const auto [data, count] : {std::pair<void*, size_t>{out, bytes}, {both, bytes}, {sums, 256}}) {
    result.resize(count);
    cudaMemcpy(result.data(), data, count, cudaMemcpyDeviceToHost);
    hash = hash * 31 + std::hash<std::string_view>()({reinterpret_cast<char*>(result.data()), count});
  }
  printf("%u\n", hash);
}

int main(int, char** arguments) {
  generator.seed(atoi(arguments[1]));
  switch (generator() % 8) {
    case 0: run<unsigned char>(); break;
    case 1: run<unsigned short>(); break;
    case 2: run<unsigned long long>(); break;
    case 3: run<uint4>(); break;
    default: run<unsigned>();
  }
}
