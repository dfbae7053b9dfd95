# A new regression test is only a file in conformance/ or mistakes/.
stridelab_test(corpus corpus_test.cpp USES stridelab_runtime CUDA::toolkit SUITES as-written optimized mistakes)
