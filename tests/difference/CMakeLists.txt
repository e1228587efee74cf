add_executable(test_borderline main.c routines.c lt.c encodings.c ../support/values.c ../../src/cli/replay/prototypes.c
               ../../src/routines/watch/vocabulary.c
               ../../src/core/text.c ../../src/core/os/posix.c)
target_include_directories(test_borderline PRIVATE ${PROJECT_BINARY_DIR}/src/cli)
target_link_libraries(test_borderline PRIVATE sim_headers ffi ${CMAKE_DL_LIBS} m)
# The command's build lists the prototypes.
add_dependencies(test_borderline ballast_command)

set(compare python3 ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:test_borderline>
            ${PROJECT_BINARY_DIR}/lib/ballast)
test_on(difference TARGETS gpu COMMAND ${compare})
test_on(errors TARGETS gpu COMMAND env OPENBLAS_NUM_THREADS=1 python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/errors.py
        ${PROJECT_BINARY_DIR}/lib/ballast)
# With no cuBLAS to compare with, these still show that no call crashes.
test_on(borderline TARGETS sim COMMAND ${compare} --peer ${PROJECT_BINARY_DIR}/lib/ballast --seeds 4000)
