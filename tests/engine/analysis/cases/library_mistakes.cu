// Mistakes with cuBLAS and cuRAND, and the libraries that the lab lacks. See cases_test.cpp for what the
// marks mean.

// fetches its results
#include <cublasLt.h>
#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cudnn.h>
#include <cufftXt.h>
#include <curand.h>
#include <cusolverDn.h>
#include <cusolverSp.h>
#include <cusparse_v2.h>
#include <nccl.h>
#include <npp.h>
#include <nvml.h>
#include <nvrtc.h>

#include "arrays.cuh"

const cublasOperation_t N = CUBLAS_OP_N;
const float one = 1, zero = 0;

struct Blas : Arrays {
  cublasHandle_t handle;
  Blas() { cublasCreate(&handle); }
  ~Blas() { cublasDestroy(handle); }
  operator cublasHandle_t() const { return handle; }
};

__global__ void count_up(float* x) { x[threadIdx.x] = threadIdx.x; }

namespace kernel_feeds_library {
void run() {
  if (cuInit(0) != CUDA_SUCCESS) exit(1);
  Blas blas;
  float *x = blas.unset<float>(8), sum;
  count_up<<<1, 8>>>(x);
  cublasSasum(blas, 8, x, 1, &sum);
  if (sum != 28) exit(1);
}
}  // namespace kernel_feeds_library

namespace row_major_leading_dimension {
// says: cannot be less than 8, the number of rows
// says: stored row by row
void run() {
  Blas blas;
  float *a = blas.zeros<float>(32), *c = blas.unset<float>(32), first;
  cublasSgemm(blas, N, N, 8, 4, 4, &one, a, 4, a, 4, &zero, c, 8);  // expect: api-error
  cudaMemcpy(&first, c, sizeof first, cudaMemcpyDeviceToHost);
  printf("%g", first);
}
}  // namespace row_major_leading_dimension

namespace batch_runs_out {
// says: In matrix 2 of the batch, the last element, in row 3 and column 3, is then
// says: starts 32 elements after the one before
void run() {
  Blas blas;
  float *a = blas.zeros<float>(48), *c = blas.unset<float>(48);
  const auto batched = cublasSgemmStridedBatched;
  batched(blas, N, N, 4, 4, 4, &one, a, 4, 16, a, 4, 32, &zero, c, 4, 16, 3);  // expect: out-of-bounds
}
}  // namespace batch_runs_out

namespace adds_to_unset_result {
// says: Nothing has written 16 elements of it
// says: 0 makes it ignore the old C
void run() {
  Blas blas;
  float *a = blas.zeros<float>(16), *c = blas.unset<float>(16);
  cublasSgemm(blas, N, N, 4, 4, 4, &one, a, 4, a, 4, &one, c, 4);  // expect: uninitialized-read
}
}  // namespace adds_to_unset_result

namespace result_has_gaps {
// says: Since ldc is 8, the call skips 4 elements after each column
void run() {
  Blas blas;
  float *a = blas.zeros<float>(16), *c = blas.unset<float>(32), host[32];
  cublasSgemm(blas, N, N, 4, 4, 4, &one, a, 4, a, 4, &zero, c, 8);  // expect: incomplete-output
  cudaMemcpy(host, c, sizeof host, cudaMemcpyDeviceToHost);
  printf("%g", host[5]);
}
}  // namespace result_has_gaps

namespace host_array {
// says: it was given numbers, which is in host memory
void run() {
  Blas blas;
  float numbers[4] = {}, *y = blas.zeros<float>(4);
  cublasSaxpy(blas, 4, &one, numbers, 1, y, 1);  // expect: host-pointer-on-device
}
}  // namespace host_array

namespace factor_on_device {
// says: CUBLAS_POINTER_MODE_DEVICE
void run() {
  Blas blas;
  float* x = blas.zeros<float>(4);
  cublasSscal(blas, 4, x, x, 1);  // expect: device-pointer-on-host
}
}  // namespace factor_on_device

namespace float_factor_for_halves {
// says: The type that this call reads there is half
void run() {
  Blas blas;
  half *a = blas.zeros<half>(64), *c = blas.unset<half>(64);
  const float alpha = 1, beta = 0;
  const auto type = CUDA_R_16F;
  const auto algorithm = CUBLAS_GEMM_DEFAULT;
  // clang-format off
  cublasGemmEx(blas, N, N, 8, 8, 8, &alpha, a, type, 8, a, type, 8, &beta, c, type, 8, type, algorithm);  // expect: api-error
  // clang-format on
}
}  // namespace float_factor_for_halves

namespace product_in_place {
// says: is part of both A and C
void run() {
  Blas blas;
  float *a = blas.zeros<float>(16), *b = blas.zeros<float>(16);
  cublasSgemm(blas, N, N, 4, 4, 4, &one, a, 4, b, 4, &zero, a, 4);  // expect: race
}
}  // namespace product_in_place

namespace another_stream {
void run() {
  Blas blas;
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasSetStream(blas, stream);
  float* x = blas.unset<float>(8);
  count_up<<<1, 8>>>(x);
  cublasSscal(blas, 8, &one, x, 1);  // expect: missing-sync
}
}  // namespace another_stream

namespace freed_vector {
void run() {
  Blas blas;
  float *x, norm;
  cudaMalloc(&x, 4 * sizeof(float));
  cudaFree(x);
  cublasSnrm2(blas, 4, x, 1, &norm);  // expect: use-after-free
}
}  // namespace freed_vector

