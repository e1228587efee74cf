# The ballast command as a user runs it.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(ballast $<TARGET_FILE:ballast_command>)
test_on(bench TARGETS cpu sim gpu COMMAND ${here}/bench ${ballast})
test_on(run TARGETS cpu COMMAND ${here}/run ${ballast} ${CMAKE_C_COMPILER})
test_on(tune TARGETS sim-h100 gpu COMMAND ${here}/tune ${ballast})
test_on(replay TARGETS cpu sim gpu COMMAND ${here}/replay ${ballast} $<TARGET_FILE:test_numeric> $<TARGET_FILE:test_lt>)
add_executable(test_counted counted.c)
target_link_libraries(test_counted PRIVATE test_target)
test_on(compare TARGETS cpu sim gpu COMMAND ${here}/compare ${ballast} $<TARGET_FILE:test_counted>)
foreach(name doctor doctor_program)
  test_on(${name} TARGETS cpu COMMAND ${here}/${name} ${ballast} ${PROJECT_BINARY_DIR}/sim ${BALLAST_NVCC})
endforeach()
test_on(doctor TARGETS gpu COMMAND ballast_command doctor)

add_executable(test_fatbin fatbin.c ../../src/cli/doctor/fatbin.c)
target_link_libraries(test_fatbin PRIVATE sim_headers cmocka)
add_test(NAME fatbin COMMAND test_fatbin)

set(forecast_sources cli/compare/call_kinds.c cli/compare/forecast.c cli/json.c core/text.c core/os/${system}.c)
list(TRANSFORM forecast_sources PREPEND ../../src/)
add_executable(test_forecast forecast.c ${forecast_sources})
target_link_libraries(test_forecast PRIVATE sim_headers cmocka jansson ${CMAKE_DL_LIBS} m)
add_test(NAME forecast COMMAND test_forecast)

# These are compiled by the test. They are here so that warnings and clang-tidy reach them.
add_library(test_run_programs OBJECT client.c rival.c)
target_link_libraries(test_run_programs PRIVATE ballast_headers)
