stridelab_entry(setup COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/lab_test.sh)

stridelab_entry(installed COMMAND ${python_or_skip} ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.py)
set_tests_properties(installed PROPERTIES ENVIRONMENT "STRIDELAB_BUILD=${PROJECT_BINARY_DIR};CMAKE=${CMAKE_COMMAND}")

# A bundle is made from the conda environment that ./lab builds in, and cannot hold a sanitizer's library.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH tools)
cmake_path(GET tools PARENT_PATH tools)
if(EXISTS ${tools}/conda-meta AND NOT STRIDELAB_SANITIZED)
  stridelab_entry(bundle DISPLAY COMMAND ${python_or_skip} ${CMAKE_CURRENT_SOURCE_DIR}/bundle_test.py)
  set_property(TEST bundle APPEND PROPERTY ENVIRONMENT STRIDELAB_BUILD=${PROJECT_BINARY_DIR} STRIDELAB_TOOLS=${tools})
endif()
