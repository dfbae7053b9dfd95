// CUDA has dropped this header. Stridelab offers it only after the compiler has missed it.
#pragma once

#include <nvtx3/nvToolsExt.h>
