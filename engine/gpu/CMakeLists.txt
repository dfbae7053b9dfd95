stridelab_library(gpu driver.cpp textures.cpp USES stridelab_isa stridelab_support cuda_headers ${CMAKE_DL_LIBS})
