add_executable(test_borderline main.c routines.c lt.c ../support/values.c ../../src/cli/replay/prototypes.c
               ../../src/core/text.c ../../src/core/os/posix.c)
target_include_directories(test_borderline PRIVATE ${PROJECT_BINARY_DIR}/src/cli)
target_link_libraries(test_borderline PRIVATE sim_headers ffi ${CMAKE_DL_LIBS} m)
# The command's build lists the prototypes.
add_dependencies(test_borderline ballast_command)
