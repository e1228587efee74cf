# The numerical suite's small trials and the command, under Wine.
target_include_directories(test_numeric PRIVATE .)
target_link_libraries(test_numeric PRIVATE shlwapi)
add_test(NAME wine COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wine ${PROJECT_BINARY_DIR} ${OPENBLAS_DLL_FOLDER} ${CMAKE_PREFIX_PATH}/bin)

# A driver with one GPU that has a watchdog, and cannot start a context.
add_library(test_nvcuda MODULE nvcuda.c)
target_link_libraries(test_nvcuda PRIVATE ballast_headers)
set_target_properties(test_nvcuda PROPERTIES OUTPUT_NAME nvcuda LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/driver)
