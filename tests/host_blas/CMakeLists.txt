set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(arguments $<TARGET_FILE:ballast_command> /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
test_on(host-blas-netlib TARGETS cpu sim gpu COMMAND ${here}/netlib ${arguments})
test_on(host-blas-lapack TARGETS cpu gpu COMMAND ${here}/lapack ${arguments})
test_on(host-blas-scalapack TARGETS cpu sim-two gpu COMMAND ${here}/scalapack ${arguments} ${PROJECT_SOURCE_DIR}/examples)

add_executable(test_host_program program.c)
target_link_libraries(test_host_program PRIVATE sim_headers ${CMAKE_DL_LIBS})
add_library(test_host_plugin MODULE plugin.c)
target_link_libraries(test_host_plugin PRIVATE -l:libopenblas.so.0)
test_on(host-blas-callers TARGETS cpu COMMAND ${here}/callers $<TARGET_FILE:ballast_command>)
test_on(host-blas-choices TARGETS sim-h100 COMMAND ${here}/choices $<TARGET_FILE:ballast_command>
        $<TARGET_FILE:test_host_program> $<TARGET_FILE:test_host_plugin>)
