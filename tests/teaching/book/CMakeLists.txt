stridelab_test(book chapter_test.cpp notebooks_test.cpp publishing_test.cpp reader_test.cpp
  USES stridelab_authoring stridelab_terminal QUICK SUITES figures)
add_dependencies(test_book stridelab)
