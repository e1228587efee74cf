# sim_test(<name> <device> <library>...) builds <name>.c and runs it on that simulated device.
function(sim_test name device)
  add_executable(test_sim_${name} ${name}.c)
  target_link_libraries(test_sim_${name} PRIVATE ${ARGN} sim_driver cmocka m)
  add_dependencies(test_sim_${name} sim)
  add_test(NAME sim/${name} COMMAND test_sim_${name})
  set_tests_properties(sim/${name} PROPERTIES ENVIRONMENT
                       "BALLAST_SIM_DEVICE=${device};BALLAST_BACKEND=cuda;BALLAST_KERNELS=portable;BALLAST_LOG=off;${sanitizer_options}")
endfunction()

sim_test(strictness two)
sim_test(device_api turing)

add_library(sim_program STATIC lt_workloads.c operands.c program.c workloads.c)
target_link_libraries(sim_program PUBLIC cublas_13 cublasLt_13 sim_driver)
sim_test(capture turing sim_program)
sim_test(recapture t4 sim_program)
sim_test(early_starts h100 sim_program)
sim_test(contexts two sim_program)
sim_test(faults turing sim_program)
sim_test(offsets turing sim_program)
sim_test(watchdog two sim_program)
sim_test(environment turing sim_program)
sim_test(tall_lu maxwell ballast_internals)
sim_test(xt two cublas_13)
# CTest starts costly tests first, so that none ends alone.
set_tests_properties(sim/faults PROPERTIES COST 1)
