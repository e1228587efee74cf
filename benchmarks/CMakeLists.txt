add_executable(benchmark_host_sgemm host_sgemm.c)
target_link_libraries(benchmark_host_sgemm PRIVATE -l:libopenblas.so.0 m)
add_executable(benchmark_xt_sgemm xt_sgemm.c)
target_link_libraries(benchmark_xt_sgemm PRIVATE cublas_13 ${CMAKE_DL_LIBS} m)
