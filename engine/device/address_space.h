/* The addresses that the lab hands out. The system maps nothing in this range of the program's process, so
 * host code really faults on a device pointer. The lab never maps it: it translates. */
#pragma once

#define STRIDELAB_DEVICE_BEGIN 0x200000000000ULL
#define STRIDELAB_DEVICE_END 0x400000000000ULL
