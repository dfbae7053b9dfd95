stridelab_library(grading_pages pages.cpp publish.cpp USES stridelab_export stridelab_grading)

add_executable(stridelab-grader grader_main.cpp)
target_link_libraries(stridelab-grader PRIVATE stridelab_export stridelab_grading)
add_dependencies(stridelab_grading_pages stridelab-grader)

target_compile_options(stridelab_grading_pages PRIVATE -O0)
target_compile_options(stridelab-grader PRIVATE -O0)
