# The client is linked into students' programs in place of the CUDA runtime. It defines whatever the
# toolkit's own runtime exports.
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${CUDA_cudart_LIBRARY}
                OUTPUT_VARIABLE exports COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _*cuda[A-Za-z0-9_]+" symbols "${exports}")
list(FILTER symbols EXCLUDE REGEX "__cuda(Push|Pop)CallConfiguration")
list(TRANSFORM symbols REPLACE " T (.+)" "FORWARD(\\1)\n")
string(JOIN "" symbols ${symbols})
file(CONFIGURE OUTPUT runtime_symbols.inc CONTENT "${symbols}")

# It also defines what the lab's own headers of cuBLAS declare as extern.
set(headers ${PROJECT_SOURCE_DIR}/include/libraries)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers}/cublas_api.h ${headers}/cublasLt.h)
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE toolkit_flags)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -E -P -x c++ ${toolkit_flags} ${headers}/cublasLt.h
                OUTPUT_VARIABLE declarations COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "extern (cublasStatus_t|size_t|const char\\*) cublas[A-Za-z0-9_]+" symbols "${declarations}")
list(TRANSFORM symbols REPLACE ".+ (.+)" "FORWARD(\\1)\n")
string(JOIN "" symbols ${symbols})
file(CONFIGURE OUTPUT cublas_symbols.inc CONTENT "${symbols}")

# The functions of the driver API are defined too, so that a program runs until it calls one.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -E -P -x c++ ${toolkit_flags} -include cuda.h /dev/null
                OUTPUT_VARIABLE declarations COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "CUresult +cu[A-Z][A-Za-z0-9_]+" symbols "${declarations}")
list(TRANSFORM symbols REPLACE ".+ ([A-Za-z0-9]+)(.*)" "LACK_DRIVER_FUNCTION(\\1\\2, \\1)\n")
list(FILTER symbols EXCLUDE REGEX "[(]cuInit,")
list(REMOVE_DUPLICATES symbols)
string(JOIN "" symbols ${symbols})
file(CONFIGURE OUTPUT driver_symbols.inc CONTENT "${symbols}")

add_library(stridelab_client STATIC accesses.c atomics.c calls.c channel.c clock.c clock_functions.c heap.c
            libraries.c marks.c signals.c stack.c start.c timed_waits.c tmpfile.c)
target_include_directories(stridelab_client PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(stridelab_client PRIVATE _GNU_SOURCE)
# A project may link its executables as position-independent.
target_compile_options(stridelab_client PRIVATE -fPIE)
# The lab reads all of a program's debug information, and needs none of this.
target_compile_options(stridelab_client PRIVATE -g0)
set_target_properties(stridelab_client PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${STRIDELAB_LIB_DIR})
set_target_properties(stridelab_client PROPERTIES UNITY_BUILD OFF)

add_library(stridelab_redirect MODULE redirect.c)
target_compile_definitions(stridelab_redirect PRIVATE _GNU_SOURCE)
# The C library declares that these paths are never null, but callers may pass null all the same.
target_compile_options(stridelab_redirect PRIVATE -fno-delete-null-pointer-checks)
set_target_properties(stridelab_redirect PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${STRIDELAB_LIB_DIR} UNITY_BUILD OFF)
