stridelab_test(compile compile_test.cpp USES stridelab_runtime)
