add_library(ballast_images OBJECT ../src/cuda/images.c)
target_include_directories(ballast_images PRIVATE ../src ${CMAKE_CURRENT_BINARY_DIR})
# A compiler cache cannot see the files that the assembler includes.
set_target_properties(ballast_images PROPERTIES C_COMPILER_LAUNCHER "")

add_subdirectory(gemm)
add_subdirectory(gemv)
add_subdirectory(solver)
add_subdirectory(vector)
embed_kernels()
