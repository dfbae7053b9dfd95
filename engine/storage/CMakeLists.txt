find_package(ZLIB REQUIRED)
stridelab_library(storage demonstrations.cpp recording_file.cpp validation.cpp deflate.cpp
  USES stridelab_recording tomlplusplus::tomlplusplus ZLIB::ZLIB)
