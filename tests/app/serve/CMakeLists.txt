stridelab_test(serve editing_test.cpp guards_test.cpp lesson_test.cpp process_test.cpp
  USES stridelab_web nlohmann_json::nlohmann_json QUICK SUITES programs)
add_dependencies(test_serve stridelab)
