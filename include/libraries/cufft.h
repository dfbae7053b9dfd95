/* The lab cannot run cuFFT. This lets a program that names it build, and run until it makes a call. */
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include <cuComplex.h>
#include <driver_types.h>
#include <library_types.h>

#include "stridelab_lacks.h"

typedef enum cufftResult_t {
  CUFFT_SUCCESS,
  CUFFT_INVALID_PLAN,
  CUFFT_ALLOC_FAILED,
  CUFFT_INVALID_TYPE,
  CUFFT_INVALID_VALUE,
  CUFFT_INTERNAL_ERROR,
  CUFFT_EXEC_FAILED,
  CUFFT_SETUP_FAILED,
  CUFFT_INVALID_SIZE,
  CUFFT_UNALIGNED_DATA,
  CUFFT_INCOMPLETE_PARAMETER_LIST,
  CUFFT_INVALID_DEVICE,
  CUFFT_PARSE_ERROR,
  CUFFT_NO_WORKSPACE,
  CUFFT_NOT_IMPLEMENTED,
  CUFFT_LICENSE_ERROR,
  CUFFT_NOT_SUPPORTED,
  CUFFT_MISSING_DEPENDENCY,
  CUFFT_NVRTC_FAILURE,
  CUFFT_NVJITLINK_FAILURE,
  CUFFT_NVSHMEM_FAILURE
} cufftResult;

typedef enum cufftType_t {
  CUFFT_C2C = 41,
  CUFFT_R2C = 42,
  CUFFT_C2R = 44,
  CUFFT_Z2Z = 105,
  CUFFT_D2Z = 106,
  CUFFT_Z2D = 108
} cufftType;

#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

STRIDELAB_LACKS(cufft, cufftResult, cufftCreate)
STRIDELAB_LACKS(cufft, cufftResult, cufftDestroy)
STRIDELAB_LACKS(cufft, cufftResult, cufftSetStream)
STRIDELAB_LACKS(cufft, cufftResult, cufftGetVersion)
STRIDELAB_LACKS(cufft, cufftResult, cufftGetSize)
STRIDELAB_LACKS(cufft, cufftResult, cufftSetWorkArea)
STRIDELAB_LACKS(cufft, cufftResult, cufftSetAutoAllocation)
STRIDELAB_LACKS(cufft, cufftResult, cufftPlan1d)
STRIDELAB_LACKS(cufft, cufftResult, cufftPlan2d)
STRIDELAB_LACKS(cufft, cufftResult, cufftPlan3d)
STRIDELAB_LACKS(cufft, cufftResult, cufftPlanMany)
STRIDELAB_LACKS(cufft, cufftResult, cufftMakePlan1d)
STRIDELAB_LACKS(cufft, cufftResult, cufftMakePlan2d)
STRIDELAB_LACKS(cufft, cufftResult, cufftMakePlan3d)
STRIDELAB_LACKS(cufft, cufftResult, cufftMakePlanMany)
STRIDELAB_LACKS(cufft, cufftResult, cufftExecC2C)
STRIDELAB_LACKS(cufft, cufftResult, cufftExecR2C)
STRIDELAB_LACKS(cufft, cufftResult, cufftExecC2R)
STRIDELAB_LACKS(cufft, cufftResult, cufftExecZ2Z)
STRIDELAB_LACKS(cufft, cufftResult, cufftExecD2Z)
STRIDELAB_LACKS(cufft, cufftResult, cufftExecZ2D)

// clang-format off
#define STRIDELAB_NO_FFT(name) STRIDELAB_LACKS(cufft, cufftResult, cufft##name)

STRIDELAB_NO_FFT(Estimate1d) STRIDELAB_NO_FFT(Estimate2d) STRIDELAB_NO_FFT(Estimate3d)
STRIDELAB_NO_FFT(EstimateMany) STRIDELAB_NO_FFT(GetSize1d) STRIDELAB_NO_FFT(GetSize2d)
STRIDELAB_NO_FFT(GetSize3d) STRIDELAB_NO_FFT(GetSizeMany) STRIDELAB_NO_FFT(GetSizeMany64)
STRIDELAB_NO_FFT(MakePlanMany64) STRIDELAB_NO_FFT(GetProperty)
// clang-format on

#endif
