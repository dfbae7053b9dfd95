// A graph captured from two streams and one built node by node, each launched several times.
#include <cstdio>

const int N = 96;
const size_t BYTES = N * sizeof(int);
__global__ void scale(int* v, int by) { v[threadIdx.x] = v[threadIdx.x] * by + threadIdx.x; }
__global__ void join(int* a, const int* b) { a[threadIdx.x] ^= b[N - 1 - threadIdx.x]; }

struct Tally { const int* values; long long sum; };
static void CUDART_CB add_up(void* data) {
  Tally* tally = (Tally*)data;
  for (int i = 0; i < N; i++) tally->sum += tally->values[i];
}

static void captured(cudaStream_t first, int* a, int* b, int* host) {
  cudaStream_t second;
  cudaEvent_t fork, merge;
  cudaStreamCreate(&second);
  cudaEventCreate(&fork);
  cudaEventCreate(&merge);
  Tally tally = {host, 0};
  cudaGraph_t graph;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(a, host, BYTES, cudaMemcpyHostToDevice, first);
  cudaEventRecord(fork, first);
  cudaStreamWaitEvent(second, fork);
  cudaMemsetAsync(b, 1, BYTES, second);
  scale<<<1, N, 0, second>>>(b, 3);
  scale<<<1, N, 0, first>>>(a, 5);
  cudaEventRecord(merge, second);
  cudaStreamWaitEvent(first, merge);
  join<<<1, N, 0, first>>>(a, b);
  cudaMemcpyAsync(host, a, BYTES, cudaMemcpyDeviceToHost, first);
  cudaLaunchHostFunc(first, add_up, &tally);
  cudaStreamEndCapture(first, &graph);
  size_t nodes = 0;
  cudaGraphGetNodes(graph, nullptr, &nodes);
  printf("captured %zu nodes, nothing run yet %d\n", nodes, host[5]);
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, graph);
  for (int round = 0; round < 2; round++) cudaGraphLaunch(ready, first);
  cudaStreamSynchronize(first);
  printf("captured sum %lld last %d\n", tally.sum, host[N - 1]);
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
}

static void built(cudaStream_t stream, int* a, int* host) {
  cudaGraph_t graph;
  cudaGraphNode_t fill, kernel, copy;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, host, a, BYTES, cudaMemcpyDeviceToHost);
  cudaMemsetParams pattern = {a, 0, 1000, sizeof(int), N, 1};
  cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern);
  int by = 2;
  void* arguments[] = {&a, &by};
  cudaKernelNodeParams launch = {(void*)scale, 1, N, 0, arguments, nullptr};
  cudaGraphAddKernelNode(&kernel, graph, &fill, 1, &launch);
#if CUDART_VERSION >= 13000
  cudaGraphAddDependencies(graph, &kernel, &copy, nullptr, 1);
#else
  cudaGraphAddDependencies(graph, &kernel, &copy, 1);
#endif
  cudaGraphExec_t ready;
  cudaGraphInstantiate(&ready, graph);
  for (by = 7; by < 9; by++) {
    cudaGraphLaunch(ready, stream);
    cudaStreamSynchronize(stream);
    printf("built %d %d\n", host[0], host[N - 1]);
    cudaGraphExecKernelNodeSetParams(ready, kernel, &launch);
  }
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
}

int main() {
  int *a, *b, *host;
  cudaMalloc(&a, BYTES);
  cudaMalloc(&b, BYTES);
  cudaMallocHost(&host, BYTES);
  for (int i = 0; i < N; i++) host[i] = i;
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  captured(stream, a, b, host);
  built(stream, a, host);
  cudaFree(a);
  cudaFree(b);
  cudaFreeHost(host);
  printf("status %s\n", cudaGetErrorName(cudaGetLastError()));
  return 0;
}
