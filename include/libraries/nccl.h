/* The lab cannot run NCCL. This lets a program that names it build, and run until it makes a call. */
#ifndef NCCL_H_
#define NCCL_H_

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include "stridelab_lacks.h"

typedef struct ncclComm* ncclComm_t;

// clang-format off
#define STRIDELAB_NO_NCCL(name) STRIDELAB_LACKS(nccl, ncclResult_t, nccl##name)
#define NCCL_UNIQUE_ID_BYTES 128

typedef struct { char internal[NCCL_UNIQUE_ID_BYTES]; } ncclUniqueId;
typedef enum {
  ncclSuccess, ncclUnhandledCudaError, ncclSystemError, ncclInternalError, ncclInvalidArgument,
  ncclInvalidUsage, ncclRemoteError, ncclInProgress
} ncclResult_t;
typedef enum { ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg } ncclRedOp_t;
typedef enum {
  ncclInt8, ncclChar = 0, ncclUint8, ncclInt32, ncclInt = 2, ncclUint32, ncclInt64, ncclUint64, ncclFloat16,
  ncclHalf = 6, ncclFloat32, ncclFloat = 7, ncclFloat64, ncclDouble = 8, ncclBfloat16
} ncclDataType_t;

STRIDELAB_NO_NCCL(GetVersion) STRIDELAB_NO_NCCL(GetUniqueId) STRIDELAB_NO_NCCL(CommInitRank)
STRIDELAB_NO_NCCL(CommInitAll) STRIDELAB_NO_NCCL(CommSplit) STRIDELAB_NO_NCCL(CommFinalize)
STRIDELAB_NO_NCCL(CommDestroy) STRIDELAB_NO_NCCL(CommAbort) STRIDELAB_NO_NCCL(CommCount)
STRIDELAB_NO_NCCL(CommCuDevice) STRIDELAB_NO_NCCL(CommUserRank) STRIDELAB_NO_NCCL(CommGetAsyncError)
STRIDELAB_NO_NCCL(CommRegister) STRIDELAB_NO_NCCL(CommDeregister) STRIDELAB_NO_NCCL(MemAlloc)
STRIDELAB_NO_NCCL(MemFree) STRIDELAB_NO_NCCL(GroupStart) STRIDELAB_NO_NCCL(GroupEnd)
STRIDELAB_NO_NCCL(AllReduce) STRIDELAB_NO_NCCL(AllGather) STRIDELAB_NO_NCCL(Reduce)
STRIDELAB_NO_NCCL(ReduceScatter) STRIDELAB_NO_NCCL(Broadcast) STRIDELAB_NO_NCCL(Bcast)
STRIDELAB_NO_NCCL(Send) STRIDELAB_NO_NCCL(Recv)
STRIDELAB_LACKS(nccl, const char*, ncclGetErrorString) STRIDELAB_LACKS(nccl, const char*, ncclGetLastError)
// clang-format on

#endif
