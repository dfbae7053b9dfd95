/* The lab cannot run cuBLASXt. This lets a program that names it build, and run until it makes a call. */
#ifndef STRIDELAB_CUBLASXT_H
#define STRIDELAB_CUBLASXT_H

#include <cublas_v2.h>

#include "stridelab_lacks.h"

// clang-format off
#define STRIDELAB_NO_XT(name) STRIDELAB_LACKS(cublas, cublasStatus_t, cublasXt##name)
#define STRIDELAB_NO_XT_AT_ALL(name) \
  STRIDELAB_NO_XT(S##name) STRIDELAB_NO_XT(D##name) STRIDELAB_NO_XT(C##name) STRIDELAB_NO_XT(Z##name)

STRIDELAB_HANDLE(cublasXtHandle_t)
typedef enum { CUBLASXT_PINNING_DISABLED, CUBLASXT_PINNING_ENABLED } cublasXtPinnedMemMode_t;

STRIDELAB_NO_XT(Create) STRIDELAB_NO_XT(Destroy) STRIDELAB_NO_XT(DeviceSelect) STRIDELAB_NO_XT(SetBlockDim)
STRIDELAB_NO_XT(GetBlockDim) STRIDELAB_NO_XT(SetPinningMemMode) STRIDELAB_NO_XT(GetPinningMemMode)
STRIDELAB_NO_XT(SetCpuRatio) STRIDELAB_NO_XT(SetCpuRoutine)
STRIDELAB_NO_XT_AT_ALL(gemm) STRIDELAB_NO_XT_AT_ALL(symm) STRIDELAB_NO_XT_AT_ALL(syrk)
STRIDELAB_NO_XT_AT_ALL(syr2k) STRIDELAB_NO_XT_AT_ALL(trmm) STRIDELAB_NO_XT_AT_ALL(trsm)
// clang-format on

#endif
