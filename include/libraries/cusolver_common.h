/* The lab cannot run cuSOLVER. This lets a program that names it build, and run until it makes a call. */
#ifndef CUSOLVER_COMMON_H_
#define CUSOLVER_COMMON_H_

#include <cublas_v2.h>

#include "stridelab_lacks.h"

typedef enum {
  CUSOLVER_STATUS_SUCCESS,
  CUSOLVER_STATUS_NOT_INITIALIZED,
  CUSOLVER_STATUS_ALLOC_FAILED,
  CUSOLVER_STATUS_INVALID_VALUE,
  CUSOLVER_STATUS_ARCH_MISMATCH,
  CUSOLVER_STATUS_MAPPING_ERROR,
  CUSOLVER_STATUS_EXECUTION_FAILED,
  CUSOLVER_STATUS_INTERNAL_ERROR,
  CUSOLVER_STATUS_MATRIX_TYPE_NOT_SUPPORTED,
  CUSOLVER_STATUS_NOT_SUPPORTED,
  CUSOLVER_STATUS_ZERO_PIVOT,
  CUSOLVER_STATUS_INVALID_LICENSE
} cusolverStatus_t;

// clang-format off
#define STRIDELAB_NO_SOLVER(name) STRIDELAB_LACKS(cusolver, cusolverStatus_t, cusolver##name)
#define STRIDELAB_NO_SOLVER_AT_ALL(part, name)                            \
  STRIDELAB_NO_SOLVER(part##S##name) STRIDELAB_NO_SOLVER(part##D##name)   \
  STRIDELAB_NO_SOLVER(part##C##name) STRIDELAB_NO_SOLVER(part##Z##name)

typedef int cusolver_int_t;
typedef enum { CUSOLVER_EIG_TYPE_1 = 1, CUSOLVER_EIG_TYPE_2, CUSOLVER_EIG_TYPE_3 } cusolverEigType_t;
typedef enum { CUSOLVER_EIG_MODE_NOVECTOR, CUSOLVER_EIG_MODE_VECTOR } cusolverEigMode_t;
typedef enum { CUSOLVER_EIG_RANGE_ALL = 1001, CUSOLVER_EIG_RANGE_I, CUSOLVER_EIG_RANGE_V } cusolverEigRange_t;

STRIDELAB_NO_SOLVER(GetVersion) STRIDELAB_NO_SOLVER(GetProperty)
// clang-format on

#endif
