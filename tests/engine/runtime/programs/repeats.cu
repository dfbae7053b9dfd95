// Makes loops of calls from a seed, with a stray call now and then, and prints a hash of all memory after
// each loop. Given a letter for each call instead, it makes ten rounds of those.
#include <cublas_v2.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

constexpr int side = 64, n = side * side, bytes = n * sizeof(float), threads = 128, blocks = n / threads;

__constant__ float factor = 1;
__device__ float offset;
__device__ float* pointed_to;

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void scale(const float* in, float* out) {
  out[thread_index()] = in[thread_index()] * factor + offset;
}
__global__ void accumulate(const float* in, float* out) { out[thread_index()] += in[thread_index()] + 1; }
__global__ void count(const float* in, float* out) {
  atomicAdd(&out[thread_index() % 7], in[thread_index()]);
}
__global__ void follow(float* out) { out[thread_index()] = pointed_to[thread_index()] + 2; }
__global__ void overrun(const float* in, float* out) { out[thread_index() + 1] = in[thread_index()]; }
__global__ void collide(const float* in, float* out) {
  out[thread_index() / 2] = in[thread_index()] + threadIdx.x;
}
__global__ void fetch(cudaTextureObject_t in, float* out) {
  out[thread_index()] = tex1Dfetch<float>(in, thread_index());
}
__global__ void stamp(float* out) { out[thread_index()] = clock64() % 1000; }

__global__ void fill_some(const float* in, float* out) {
  if (thread_index() < n / 2 && in[thread_index()] > 1) out[thread_index()] = 5;
}

__global__ void sum_blocks(float* data) {
  __shared__ float part[threads];
  part[threadIdx.x] = data[thread_index()];
  for (int half = threads / 2; half > 1; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) part[threadIdx.x] += part[threadIdx.x + half];
  }
  if (threadIdx.x == 0) data[thread_index()] = part[0];
}

__global__ void shout(const float* in) {
  if (in[thread_index()] == in[0] && thread_index() == 0) printf("%g\n", in[0]);
}

__global__ void borrow(float* out) {
  out[thread_index()] = 3;
  if (thread_index() == 0) out[0] = reinterpret_cast<size_t>(malloc(4)) >> 21;
}

__global__ void number(float* out) {
  unsigned long long launch;
  asm volatile("mov.u64 %0, %%gridid;" : "=l"(launch));
  out[thread_index()] = launch;
}

enum { first, second, third, unset, managed, pinned, registered, buffer_count };
float* buffers[buffer_count];
cudaStream_t streams[3];
cudaTextureObject_t texture;
cublasHandle_t blas;
std::vector<float> inputs[2], fetched(n);

struct Step {
  char what;
  int from, to, stream, choice;
};

void make_texture(float* texels) {
  if (texture != 0) cudaDestroyTextureObject(texture);
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {texels, cudaCreateChannelDesc<float>(), bytes};
  const cudaTextureDesc sampling = {};
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
}

void multiply(const float* a, float* c, float beta) {
  const float alpha = 0.001f;
  cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, side, side, side, &alpha, a, side, a, side, &beta, c, side);
}

