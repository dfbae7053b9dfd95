stridelab_library(support
  byte_set.cpp error.cpp files.cpp installation.cpp subprocess.cpp words.cpp
  USES Threads::Threads)
