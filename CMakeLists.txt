cmake_minimum_required(VERSION 3.25)
project(Stridelab VERSION 0.1.0 LANGUAGES C CXX)

option(STRIDELAB_GUI "Build the window, which needs Dear ImGui, GLFW and OpenGL" ON)
option(STRIDELAB_TESTS "Build the tests" ON)

include(cmake/Conventions.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Resources.cmake)

add_subdirectory(engine)
foreach(folder lessons app bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(STRIDELAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
