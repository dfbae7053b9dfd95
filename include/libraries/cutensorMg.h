#include <cutensor.h>
