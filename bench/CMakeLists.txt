foreach(twin plain_heat plain_matmul)
  add_executable(bench_${twin} ${twin}.cpp)
  target_compile_options(bench_${twin} PRIVATE -fno-tree-vectorize)
endforeach()

add_executable(bench_redraw redraw.cpp)
target_link_libraries(bench_redraw PRIVATE stridelab_runtime stridelab_pictures)

add_executable(bench_estimating estimating.cpp)
target_link_libraries(bench_estimating PRIVATE stridelab_runtime)
