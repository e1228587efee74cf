# The ballast command as a user runs it.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(ballast $<TARGET_FILE:ballast_command>)
test_on(bench TARGETS cpu sim gpu COMMAND ${here}/bench ${ballast})
test_on(run TARGETS cpu COMMAND ${here}/run ${ballast} ${CMAKE_C_COMPILER})

# These are compiled by the test. They are here so that warnings and clang-tidy reach them.
add_library(test_run_programs OBJECT client.c rival.c)
target_link_libraries(test_run_programs PRIVATE ballast_headers)
