# The numerical suite's small trials and cuBLASLt's, on the CPU back end under QEMU.
add_test(NAME qemu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/qemu ${PROJECT_BINARY_DIR} ${CMAKE_PREFIX_PATH}/lib)
