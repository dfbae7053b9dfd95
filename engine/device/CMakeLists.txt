stridelab_library(device memory.cpp USES stridelab_recording)
