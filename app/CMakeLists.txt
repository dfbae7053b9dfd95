add_subdirectory(terminal)
add_subdirectory(web)
add_subdirectory(window/editor)

# The linker keeps the first copy that it meets of each inline function, and the commands are built without the
# optimiser. The libraries that run programs therefore come before them.
function(link_engine_first target)
  set(archives runtime analysis sim simt timing)
  list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:stridelab_\\0>")
  target_link_options(${target} PRIVATE -Wl,--whole-archive ${archives} -Wl,--no-whole-archive)
endfunction()

add_executable(stridelab-grader grader_main.cpp)
target_link_libraries(stridelab-grader PRIVATE stridelab_grading)
target_compile_options(stridelab-grader PRIVATE -O0)
link_engine_first(stridelab-grader)

add_executable(stridelab-nvcc nvcc_main.cpp)
target_link_libraries(stridelab-nvcc PRIVATE stridelab_compile)

# Subcommands only hand work on, and optimising CLI11 takes long.
stridelab_library(cli cli/arguments.cpp cli/commands.cpp cli/open_command.cpp cli/terminal.cpp
                  USES CLI11::CLI11 stridelab_compile stridelab_text)
target_compile_options(stridelab_cli PRIVATE -O0)

add_executable(stridelab main.cpp
  cli/check_command.cpp cli/completion.cpp cli/device_arguments.cpp cli/doctor_checks.cpp
  cli/doctor_command.cpp cli/exec_command.cpp cli/export_command.cpp cli/grade_command.cpp
  cli/lessons_command.cpp cli/new_command.cpp cli/opening_arguments.cpp cli/pack_command.cpp
  cli/program_arguments.cpp cli/read_command.cpp cli/run_command.cpp cli/site_command.cpp cli/sweep_command.cpp
  cli/serve_command.cpp cli/validate_command.cpp cli/watch_command.cpp)
target_compile_definitions(stridelab PRIVATE STRIDELAB_VERSION="${PROJECT_VERSION}"
                                             STRIDELAB_GUI=$<BOOL:${STRIDELAB_GUI}>)
set_source_files_properties(cli/doctor_checks.cpp PROPERTIES
  COMPILE_DEFINITIONS STRIDELAB_CUDA_MAJOR="${CUDAToolkit_VERSION_MAJOR}")
target_link_libraries(stridelab PRIVATE
  nlohmann_json::nlohmann_json stridelab_authoring stridelab_cli stridelab_study stridelab_terminal stridelab_web)
add_dependencies(stridelab stridelab-grader stridelab-nvcc)
target_compile_options(stridelab PRIVATE -O0)
link_engine_first(stridelab)

if(STRIDELAB_GUI)
  add_subdirectory(window)
  add_executable(stridelab-window window_main.cpp)
  target_compile_definitions(stridelab-window PRIVATE STRIDELAB_VERSION="${PROJECT_VERSION}")
  target_compile_options(stridelab-window PRIVATE -O0)
  target_link_libraries(stridelab-window PRIVATE stridelab_cli stridelab_window)
  link_engine_first(stridelab-window)
  if(STRIDELAB_SANITIZED)
    target_sources(stridelab-window PRIVATE keep_libraries_loaded.cpp)
  endif()
  add_dependencies(stridelab stridelab-window)
endif()
