stridelab_test(storage manifest_test.cpp recording_file_test.cpp sample.cpp schema_test.cpp
  USES stridelab_storage stridelab_views)
