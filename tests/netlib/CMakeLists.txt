find_path(NETLIB_TESTERS xblat3s PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas REQUIRED)
add_library(netlib_adapter MODULE adapter.c)
target_link_libraries(netlib_adapter PRIVATE cublas_13)

foreach(type s d c z)
  set(command ${CMAKE_CURRENT_SOURCE_DIR}/run ${NETLIB_TESTERS} $<TARGET_FILE:netlib_adapter> ${type})
  test_on(netlib-${type} TARGETS cpu gpu COMMAND ${command} "0 1 2 7 33 65")
  test_on(netlib-${type} TARGETS sim COMMAND ${command})
  # Processes take turns on a GPU, and these wait for it several times in every call.
  set_tests_properties(gpu/netlib-${type} PROPERTIES RUN_SERIAL ON)
endforeach()
