include_directories(${CMAKE_CURRENT_SOURCE_DIR})

foreach(part views editor export grading)
  add_subdirectory(${part})
endforeach()

# Subcommands only hand work on, and optimising CLI11 takes long.
stridelab_library(cli cli/arguments.cpp cli/commands.cpp cli/open_command.cpp cli/terminal.cpp
                  USES CLI11::CLI11 stridelab_report)
target_compile_options(stridelab_cli PRIVATE -O0)

add_executable(stridelab main.cpp
  cli/check_command.cpp cli/completion.cpp cli/device_arguments.cpp cli/doctor_checks.cpp
  cli/doctor_command.cpp cli/export_command.cpp cli/grade_command.cpp
  cli/lessons_command.cpp cli/new_command.cpp cli/pack_command.cpp
  cli/program_arguments.cpp cli/run_command.cpp cli/sweep_command.cpp cli/sweep_plot.cpp
  cli/validate_command.cpp cli/watch_command.cpp)
target_compile_definitions(stridelab PRIVATE STRIDELAB_VERSION="${PROJECT_VERSION}"
                                             STRIDELAB_GUI=$<BOOL:${STRIDELAB_GUI}>)
set_source_files_properties(cli/doctor_checks.cpp PROPERTIES
  COMPILE_DEFINITIONS STRIDELAB_CUDA_MAJOR="${CUDAToolkit_VERSION_MAJOR}")
target_link_libraries(stridelab PRIVATE
  nlohmann_json::nlohmann_json stridelab_cli stridelab_course stridelab_export stridelab_grading_pages
  stridelab_report stridelab_runtime stridelab_storage stridelab_study)
target_compile_options(stridelab PRIVATE -O0)

if(STRIDELAB_GUI)
  add_subdirectory(window)
  add_executable(stridelab-window window_main.cpp)
  target_compile_definitions(stridelab-window PRIVATE STRIDELAB_VERSION="${PROJECT_VERSION}")
  target_compile_options(stridelab-window PRIVATE -O0)
  target_link_libraries(stridelab-window PRIVATE stridelab_cli stridelab_window)
  if(STRIDELAB_SANITIZED)
    target_sources(stridelab-window PRIVATE keep_libraries_loaded.cpp)
  endif()
  add_dependencies(stridelab stridelab-window)
endif()
