cmake_minimum_required(VERSION 3.25)
project(Stridelab VERSION 0.1.0 LANGUAGES C CXX)

option(STRIDELAB_GUI "Build the window, which needs Dear ImGui, GLFW and OpenGL" ON)
option(STRIDELAB_TESTS "Build the tests" ON)

include(cmake/Conventions.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Resources.cmake)

add_subdirectory(engine)
add_subdirectory(lessons)
add_subdirectory(app)
add_subdirectory(bench)
include(cmake/Install.cmake)

if(STRIDELAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
