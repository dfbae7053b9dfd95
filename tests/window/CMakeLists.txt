if(NOT STRIDELAB_GUI)
  return()
endif()

add_library(window_driver STATIC driver.cpp)
target_include_directories(window_driver PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(window_driver PUBLIC stridelab_window)

stridelab_test(window lesson_test.cpp picture_test.cpp teaching_test.cpp worker_test.cpp USES window_driver)
add_dependencies(test_window stridelab)
set_target_properties(test_window PROPERTIES UNITY_BUILD OFF)
set_tests_properties(window PROPERTIES SKIP_RETURN_CODE 77)

# Not a test, since it measures time.
add_executable(frame_benchmark EXCLUDE_FROM_ALL frame_benchmark.cpp)
target_link_libraries(frame_benchmark PRIVATE window_driver)
