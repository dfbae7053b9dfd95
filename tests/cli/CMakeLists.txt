stridelab_test(cli run_test.cpp USES stridelab_support)
add_dependencies(test_cli stridelab)