namespace bytes_for_a_count {
void run() {
  Arrays arrays;
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
  curandGenerateUniform(generator, arrays.unset<float>(10), 10 * sizeof(float));  // expect: out-of-bounds
}
}  // namespace bytes_for_a_count

namespace lacking_routine {
// says: cublasSsyr2k
void run() {
  Blas blas;
  float* a = blas.zeros<float>(16);
  cublasSsyr2k(blas, CUBLAS_FILL_MODE_LOWER, N, 4, 4, &one, a, 4, a, 4, &one, a, 4);  // expect: unsupported
}
}  // namespace lacking_routine

namespace lacking_library {
// says: cufftPlan1d
void run() {
  cufftHandle plan;
  if (cufftPlan1d(&plan, 8, CUFFT_C2C, 1) != CUFFT_SUCCESS) exit(1);  // expect: unsupported
}
}  // namespace lacking_library

namespace lacking_calls_that_are_not_reached {
void use_other_libraries(float* x) {
  cudnnHandle_t network;
  cudnnTensorDescriptor_t tensor;
  cudnnConvolutionFwdAlgoPerf_t best;
  cudnnCreateTensorDescriptor(&tensor);
  cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 2, 4);
  if (cudnnCreate(&network) == CUDNN_STATUS_SUCCESS) best.algo = CUDNN_CONVOLUTION_FWD_ALGO_GEMM;
  cusparseDnVecDescr_t vector;
  cusparseCreateDnVec(&vector, 8, x, CUDA_R_32F);
  cusolverDnHandle_t solver = nullptr;
  int room;
  cusolverDnSgetrf_bufferSize(solver, 2, 2, x, 2, &room);
  ncclAllReduce(x, x, 8, ncclFloat, ncclSum, ncclComm_t(), cudaStream_t());
  cublasXtDestroy(cublasXtHandle_t());
  nvmlInit();
  nvrtcVersion(&room, &room);
  cuCtxSynchronize();
}
void run() {
  Arrays arrays;
  float first, *x = arrays.unset<float>(8);
  count_up<<<1, 8>>>(x);
  cudaMemcpy(&first, x, sizeof first, cudaMemcpyDeviceToHost);
  if (first != 0) use_other_libraries(x);
}
}  // namespace lacking_calls_that_are_not_reached

namespace lacking_descriptor {
// says: cudnnCreateFilterDescriptor
void run() {
  cudnnFilterDescriptor_t filter;
  cudnnCreateFilterDescriptor(&filter);  // expect: unsupported
}
}  // namespace lacking_descriptor

namespace lacking_driver_function {
// says: the CUDA driver API (cuMemFree)
void run() {
  cuMemFree(0);  // expect: unsupported
}
}  // namespace lacking_driver_function

namespace results_of_a_batch_overlap {
// says: is part of matrix 1 of the batch, and of an earlier one too
// says: The stride of C is 12
// says: which is 16
void run() {
  Blas blas;
  float *a = blas.zeros<float>(16), *c = blas.unset<float>(32);
  const auto batched = cublasSgemmStridedBatched;
  batched(blas, N, N, 4, 4, 4, &one, a, 4, 0, a, 4, 0, &zero, c, 4, 12, 2);  // expect: race
}
}  // namespace results_of_a_batch_overlap

namespace results_of_a_batch_interleave {
void run() {
  Blas blas;
  float *a = blas.zeros<float>(16), *c = blas.unset<float>(32), host[32];
  cublasSgemmStridedBatched(blas, N, N, 4, 4, 4, &one, a, 4, 0, a, 4, 0, &zero, c, 8, 4, 2);
  cudaMemcpy(host, c, sizeof host, cudaMemcpyDeviceToHost);
  count_up<<<1, 8>>>(c);
  cudaMemcpy(host, c, sizeof host, cudaMemcpyDeviceToHost);
}
}  // namespace results_of_a_batch_interleave

namespace floats_passed_as_halves {
// says: The call reads a as half, but its values were copied from values, whose type is float
void run() {
  Blas blas;
  float values[16] = {1, 2, 3}, *a = blas.unset<float>(16), *c = blas.unset<float>(16);
  cudaMemcpy(a, values, sizeof values, cudaMemcpyHostToDevice);
  const auto f16 = CUDA_R_16F, f32 = CUDA_R_32F;
  cublasSgemmEx(blas, N, N, 4, 4, 4, &one, a, f16, 4, a, f16, 4, &zero, c, f32, 4);  // expect: api-error
}
}  // namespace floats_passed_as_halves

namespace floats_converted_in_place {
__global__ void to_halves(float* x) {
  const half value = x[threadIdx.x];
  __syncthreads();
  reinterpret_cast<half*>(x)[threadIdx.x] = value;
}
void run() {
  Blas blas;
  float values[16] = {1, 2, 3}, *a = blas.unset<float>(16), *c = blas.unset<float>(16);
  cudaMemcpy(a, values, sizeof values, cudaMemcpyHostToDevice);
  to_halves<<<1, 16>>>(a);
  cublasSgemmEx(blas, N, N, 4, 4, 4, &one, a, CUDA_R_16F, 4, a, CUDA_R_16F, 4, &zero, c, CUDA_R_32F, 4);
  cudaMemcpy(values, c, sizeof values, cudaMemcpyDeviceToHost);
}
}  // namespace floats_converted_in_place

namespace set_in_place_of_get {
// says: cublasSetVector copies to the device
// says: the source comes first
void run() {
  Arrays arrays;
  float host[4] = {};
  cublasSetVector(4, sizeof(float), arrays.zeros<float>(4), 1, host, 1);  // expect: bad-copy
}
}  // namespace set_in_place_of_get
