add_test(NAME setup COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/lab_test.sh)

add_test(NAME installed
  COMMAND sh -c [[command -v python3 >/dev/null || [ "$CI" = true ] || exit 77; exec python3 -B "$@"]] python3
          ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.py)
set_tests_properties(installed PROPERTIES SKIP_RETURN_CODE 77
  ENVIRONMENT "STRIDELAB_BUILD=${PROJECT_BINARY_DIR};CMAKE=${CMAKE_COMMAND}")
