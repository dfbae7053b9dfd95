stridelab_library(presentation
  code.cpp details.cpp picture.cpp reading.cpp screen.cpp steps.cpp sweep.cpp top_bar.cpp
  USES stridelab_session)
# It only gathers a few sentences for each frame, so optimising it would only lengthen the build.
target_compile_options(stridelab_presentation PRIVATE -O0)
