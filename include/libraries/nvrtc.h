/* The lab cannot run NVRTC. This lets a program that names it build, and run until it makes a call. */
#ifndef STRIDELAB_NVRTC_H
#define STRIDELAB_NVRTC_H

#include <stdlib.h>

#include "stridelab_lacks.h"

// clang-format off
#define STRIDELAB_NO_NVRTC(name) STRIDELAB_LACKS(nvrtc, nvrtcResult, nvrtc##name)

typedef enum {
  NVRTC_SUCCESS, NVRTC_ERROR_OUT_OF_MEMORY, NVRTC_ERROR_PROGRAM_CREATION_FAILURE, NVRTC_ERROR_INVALID_INPUT,
  NVRTC_ERROR_INVALID_PROGRAM, NVRTC_ERROR_INVALID_OPTION, NVRTC_ERROR_COMPILATION
} nvrtcResult;
STRIDELAB_HANDLE(nvrtcProgram)

STRIDELAB_NO_NVRTC(Version) STRIDELAB_NO_NVRTC(CreateProgram) STRIDELAB_NO_NVRTC(DestroyProgram)
STRIDELAB_NO_NVRTC(CompileProgram) STRIDELAB_NO_NVRTC(GetProgramLog) STRIDELAB_NO_NVRTC(GetProgramLogSize)
STRIDELAB_NO_NVRTC(GetPTX) STRIDELAB_NO_NVRTC(GetPTXSize) STRIDELAB_NO_NVRTC(GetCUBIN)
STRIDELAB_NO_NVRTC(GetCUBINSize) STRIDELAB_NO_NVRTC(GetLTOIR) STRIDELAB_NO_NVRTC(GetLTOIRSize)
STRIDELAB_NO_NVRTC(AddNameExpression) STRIDELAB_NO_NVRTC(GetLoweredName)
STRIDELAB_LACKS(nvrtc, const char*, nvrtcGetErrorString)
// clang-format on

#endif
