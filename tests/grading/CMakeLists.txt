stridelab_test(grading gradebook_test.cpp intake_test.cpp watchdog_test.cpp USES stridelab_grading)

foreach(suite Class Hostile Authoring)
  string(TOLOWER ${suite} name)
  add_test(NAME grading_${name}
    COMMAND sh -c [[command -v python3 >/dev/null || [ "$CI" = true ] || exit 77; exec python3 -B "$@"]] python3
            ${CMAKE_CURRENT_SOURCE_DIR}/grade_test.py ${suite})
  set_tests_properties(grading_${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "STRIDELAB=${PROJECT_BINARY_DIR}/bin/stridelab;STRIDELAB_CACHE=${PROJECT_BINARY_DIR}/test-cache")
endforeach()
