/* The lab cannot run cuSOLVER. This lets a program that names it build, and run until it makes a call. */
#ifndef STRIDELAB_CUSOLVERSP_H
#define STRIDELAB_CUSOLVERSP_H

#include <cusolver_common.h>
#include <cusparse.h>

#include "stridelab_lacks.h"

// clang-format off
#define STRIDELAB_NO_SPARSE_SOLVER(name) STRIDELAB_NO_SOLVER(Sp##name) STRIDELAB_NO_SOLVER(Sp##name##Host)
#define STRIDELAB_NO_SPARSE_ROUTINE(name) \
  STRIDELAB_NO_SOLVER_AT_ALL(Sp, name) STRIDELAB_NO_SOLVER_AT_ALL(Sp, name##Host)

STRIDELAB_HANDLE(cusolverSpHandle_t) STRIDELAB_HANDLE(csrqrInfo_t)
STRIDELAB_NO_SOLVER(SpCreate) STRIDELAB_NO_SOLVER(SpDestroy) STRIDELAB_NO_SOLVER(SpSetStream)
STRIDELAB_NO_SOLVER(SpGetStream) STRIDELAB_NO_SOLVER(SpXcsrqrAnalysisBatched)
STRIDELAB_NO_SPARSE_SOLVER(CreateCsrqrInfo) STRIDELAB_NO_SPARSE_SOLVER(DestroyCsrqrInfo)
STRIDELAB_NO_SPARSE_SOLVER(Xcsrissym) STRIDELAB_NO_SPARSE_SOLVER(Xcsrsymrcm)
STRIDELAB_NO_SPARSE_SOLVER(Xcsrsymamd) STRIDELAB_NO_SPARSE_SOLVER(Xcsrsymmdq)
STRIDELAB_NO_SPARSE_SOLVER(Xcsrmetisnd) STRIDELAB_NO_SPARSE_SOLVER(Xcsrperm)
STRIDELAB_NO_SPARSE_SOLVER(Xcsrperm_bufferSize)
STRIDELAB_NO_SPARSE_ROUTINE(csrlsvlu) STRIDELAB_NO_SPARSE_ROUTINE(csrlsvqr)
STRIDELAB_NO_SPARSE_ROUTINE(csrlsvchol) STRIDELAB_NO_SPARSE_ROUTINE(csrlsqvqr)
STRIDELAB_NO_SPARSE_ROUTINE(csreigvsi) STRIDELAB_NO_SPARSE_ROUTINE(csrqrBufferInfoBatched)
STRIDELAB_NO_SPARSE_ROUTINE(csrqrsvBatched)
// clang-format on

#endif
