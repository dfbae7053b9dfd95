// The rest of the driver's functions, which must exist and are never called.
#include "gpu/worker/driver.hpp"

#define QUOTED(symbol) #symbol
#define IF_MISSING(name) asm(".text\n.weak " QUOTED(name) "\n" QUOTED(name) ": ud2");
STRIDELAB_DRIVER_FUNCTIONS(IF_MISSING)
