// cuBLAS: four matrix products, each with
// one call of cublasSgemm.
#include <cublas_v2.h>
#include <lab.h>

// Every product here is
// C = 1 * (A times B) + 0 * C.
const float alpha = 1, beta = 0;

// A is m x k, B is k x n and C is m x n.
// All are stored column by column.
cublasStatus_t by_columns(
    cublasHandle_t handle,
    int m, int k, int n, const float* a,
    const float* b, float* c) {
  // Step 1: column-major
  // TODO: call cublasSgemm, and return
  // its status.
  return CUBLAS_STATUS_SUCCESS;
}

// The same sizes, but all three are
// stored row by row.
cublasStatus_t by_rows(
    cublasHandle_t handle,
    int m, int k, int n, const float* a,
    const float* b, float* c) {
  // Step 2: row-major
  // TODO: one call, with no copies.
  return CUBLAS_STATUS_SUCCESS;
}

// Y (m x n) is X (m x k) times the
// transpose of W (n x k), all row by row.
cublasStatus_t linear_layer(
    cublasHandle_t handle,
    int m, int k, int n, const float* x,
    const float* w, float* y) {
  // Step 3: a transposed factor
  // TODO: one call, with no copies.
  return CUBLAS_STATUS_SUCCESS;
}

// As by_columns, but A is the m x k block
// of `whole` whose first element is in
// row `top` and column `left`. `whole`
// has `height` rows.
cublasStatus_t of_a_block(
    cublasHandle_t handle,
    int m, int k, int n,
    const float* whole, int height,
    int top, int left,
    const float* b, float* c) {
  // Step 4: part of a matrix
  // TODO: one call, on the block where
  // it lies.
  return CUBLAS_STATUS_SUCCESS;
}

// The rest is written for you.
void hand_in(const char* name, cublasStatus_t status, float* c, int count) {
  if (status != CUBLAS_STATUS_SUCCESS)
    printf("%s: %s\n", name, cublasGetStatusName(status));
  cudaDeviceSynchronize();
  lab::result(name, c, count);
}

int main() {
  const int m = lab::param("m", 3);
  const int k = lab::param("k", 4);
  const int n = lab::param("n", 2);
  const int top = lab::param("top", 1), left = lab::param("left", 2);
  const int height = top + m + 1, width = left + k;
  float *a, *b, *whole, *c1, *c2, *c3, *c4;
  cudaMallocManaged(&a, m * k * sizeof(float));
  cudaMallocManaged(&b, k * n * sizeof(float));
  cudaMallocManaged(&whole, height * width * sizeof(float));
  for (float** c : {&c1, &c2, &c3, &c4})
    cudaMallocManaged(c, m * n * sizeof(float));
  lab::input("a", a, m * k);
  lab::input("b", b, k * n);
  lab::input("whole", whole, height * width);

  cublasHandle_t handle;
  cublasCreate(&handle);
  hand_in("columns", by_columns(handle, m, k, n, a, b, c1), c1, m * n);
  hand_in("rows", by_rows(handle, m, k, n, a, b, c2), c2, m * n);
  hand_in("layer", linear_layer(handle, m, k, n, a, b, c3), c3, m * n);
  hand_in("block", of_a_block(handle, m, k, n, whole, height, top, left, b, c4),
          c4, m * n);
  cublasDestroy(handle);
  for (float* matrix : {a, b, whole, c1, c2, c3, c4}) cudaFree(matrix);
}
