/* The lab cannot run NVML. This lets a program that names it build, and run until it makes a call. */
#ifndef STRIDELAB_NVML_H
#define STRIDELAB_NVML_H

#include "stridelab_lacks.h"

// clang-format off
#define STRIDELAB_NO_NVML(name) STRIDELAB_LACKS(nvml, nvmlReturn_t, nvml##name)
#define STRIDELAB_NO_NVML_QUERY(name) STRIDELAB_NO_NVML(DeviceGet##name)
#define NVML_DEVICE_NAME_BUFFER_SIZE 64
#define NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE 80
#define nvmlClocksThrottleReasonSwPowerCap 0x4LL
#define nvmlClocksThrottleReasonSwThermalSlowdown 0x20LL
#define nvmlClocksThrottleReasonHwThermalSlowdown 0x40LL
#define nvmlClocksThrottleReasonHwPowerBrakeSlowdown 0x80LL
#define nvmlClocksThrottleReasonAll 0x1ffLL

typedef enum {
  NVML_SUCCESS, NVML_ERROR_UNINITIALIZED, NVML_ERROR_INVALID_ARGUMENT, NVML_ERROR_NOT_SUPPORTED,
  NVML_ERROR_NO_PERMISSION
} nvmlReturn_t;
typedef enum { NVML_CLOCK_GRAPHICS, NVML_CLOCK_SM, NVML_CLOCK_MEM, NVML_CLOCK_VIDEO } nvmlClockType_t;
typedef enum { NVML_TEMPERATURE_GPU } nvmlTemperatureSensors_t;
typedef enum {
  NVML_TEMPERATURE_THRESHOLD_SHUTDOWN, NVML_TEMPERATURE_THRESHOLD_SLOWDOWN
} nvmlTemperatureThresholds_t;
typedef enum {
  NVML_TOTAL_POWER_SAMPLES, NVML_GPU_UTILIZATION_SAMPLES, NVML_MEMORY_UTILIZATION_SAMPLES
} nvmlSamplingType_t;
typedef enum {
  NVML_VALUE_TYPE_DOUBLE, NVML_VALUE_TYPE_UNSIGNED_INT, NVML_VALUE_TYPE_UNSIGNED_LONG,
  NVML_VALUE_TYPE_UNSIGNED_LONG_LONG
} nvmlValueType_t;
typedef struct { unsigned long long total, free, used; } nvmlMemory_t;
typedef struct { unsigned gpu, memory; } nvmlUtilization_t;
typedef union { double dVal; unsigned uiVal; unsigned long ulVal; unsigned long long ullVal; } nvmlValue_t;
typedef struct { unsigned long long timeStamp; nvmlValue_t sampleValue; } nvmlSample_t;
STRIDELAB_HANDLE(nvmlDevice_t)

STRIDELAB_NO_NVML(Init) STRIDELAB_NO_NVML(Init_v2) STRIDELAB_NO_NVML(Shutdown)
STRIDELAB_NO_NVML(SystemGetDriverVersion)
STRIDELAB_NO_NVML_QUERY(Count) STRIDELAB_NO_NVML_QUERY(Count_v2) STRIDELAB_NO_NVML_QUERY(HandleByIndex)
STRIDELAB_NO_NVML_QUERY(HandleByIndex_v2) STRIDELAB_NO_NVML_QUERY(HandleByPciBusId)
STRIDELAB_NO_NVML_QUERY(Name) STRIDELAB_NO_NVML_QUERY(UUID) STRIDELAB_NO_NVML_QUERY(MemoryInfo)
STRIDELAB_NO_NVML_QUERY(UtilizationRates) STRIDELAB_NO_NVML_QUERY(Temperature)
STRIDELAB_NO_NVML_QUERY(TemperatureThreshold) STRIDELAB_NO_NVML_QUERY(FanSpeed)
STRIDELAB_NO_NVML_QUERY(PowerUsage) STRIDELAB_NO_NVML_QUERY(PowerManagementLimit)
STRIDELAB_NO_NVML_QUERY(TotalEnergyConsumption) STRIDELAB_NO_NVML_QUERY(ClockInfo)
STRIDELAB_NO_NVML_QUERY(MaxClockInfo) STRIDELAB_NO_NVML_QUERY(CurrentClocksThrottleReasons)
STRIDELAB_NO_NVML_QUERY(Samples)
STRIDELAB_LACKS(nvml, const char*, nvmlErrorString)
// clang-format on

#endif
