add_library(test_main STATIC main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                                            STRIDELAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Tests are built without the optimiser, which would only lengthen the build.
add_compile_options(-O0)

# stridelab_test(NAME SOURCES... [USES LIBRARIES...]) makes the doctest program test_NAME.
function(stridelab_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE test_main ${arg_USES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT STRIDELAB_CACHE=${PROJECT_BINARY_DIR}/test-cache)
endfunction()

# Each folder with a CMakeLists.txt tests one part.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
