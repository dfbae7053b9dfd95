// cuBLAS's handles, settings and statuses, and its copies of vectors and matrices.

#include <cuda_runtime_api.h>
#include <library_types.h>

#include <algorithm>

#include "runtime/api/cublas.hpp"
#include "runtime/copies.hpp"
#include "runtime/work.hpp"

namespace stridelab::runtime::blas {
namespace {

struct StatusWords {
  unsigned status;
  std::string_view name;
  std::string_view description;
};

constexpr auto status_words = std::to_array<StatusWords>({
    {CUBLAS_STATUS_SUCCESS, "CUBLAS_STATUS_SUCCESS", "success"},
    {CUBLAS_STATUS_NOT_INITIALIZED, "CUBLAS_STATUS_NOT_INITIALIZED", "the library was not initialized"},
    {CUBLAS_STATUS_ALLOC_FAILED, "CUBLAS_STATUS_ALLOC_FAILED", "the resource allocation failed"},
    {CUBLAS_STATUS_INVALID_VALUE, "CUBLAS_STATUS_INVALID_VALUE",
     "an unsupported value or parameter was passed to the function"},
    {CUBLAS_STATUS_ARCH_MISMATCH, "CUBLAS_STATUS_ARCH_MISMATCH",
     "the function requires an architectural feature absent from the device"},
    {CUBLAS_STATUS_MAPPING_ERROR, "CUBLAS_STATUS_MAPPING_ERROR", "an access to GPU memory space failed"},
    {CUBLAS_STATUS_EXECUTION_FAILED, "CUBLAS_STATUS_EXECUTION_FAILED",
     "the function failed to launch on the GPU"},
    {CUBLAS_STATUS_INTERNAL_ERROR, "CUBLAS_STATUS_INTERNAL_ERROR", "an internal operation failed"},
    {CUBLAS_STATUS_NOT_SUPPORTED, "CUBLAS_STATUS_NOT_SUPPORTED",
     "the requested functionality is not supported"},
    {CUBLAS_STATUS_LICENSE_ERROR, "CUBLAS_STATUS_LICENSE_ERROR", "the license check failed"},
});

StatusWords words_for(unsigned status) {
  const auto* const found = std::ranges::find(status_words, status, &StatusWords::status);
  return found == status_words.end() ? StatusWords{status, "unrecognized status", "unrecognized status"}
                                     : *found;
}

LibraryStatus status_numbered(unsigned status) { return {status, words_for(status).name}; }

/// Whatever keeps a copy from happening, apart from its sizes, is a mapping error.
LibraryStatus status_of_copy(const ApiError& error) {
  return status_numbered(error.library_status.value_or(CUBLAS_STATUS_MAPPING_ERROR));
}

Address status_name(Runtime& runtime, unsigned status) {
  return store_string(runtime, std::string(words_for(status).name));
}

Address status_description(Runtime& runtime, unsigned status) {
  return store_string(runtime, std::string(words_for(status).description));
}

void create_context(Runtime& runtime, Remote<Handle> result) {
  runtime.store(result, runtime.objects.libraries.blas_contexts.add({}));
}

// Freeing the library's own memory waits for the device. If work has failed, later calls of CUDA say so.
void destroy_context(Runtime& runtime, Handle handle) {
  runtime.objects.libraries.blas_contexts.remove(handle);
  if (runtime.errors.sticky != cudaSuccess) return;
  const VectorClock everything = runtime.timeline.everything();
  runtime.caller.call.kind = CallKind::synchronize;
  runtime.caller.call.follows = runtime.timeline.last_calls(everything);
  runtime.record();
  try {
    wait_for(runtime, everything);
  } catch (const ApiError& error) {
    runtime.errors.last[runtime.caller.thread] = error.code;
  }
}

std::uint64_t library_version(Runtime& /*runtime*/) { return CUBLAS_VERSION; }
std::uint64_t runtime_version(Runtime& /*runtime*/) { return CUDART_VERSION; }

void get_version(Runtime& runtime, Handle /*handle*/, Remote<int> result) {
  runtime.store(result, CUBLAS_VERSION);
}

void get_property(Runtime& runtime, unsigned property, Remote<int> result) {
  constexpr std::array parts = {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH};
  if (property >= parts.size())
    fail(cudaErrorInvalidValue, "It was asked for a property that does not exist.");
  runtime.store(result, parts.at(property));
}

void set_stream(Runtime& runtime, Handle handle, Handle stream) {
  BlasContext& context = runtime.objects.libraries.blas_contexts[handle];
  stream_number(runtime, stream);
  context.stream = stream;
}

template <auto Setting>
void get_setting(Runtime& runtime, Handle handle,
                 Remote<std::remove_reference_t<decltype(BlasContext().*Setting)>> result) {
  runtime.store(result, runtime.objects.libraries.blas_contexts[handle].*Setting);
}

template <unsigned BlasContext::* Setting, unsigned Most, unsigned Flags = 0>
void set_mode(Runtime& runtime, Handle handle, unsigned mode) {
  BlasContext& context = runtime.objects.libraries.blas_contexts[handle];
  if ((mode & ~Flags) > Most) fail(cudaErrorInvalidValue, fmt::format("There is no mode {}.", mode));
  context.*Setting = mode;
}

void set_workspace(Runtime& runtime, Handle handle) { runtime.objects.libraries.blas_contexts[handle]; }

[[noreturn]] void refuse_copy(std::string reason) {
  throw ApiError{cudaErrorInvalidValue, Finding{.kind = FindingKind::api_error, .what = std::move(reason)},
                 CUBLAS_STATUS_INVALID_VALUE};
}

/// As in copy.cpp, the synchronous form's `stream` holds whatever was left in its place, and is never used.
template <cudaMemcpyKind Kind, Timing When>
void copy_matrix(Runtime& runtime, int rows, int columns, int element_bytes, Address source, int source_step,
                 Address target, int target_step, Handle stream) {
  if (rows < 0 || columns < 0 || element_bytes <= 0 || source_step <= 0 || target_step <= 0)
    refuse_copy("Its sizes cannot be negative, and its element's size and its strides must be positive.");
  const std::uint64_t size = element_bytes;
  const Extent extent{rows * size, static_cast<std::uint64_t>(columns)};
  submit(runtime, When == Timing::synchronous ? 0 : stream,
         copy_work(runtime, {target, target_step * size}, {source, source_step * size}, extent, Kind, When,
                   wrong_set_or_get));
}

template <cudaMemcpyKind Kind, Timing When>
void copy_vector(Runtime& runtime, int length, int element_bytes, Address source, int source_step,
                 Address target, int target_step, Handle stream) {
  if (source_step == 1 && target_step == 1 && length > 0)
    return copy_matrix<Kind, When>(runtime, length, 1, element_bytes, source, length, target, length, stream);
  copy_matrix<Kind, When>(runtime, 1, length, element_bytes, source, source_step, target, target_step,
                          stream);
}

void add_copies(std::vector<ApiFunction>& table) {
  constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
  constexpr cudaMemcpyKind down = cudaMemcpyDeviceToHost;
  using enum Timing;
  for (ApiFunction function : {
           api<copy_vector<up, synchronous>>("cublasSetVector", CallKind::copy),
           api<copy_vector<up, asynchronous>>("cublasSetVectorAsync", CallKind::copy),
           api<copy_vector<down, synchronous>>("cublasGetVector", CallKind::copy),
           api<copy_vector<down, asynchronous>>("cublasGetVectorAsync", CallKind::copy),
           api<copy_matrix<up, synchronous>>("cublasSetMatrix", CallKind::copy),
           api<copy_matrix<up, asynchronous>>("cublasSetMatrixAsync", CallKind::copy),
           api<copy_matrix<down, synchronous>>("cublasGetMatrix", CallKind::copy),
           api<copy_matrix<down, asynchronous>>("cublasGetMatrixAsync", CallKind::copy),
       }) {
    function.library_status = status_of_copy;
    table.push_back(function);
  }
}

void lack_function(Runtime& runtime, Remote<char> name) { throw Unsupported{runtime.load_string(name)}; }

}  // namespace

LibraryStatus status_of(const ApiError& error) {
  if (error.library_status) return status_numbered(*error.library_status);
  switch (error.code) {
    case cudaErrorInvalidValue: return status_numbered(CUBLAS_STATUS_INVALID_VALUE);
    case cudaErrorInvalidResourceHandle: return status_numbered(CUBLAS_STATUS_NOT_INITIALIZED);
    case cudaErrorNotSupported: return status_numbered(CUBLAS_STATUS_NOT_SUPPORTED);
    default: return status_numbered(CUBLAS_STATUS_EXECUTION_FAILED);
  }
}

}  // namespace stridelab::runtime::blas

