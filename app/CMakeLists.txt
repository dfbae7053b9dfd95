include_directories(${CMAKE_CURRENT_SOURCE_DIR})

foreach(part views editor export grading window)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt AND (STRIDELAB_GUI OR NOT part STREQUAL window))
    add_subdirectory(${part})
  endif()
endforeach()

add_executable(stridelab main.cpp cli/arguments.cpp cli/program_arguments.cpp cli/run_command.cpp cli/terminal.cpp)
target_compile_definitions(stridelab PRIVATE STRIDELAB_VERSION="${PROJECT_VERSION}"
                                             STRIDELAB_GUI=$<BOOL:${STRIDELAB_GUI}>)
target_link_libraries(stridelab PRIVATE CLI11::CLI11 stridelab_report stridelab_runtime stridelab_storage)
target_sources(stridelab PRIVATE cli/check_command.cpp cli/lessons_command.cpp cli/validate_command.cpp
                                 cli/watch_command.cpp)
target_link_libraries(stridelab PRIVATE stridelab_course nlohmann_json::nlohmann_json)
target_sources(stridelab PRIVATE cli/export_command.cpp)
target_link_libraries(stridelab PRIVATE stridelab_export)
target_sources(stridelab PRIVATE cli/device_arguments.cpp cli/sweep_command.cpp cli/sweep_plot.cpp)
target_link_libraries(stridelab PRIVATE stridelab_study)
target_sources(stridelab PRIVATE cli/grade_command.cpp cli/new_command.cpp cli/pack_command.cpp)
target_link_libraries(stridelab PRIVATE stridelab_grading_pages)
target_sources(stridelab PRIVATE cli/open_command.cpp)
if(STRIDELAB_GUI)
  target_link_libraries(stridelab PRIVATE stridelab_window)
endif()
# Parsing a command line needs no speed, and optimising CLI11 takes long.
set_source_files_properties(cli/arguments.cpp cli/lessons_command.cpp PROPERTIES COMPILE_OPTIONS -O0)
