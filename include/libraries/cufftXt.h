/* The lab cannot run cuFFT. This lets a program that names it build, and run until it makes a call. */
#ifndef STRIDELAB_CUFFTXT_H
#define STRIDELAB_CUFFTXT_H

#include <cufft.h>

#include "stridelab_lacks.h"

// clang-format off
typedef struct {
  int version, nGPUs, GPUs[64];
  void* data[64];
  size_t size[64];
} cudaXtDesc;
typedef struct {
  int version;
  cudaXtDesc* descriptor;
  int library, subFormat;
} cudaLibXtDesc;

typedef cufftComplex (*cufftCallbackLoadC)(void* data, size_t offset, void* context, void* shared);
typedef cufftReal (*cufftCallbackLoadR)(void* data, size_t offset, void* context, void* shared);
typedef void (*cufftCallbackStoreC)(void* data, size_t offset, cufftComplex value, void* context, void* shared);
typedef void (*cufftCallbackStoreR)(void* data, size_t offset, cufftReal value, void* context, void* shared);

typedef enum {
  CUFFT_XT_FORMAT_INPUT, CUFFT_XT_FORMAT_OUTPUT, CUFFT_XT_FORMAT_INPLACE, CUFFT_XT_FORMAT_INPLACE_SHUFFLED
} cufftXtSubFormat;
typedef enum {
  CUFFT_COPY_HOST_TO_DEVICE, CUFFT_COPY_DEVICE_TO_HOST, CUFFT_COPY_DEVICE_TO_DEVICE
} cufftXtCopyType;
typedef enum {
  CUFFT_CB_LD_COMPLEX, CUFFT_CB_LD_COMPLEX_DOUBLE, CUFFT_CB_LD_REAL, CUFFT_CB_LD_REAL_DOUBLE,
  CUFFT_CB_ST_COMPLEX, CUFFT_CB_ST_COMPLEX_DOUBLE, CUFFT_CB_ST_REAL, CUFFT_CB_ST_REAL_DOUBLE
} cufftXtCallbackType;

STRIDELAB_NO_FFT(XtSetGPUs) STRIDELAB_NO_FFT(XtMalloc) STRIDELAB_NO_FFT(XtMemcpy) STRIDELAB_NO_FFT(XtFree)
STRIDELAB_NO_FFT(XtExec) STRIDELAB_NO_FFT(XtExecDescriptor) STRIDELAB_NO_FFT(XtExecDescriptorC2C)
STRIDELAB_NO_FFT(XtExecDescriptorR2C) STRIDELAB_NO_FFT(XtExecDescriptorC2R)
STRIDELAB_NO_FFT(XtExecDescriptorZ2Z) STRIDELAB_NO_FFT(XtExecDescriptorD2Z)
STRIDELAB_NO_FFT(XtExecDescriptorZ2D) STRIDELAB_NO_FFT(XtMakePlanMany) STRIDELAB_NO_FFT(XtGetSizeMany)
STRIDELAB_NO_FFT(XtSetWorkArea) STRIDELAB_NO_FFT(XtSetCallback) STRIDELAB_NO_FFT(XtClearCallback)
STRIDELAB_NO_FFT(XtSetCallbackSharedSize)
// clang-format on

#endif
