// The device as a whole, and errors.

#include <cuda_runtime_api.h>

#include <algorithm>
#include <bit>

#include "ir/addresses.hpp"
#include "runtime/allocations.hpp"
#include "runtime/api/api.hpp"
#include "runtime/captures.hpp"
#include "runtime/copies.hpp"
#include "runtime/device_queries.hpp"
#include "runtime/work.hpp"
#include "support/round_up.hpp"
#include "support/words.hpp"

namespace stridelab::runtime {
namespace {

template <int Value>
void give(Runtime& runtime, Remote<int> result) {
  runtime.store(result, Value);
}

void set_device(Runtime& /*runtime*/, int device) { check_device(device); }

void get_properties(Runtime& runtime, Remote<cudaDeviceProp> result, int device) {
  check_device(device);
  runtime.store(result, cuda_properties(runtime.device->properties()));
}

void get_attribute(Runtime& runtime, Remote<int> result, int attribute, int device) {
  check_device(device);
  const std::optional<int> value = cuda_attribute(runtime.device->properties(), attribute);
  if (!value) fail(cudaErrorInvalidValue, fmt::format("{} is no cudaDeviceAttr.", attribute));
  runtime.store(result, *value);
}

void can_access_peer(Runtime& runtime, Remote<int> result, int device, int peer) {
  check_device(device);
  check_device(peer);
  runtime.store(result, 0);
}

void change_peer_access(Runtime& /*runtime*/, int peer) {
  check_device(peer);
  fail(cudaErrorInvalidDevice, "A device cannot be its own peer.");
}

void get_linear_texture_width(Runtime& runtime, Remote<std::uint64_t> result,
                              Remote<cudaChannelFormatDesc> format, int device) {
  check_device(device);
  if (texel_bytes(runtime.load(format)) == 0)
    fail(cudaErrorInvalidChannelDescriptor, "The texels that it was given have no bytes.");
  runtime.store(result,
                cuda_attribute(runtime.device->properties(), cudaDevAttrMaxTexture1DLinearWidth).value_or(0));
}

void set_device_flags(Runtime& runtime, unsigned flags) {
  if (flags > cudaDeviceMask || std::popcount(flags & cudaDeviceScheduleMask) > 1) fail_for_flags(flags);
  runtime.objects.settings.flags = flags;
}

void get_device_flags(Runtime& runtime, Remote<unsigned> result) {
  runtime.store(result, runtime.objects.settings.flags | cudaDeviceMapHost);
}

void set_cache_config(Runtime& runtime, unsigned config) {
  runtime.objects.settings.cache_config = checked_cache_config(config);
}

void get_cache_config(Runtime& runtime, Remote<unsigned> result) {
  runtime.store(result, runtime.objects.settings.cache_config);
}

std::uint64_t& limit_numbered(Runtime& runtime, unsigned limit) {
  auto& limits = runtime.objects.settings.limits;
  if (limit >= limits.size()) fail(cudaErrorUnsupportedLimit, "There is no such limit.");
  if (limit == cudaLimitDevRuntimeSyncDepth && runtime.device->properties().major >= 9) {
    fail(cudaErrorUnsupportedLimit,
         "This GPU has no cudaLimitDevRuntimeSyncDepth, since its kernels cannot wait for their children.",
         "Remove the call. Launches from kernels can nest without it.");
  }
  return limits[limit];
}

std::uint64_t granted_stack(std::uint64_t bytes) {
  if (bytes >= ir::local_address::stack_limit) {
    fail(cudaErrorInvalidValue,
         fmt::format("It asks for {} of stack for each thread, and a thread's stack must be under 512 KiB.",
                     counted(bytes, "byte")));
  }
  return round_up(bytes, ir::local_address::frame_alignment);
}

std::uint64_t granted_heap(const Runtime& runtime, std::uint64_t bytes) {
  constexpr std::uint64_t smallest = 4 << 20;
  constexpr std::uint64_t unit = 64 << 10;
  return round_up(std::max(std::min(bytes, runtime.device->properties().memory_bytes), smallest), unit);
}

void set_limit(Runtime& runtime, unsigned limit, std::uint64_t value) {
  check_safe_during_capture(runtime);
  std::uint64_t& setting = limit_numbered(runtime, limit);
  const DeviceSettings& settings = runtime.objects.settings;
  const bool is_heap = limit == cudaLimitMallocHeapSize;
  if (is_heap ? settings.has_used_heap : limit == cudaLimitPrintfFifoSize && settings.has_printed) {
    fail(cudaErrorInvalidValue,
         fmt::format("A kernel has already called {}, so this limit can no longer be changed.",
                     is_heap ? "malloc or new" : "printf"),
         "Set it before the first launch.");
  }
  constexpr std::uint64_t fewest_pending_launches = 32;
  if (limit == cudaLimitDevRuntimePendingLaunchCount) value = std::max(value, fewest_pending_launches);
  setting = is_heap                       ? granted_heap(runtime, value)
            : limit == cudaLimitStackSize ? granted_stack(value)
                                          : value;
}

void get_limit(Runtime& runtime, Remote<std::uint64_t> result, unsigned limit) {
  runtime.store(result, limit_numbered(runtime, limit));
}

void reset_device(Runtime& runtime) {
  const CallId call = runtime.record();
  runtime.errors.late = runtime.errors.sticky = cudaSuccess;
  runtime.errors.last.clear();
  wait_for(runtime, runtime.timeline.everything());
  runtime.device->reset();
  runtime.repeats.forget_all();
  for (const Allocation& allocation : runtime.memory.allocations()) {
    if (runtime.memory.buffer(allocation.buffer).allocated_by) {
      if (allocation.freed()) continue;
      runtime.analyses.explain_free(
          allocation.buffer, "cudaDeviceReset frees all of the device's memory, so it must come last.");
      release(runtime, *runtime.memory.nearest(allocation.address), call);
    } else if (!allocation.freed()) {
      runtime.analyses.set_bytes(allocation.buffer).insert({0, allocation.size});
    }
  }
  for (const std::uint64_t address : std::exchange(runtime.accounts.registered, {}))
    runtime.memory.release(*runtime.memory.nearest(address));
  runtime.kernels.forget_attributes();
  Objects& objects = runtime.objects;
  objects.streams.clear();
  objects.events.clear();
  objects.textures.clear();
  objects.captures.clear();
  objects.settings = {};
}

cudaError_t peek_at_last_error(Runtime& runtime) {
  const cudaError_t error = runtime.errors.last[runtime.caller.thread];
  if (error != cudaSuccess) runtime.caller.call.error = cudaGetErrorName(error);
  runtime.record();
  return error;
}

cudaError_t get_last_error(Runtime& runtime) {
  const cudaError_t error = peek_at_last_error(runtime);
  runtime.errors.last.erase(runtime.caller.thread);
  return error;
}

/// Converts any number to a cudaError_t. One that is too large for the enumeration becomes one that fits but
/// names no error.
cudaError_t error_numbered(unsigned number) {
  return static_cast<cudaError_t>(std::min<unsigned>(number, cudaErrorApiFailureBase + 1));
}

// The texts come from the real CUDA runtime, since these two of its functions need no GPU.
std::uint64_t error_name(Runtime& runtime, unsigned error) {
  return store_string(runtime, cudaGetErrorName(error_numbered(error)));
}
std::uint64_t error_string(Runtime& runtime, unsigned error) {
  return store_string(runtime, cudaGetErrorString(error_numbered(error)));
}

}  // namespace

std::uint64_t store_string(Runtime& runtime, const std::string& text) {
  constexpr std::uint64_t room = 256;
  std::map<std::string, std::uint64_t>& stored = runtime.text_area.strings;
  if (const auto found = stored.find(text); found != stored.end()) return found->second;
  const std::uint64_t address = runtime.text_area.address + stored.size() % (client_text_bytes / room) * room;
  std::array<char, room> padded{};
  text.copy(padded.data(), room - 1);
  runtime.store(Remote<std::array<char, room>>{address}, padded);
  return stored[text] = address;
}

void fail_for_flags(unsigned flags) {
  fail(cudaErrorInvalidValue, fmt::format("Its flags are {:#x}, which it does not accept.", flags));
}

unsigned checked_cache_config(unsigned config) {
  if (config > cudaFuncCachePreferEqual)
    fail(cudaErrorInvalidValue, fmt::format("{} is no cudaFuncCache.", config));
  return config;
}

void check_device(int device, cudaError_t error) {
  if (device != 0) {
    fail(error, fmt::format("There is no device {}: the lab offers one GPU, number 0.", device),
         "cudaGetDeviceCount says how many there are.");
  }
}

std::span<const ApiFunction> device_functions() {
  static constexpr std::array functions = {
      api_without_device<give<1>>("cudaGetDeviceCount"),
      api_without_device<give<0>>("cudaGetDevice"),
      api_without_device<give<0>>("cudaChooseDevice"),
      api_without_device<give<CUDART_VERSION>>("cudaDriverGetVersion"),
      api_without_device<give<CUDART_VERSION>>("cudaRuntimeGetVersion"),
      api_without_device<set_device>("cudaSetDevice"),
      api_without_device<accept_hint>("cuInit"),
      api_without_device<set_device>("cudaInitDevice"),
      api_without_device<get_properties>("cudaGetDeviceProperties"),
      api_without_device<get_attribute>("cudaDeviceGetAttribute"),
      api_without_device<get_linear_texture_width>("cudaDeviceGetTexture1DLinearMaxWidth"),
      api_without_device<can_access_peer>("cudaDeviceCanAccessPeer"),
      api<change_peer_access>("cudaDeviceEnablePeerAccess"),
      api<change_peer_access>("cudaDeviceDisablePeerAccess"),
      api<set_device_flags>("cudaSetDeviceFlags"),
      api<get_device_flags>("cudaGetDeviceFlags"),
      api<set_cache_config>("cudaDeviceSetCacheConfig"),
      api<get_cache_config>("cudaDeviceGetCacheConfig"),
      api<accept_hint>("cudaDeviceSetSharedMemConfig"),
      api<give<cudaSharedMemBankSizeFourByte>>("cudaDeviceGetSharedMemConfig"),
      api<set_limit>("cudaDeviceSetLimit"),
      api<get_limit>("cudaDeviceGetLimit"),
      api<accept_hint>("cudaCtxResetPersistingL2Cache"),
      api<accept_hint>("cudaProfilerStart"),
      api<accept_hint>("cudaProfilerStop"),
      api_without_device<reset_device>("cudaDeviceReset", CallKind::synchronize),
      api_without_device<reset_device>("cudaThreadExit", CallKind::synchronize),
      api_without_device<peek_at_last_error>("cudaPeekAtLastError", CallKind::check_error),
      api_without_device<get_last_error>("cudaGetLastError", CallKind::check_error),
      api_without_device<error_name>("cudaGetErrorName"),
      api_without_device<error_string>("cudaGetErrorString"),
  };
  return functions;
}

}  // namespace stridelab::runtime