namespace stridelab::runtime {

std::vector<ApiFunction> cublas_functions() {
  using namespace blas;
  std::vector<ApiFunction> table;
  add<create_context>(table, {"cublasCreate", "cublasLtCreate"});
  constexpr bool uses_device = false;
  add<destroy_context>(table, {"cublasDestroy", "cublasLtDestroy"}, uses_device);
  add<status_name>(table, {"cublasGetStatusName", "cublasLtGetStatusName"}, uses_device);
  add<status_description>(table, {"cublasGetStatusString", "cublasLtGetStatusString"}, uses_device);
  add<library_version>(table, {"cublasLtGetVersion"}, uses_device);
  add<runtime_version>(table, {"cublasGetCudartVersion", "cublasLtGetCudartVersion"}, uses_device);
  add<get_version>(table, {"cublasGetVersion"}, uses_device);
  add<get_property>(table, {"cublasGetProperty", "cublasLtGetProperty"}, uses_device);
  add<set_stream>(table, {"cublasSetStream"}, uses_device);
  add<get_setting<&BlasContext::stream>>(table, {"cublasGetStream"}, uses_device);
  add<set_mode<&BlasContext::pointer_mode, CUBLAS_POINTER_MODE_DEVICE>>(table, {"cublasSetPointerMode"},
                                                                        uses_device);
  add<get_setting<&BlasContext::pointer_mode>>(table, {"cublasGetPointerMode"}, uses_device);
  add<set_mode<&BlasContext::atomics_mode, CUBLAS_ATOMICS_ALLOWED>>(table, {"cublasSetAtomicsMode"},
                                                                    uses_device);
  add<get_setting<&BlasContext::atomics_mode>>(table, {"cublasGetAtomicsMode"}, uses_device);
  add<set_mode<&BlasContext::math_mode, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION - 1,
               CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION>>(table, {"cublasSetMathMode"}, uses_device);
  add<get_setting<&BlasContext::math_mode>>(table, {"cublasGetMathMode"}, uses_device);
  add<set_workspace>(table, {"cublasSetWorkspace"}, uses_device);
  // The client sends here each function of a closed library that the lab lacks.
  add<lack_function>(table, {"lacking_function"}, uses_device);
  add_copies(table);
  add_vector_functions(table);
  add_matrix_functions(table);
  add_product_functions(table);
  add_light_functions(table);
  return table;
}

}  // namespace stridelab::runtime
