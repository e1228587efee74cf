foreach(example large_product tall_skinny one_inverse long_syrk first_result)
  add_executable(example_${example} ${example}.c)
  target_link_libraries(example_${example} PRIVATE cublas_13 m)
  set_target_properties(example_${example} PROPERTIES OUTPUT_NAME ${example}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  set_property(GLOBAL APPEND PROPERTY BALLAST_EXAMPLES ${example})
endforeach()

# Linking it needs ScaLAPACK, which the build does not.
add_library(example_cluster_product OBJECT cluster/cluster_product.c)
