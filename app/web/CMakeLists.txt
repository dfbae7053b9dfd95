# The package's own CMake target would link OpenSSL and zstd, which would slow the start of every command.
find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
find_package(ZLIB REQUIRED)

stridelab_library(web
  boundary.cpp canvas.cpp commands.cpp download.cpp drawing_json.cpp editor_help.cpp gate.cpp lab.cpp
  page_files.cpp parts.cpp server.cpp text_json.cpp update.cpp
  USES stridelab_presentation)
target_include_directories(stridelab_web SYSTEM PRIVATE ${HTTPLIB_INCLUDE_DIR})
target_link_libraries(stridelab_web PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)

# Only the drawings are large enough for the optimiser to repay the time that it adds to the build.
target_compile_options(stridelab_web PRIVATE -O0)
set_source_files_properties(drawing_json.cpp PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(server.cpp PROPERTIES
  COMPILE_DEFINITIONS "CPPHTTPLIB_ZLIB_SUPPORT;CPPHTTPLIB_LISTEN_BACKLOG=64")
