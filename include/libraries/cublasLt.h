/* cuBLASLt's plain product, as the lab offers it: see docs/libraries.md. */
#ifndef STRIDELAB_CUBLASLT_H
#define STRIDELAB_CUBLASLT_H

#include <stddef.h>
#include <stdio.h>

#include "cublas_api.h"

typedef struct cublasLtContext* cublasLtHandle_t;
typedef struct cublasLtMatrixLayout* cublasLtMatrixLayout_t;
typedef struct cublasLtMatmulDesc* cublasLtMatmulDesc_t;
typedef struct cublasLtMatmulPreference* cublasLtMatmulPreference_t;

typedef struct {
  uint64_t data[8];
} cublasLtMatmulAlgo_t;

typedef struct {
  cublasLtMatmulAlgo_t algo;
  size_t workspaceSize;
  cublasStatus_t state;
  float wavesCount;
  int reserved[4];
} cublasLtMatmulHeuristicResult_t;

// clang-format off
#define STRIDELAB_DESCRIPTOR(Kind, Attribute)                                                                  \
  extern cublasStatus_t cublasLt##Kind##Destroy(cublasLt##Kind##_t descriptor);                                \
  extern cublasStatus_t cublasLt##Kind##SetAttribute(cublasLt##Kind##_t descriptor, Attribute attribute,       \
      const void* value, size_t bytes);                                                                        \
  extern cublasStatus_t cublasLt##Kind##GetAttribute(cublasLt##Kind##_t descriptor, Attribute attribute,       \
      void* value, size_t bytes, size_t* bytes_written);
// clang-format on

#ifdef __cplusplus
extern "C" {
#endif

extern cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle);
extern cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle);
extern cublasStatus_t cublasLtGetProperty(libraryPropertyType property, int* value);
extern size_t cublasLtGetVersion(void);
extern size_t cublasLtGetCudartVersion(void);
extern const char* cublasLtGetStatusName(cublasStatus_t status);
extern const char* cublasLtGetStatusString(cublasStatus_t status);

extern cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                                 uint64_t rows, uint64_t columns, int64_t ld);
extern cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* product,
                                               cublasComputeType_t compute_type, cudaDataType scale_type);
extern cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference);
STRIDELAB_DESCRIPTOR(MatrixLayout, cublasLtMatrixLayoutAttribute_t)
STRIDELAB_DESCRIPTOR(MatmulDesc, cublasLtMatmulDescAttributes_t)
STRIDELAB_DESCRIPTOR(MatmulPreference, cublasLtMatmulPreferenceAttributes_t)

extern cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t product,
                                                     cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                                     cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                                     cublasLtMatmulPreference_t preference, int wanted,
                                                     cublasLtMatmulHeuristicResult_t results[], int* found);
extern cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t product, const void* alpha,
                                     const void* A, cublasLtMatrixLayout_t a, const void* B,
                                     cublasLtMatrixLayout_t b, const void* beta, const void* C,
                                     cublasLtMatrixLayout_t c, void* D, cublasLtMatrixLayout_t d,
                                     const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                                     size_t workspace_bytes, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

// clang-format off
/* What the lab lacks. */
#define STRIDELAB_NO_LT(name) STRIDELAB_LACKS(cublasLt, cublasStatus_t, cublasLt##name)
STRIDELAB_HANDLE(cublasLtMatrixTransformDesc_t)
typedef enum {
  CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE, CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE,
  CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB
} cublasLtMatrixTransformDescAttributes_t;
STRIDELAB_NO_LT(MatrixTransform) STRIDELAB_NO_LT(MatrixTransformDescCreate)
STRIDELAB_NO_LT(MatrixTransformDescDestroy) STRIDELAB_NO_LT(MatrixTransformDescSetAttribute)
STRIDELAB_NO_LT(MatrixTransformDescGetAttribute) STRIDELAB_NO_LT(MatmulAlgoInit)
STRIDELAB_NO_LT(MatmulAlgoCheck) STRIDELAB_NO_LT(MatmulAlgoGetIds) STRIDELAB_NO_LT(MatmulAlgoCapGetAttribute)
STRIDELAB_NO_LT(MatmulAlgoConfigSetAttribute) STRIDELAB_NO_LT(MatmulAlgoConfigGetAttribute)
// clang-format on

#endif
