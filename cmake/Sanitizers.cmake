# Builds the lab's C++ under GCC's sanitizers. Students' programs, and the C client in them, are left alone.

set(STRIDELAB_SANITIZED "" CACHE STRING "What to pass to -fsanitize, such as address,undefined or thread")
if(NOT STRIDELAB_SANITIZED)
  return()
endif()

set(flags -fsanitize=${STRIDELAB_SANITIZED} -fno-sanitize-recover=all -O1 -g1 -fno-omit-frame-pointer
          -D_GLIBCXX_ASSERTIONS -DSTRIDELAB_SANITIZED)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
add_link_options(-fsanitize=${STRIDELAB_SANITIZED})

# Many tests expect the lab to fail, or kill it, and would not notice a report. So the presets send every
# process's reports to one folder, which must be empty afterwards. GCC's undefined-behaviour sanitizer writes
# only to standard error, so it is told to abort, which the address sanitizer reports.
file(CONFIGURE OUTPUT CTestCustom.cmake CONTENT [[
set(CTEST_CUSTOM_PRE_TEST "\"@CMAKE_COMMAND@\" -E rm -rf sanitizer-reports"
                          "\"@CMAKE_COMMAND@\" -E make_directory sanitizer-reports")
set(CTEST_CUSTOM_POST_TEST "\"@CMAKE_COMMAND@\" -P \"@PROJECT_SOURCE_DIR@/cmake/SanitizerReports.cmake\"")
]] @ONLY)
