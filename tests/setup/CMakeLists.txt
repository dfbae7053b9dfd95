add_test(NAME setup COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/lab_test.sh)
