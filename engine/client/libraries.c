/* The functions of NVIDIA's closed libraries, as the headers in include/libraries and the toolkit's curand.h
 * declare them. */

#include <string.h>

#include "client/client.h"
#include "cublas_symbols.inc"

/* Ends the run as unsupported. It is inlined so that the caller's line is found as for any other call. */
static inline __attribute__((always_inline)) uint64_t lack(const char* function) {
  const uint64_t words[client_register_words] = {(uint64_t)function};
  return stridelab_call("lacking_function", words, &(struct StackWords){0});
}

/* include/libraries/stridelab_lacks.h sends here each function of a library that the lab lacks. */
#define LACK_LIBRARY(library) \
  uint64_t library##_unsupported(const char* function) { return lack(function); }

LACK_LIBRARY(cublas)
LACK_LIBRARY(cublasLt)
LACK_LIBRARY(cudnn)
LACK_LIBRARY(cufft)
LACK_LIBRARY(cusolver)
LACK_LIBRARY(cusparse)
LACK_LIBRARY(nccl)
LACK_LIBRARY(nvml)
LACK_LIBRARY(nvrtc)

/* These are weak, since a C program that does not include cuda.h may use such a name for its own ends. */
#define LACK_DRIVER_FUNCTION(symbol, name) \
  __attribute__((weak)) uint64_t symbol(void) { return lack("the CUDA driver API (" #name ")"); }

#include "driver_symbols.inc"

/* Many programs call this one function of the driver API, only so that their timings leave out its start. */
FORWARD(cuInit)

FORWARD(curandCreateGenerator)
FORWARD(curandCreateGeneratorHost)
FORWARD(curandCreatePoissonDistribution)
FORWARD(curandDestroyDistribution)
FORWARD(curandDestroyGenerator)
FORWARD(curandGenerate)
FORWARD(curandGenerateLongLong)
FORWARD(curandGeneratePoisson)
FORWARD(curandGenerateSeeds)
FORWARD(curandGenerateUniform)
FORWARD(curandGenerateUniformDouble)
FORWARD(curandGetDirectionVectors32)
FORWARD(curandGetDirectionVectors64)
FORWARD(curandGetProperty)
FORWARD(curandGetScrambleConstants32)
FORWARD(curandGetScrambleConstants64)
FORWARD(curandGetVersion)
FORWARD(curandSetGeneratorOffset)
FORWARD(curandSetGeneratorOrdering)
FORWARD(curandSetPseudoRandomGeneratorSeed)
FORWARD(curandSetQuasiRandomGeneratorDimensions)
FORWARD(curandSetStream)

static uint64_t bits_of_double(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  return bits;
}

/* Floating-point arguments have registers of their own. These send them as the next two words, as doubles. */
#define FORWARD_WITH_NUMBERS(name, Number)                                                            \
  uint64_t name(uint64_t generator, uint64_t output, uint64_t count, Number mean, Number deviation) { \
    const uint64_t words[client_register_words] = {generator, output, count, bits_of_double(mean),    \
                                                   bits_of_double(deviation)};                        \
    return stridelab_call(#name, words, &(struct StackWords){0});                                     \
  }

FORWARD_WITH_NUMBERS(curandGenerateNormal, float)
FORWARD_WITH_NUMBERS(curandGenerateNormalDouble, double)
FORWARD_WITH_NUMBERS(curandGenerateLogNormal, float)
FORWARD_WITH_NUMBERS(curandGenerateLogNormalDouble, double)