void take(Step step) {
  float *in = buffers[step.from], *out = buffers[step.to];
  const cudaStream_t stream = streams[step.stream];
  const float value = step.choice + 1;
  switch (step.what) {
    case 's': scale<<<blocks, threads, 0, stream>>>(in, out); break;
    case 'S': scale<<<blocks * 2, threads / 2, 0, stream>>>(in, out); break;
    case 'a': accumulate<<<blocks, threads, 0, stream>>>(in, out); break;
    case 'c': count<<<blocks, threads, 0, stream>>>(in, out); break;
    case 'f': follow<<<blocks, threads, 0, stream>>>(out); break;
    case 'o': overrun<<<blocks, threads, 0, stream>>>(in, out); break;
    case 'r': collide<<<blocks, threads, 0, stream>>>(in, out); break;
    case 't': fetch<<<blocks, threads, 0, stream>>>(texture, out); break;
    case 'i': fill_some<<<blocks, threads, 0, stream>>>(in, out); break;
    case 'b': sum_blocks<<<blocks, threads, 0, stream>>>(out); break;
    case 'k': stamp<<<blocks, threads, 0, stream>>>(out); break;
    case 'p': shout<<<blocks, threads, 0, stream>>>(in); break;
    case 'm': borrow<<<blocks, threads, 0, stream>>>(out); break;
    case 'n': number<<<blocks, threads, 0, stream>>>(out); break;
    case 'g': multiply(in, out, 0); break;
    case 'G': multiply(in, out, 1); break;
    case 'z': cudaMemsetAsync(out, 0, bytes >> step.choice, stream); break;
    case 'u': cudaMemcpy(out, inputs[step.choice].data(), bytes, cudaMemcpyHostToDevice); break;
    case 'd': cudaMemcpyAsync(out, in, bytes >> step.choice, cudaMemcpyDefault, stream); break;
    case 'D': cudaMemcpy(fetched.data(), in, bytes, cudaMemcpyDefault); break;
    case 'C': cudaMemcpyToSymbol(factor, &value, sizeof value); break;
    case 'O': cudaMemcpyToSymbol(offset, &value, sizeof value); break;
    case 'P': cudaMemcpyToSymbol(pointed_to, &in, sizeof in); break;
    case 'T': make_texture(buffers[step.choice]); break;
    case 'h': cudaDeviceSynchronize(), buffers[managed + step.from % 3][n - 1 - step.to] = value; break;
    case 'H': cudaDeviceSynchronize(), buffers[managed + step.from % 3][step.to] += 1; break;
    case 'F': cudaFree(buffers[unset]), cudaMalloc(&buffers[unset], bytes); break;
  }
}

void print_hashes() {
  cudaDeviceSynchronize();
  for (float* buffer : buffers) {
    static unsigned words[n];
    cudaMemcpy(words, buffer, bytes, cudaMemcpyDefault);
    unsigned hash = 0;
    for (unsigned word : words) hash = hash * 31 + word;
    printf("%x ", hash);
  }
  puts("");
}

void set_up(bool has_streams) {
  for (int i = first; i <= unset; ++i) cudaMalloc(&buffers[i], bytes);
  cudaMallocManaged(&buffers[managed], bytes);
  cudaMallocHost(&buffers[pinned], bytes);
  // Its address ends up in device memory, so it must be the same in every run.
  void* const place = reinterpret_cast<void*>(0x7000'0000);
  buffers[registered] = static_cast<float*>(
      mmap(place, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0));
  for (int i = 0; i < n; ++i) inputs[0].push_back(i % 3), inputs[1].push_back(i % 5);
  for (int i = managed; i <= registered; ++i)
    memcpy(buffers[i], inputs[1].data(), i == pinned ? bytes / 2 : bytes);
  cudaHostRegister(buffers[registered], bytes, 0);
  for (int i = first; i <= third; ++i) take({'u', 0, i, 0, i % 2});
  if (has_streams) cudaStreamCreate(&streams[1]), cudaStreamCreate(&streams[2]);
  take({'P', first});
  make_texture(buffers[first]);
  cublasCreate(&blas);
}

int main(int, char** arguments) {
  const int seed = atoi(arguments[1]);
  set_up(seed % 3 == 1);
  if (seed == 0) {
    const int from = arguments[2] != nullptr ? atoi(arguments[2]) : first;
    for (int round = 0; round < 10; ++round) {
      for (const char* what = arguments[1]; *what != 0; ++what) take({*what, from, second});
    }
    print_hashes();
    return 0;
  }
  std::mt19937 random(seed);
  const int usable = seed % 2 == 0 ? buffer_count : seed % 4 == 1 ? 3 : 4;
  const auto any_of = [&](const char* choices) {
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    return Step{choices[below(strlen(choices))], below(usable), below(usable), below(3), below(2)};
  };
  for (int loop = 0; loop < 3; ++loop) {
    std::vector<Step> body(1 + random() % 3);
    for (Step& step : body) step = any_of("sssSaccffortttiibbkpmnggGzzuudDh");
    for (int round = loop == 0 && seed % 5 == 0 ? -30 : 0; round < 9; ++round) {
      for (const Step& step : body) take(step);
      if (round < 2 || random() % 3 != 0) continue;
      // A stray call matters most if it changes what the loop uses.
      Step stray = any_of("sagzudCOPThHHF");
      if (random() % 2 == 0) stray.to = body[0].from;
      take(stray);
    }
    print_hashes();
  }
}
