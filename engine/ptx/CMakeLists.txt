stridelab_library(ptx
  debug_entries.cpp debug_info.cpp lexer.cpp link.cpp module.cpp operands.cpp parser.cpp
  USES stridelab_recording)
