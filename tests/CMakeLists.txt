file(STRINGS exports.txt exports)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS exports.txt)
list(TRANSFORM exports REPLACE ".+" "\"\\0\",\n" OUTPUT_VARIABLE rows)
list(JOIN rows "" rows)
file(CONFIGURE OUTPUT export_names.inc CONTENT "${rows}")

add_library(sim_headers INTERFACE)
target_include_directories(sim_headers INTERFACE sim/include support)
target_link_libraries(sim_headers INTERFACE ballast_headers)

add_library(test_target STATIC support/target.c support/values.c ../src/core/os/${system}.c)
target_include_directories(test_target PUBLIC support ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_target PUBLIC cublas_13 sim_headers cmocka ${CMAKE_DL_LIBS} m)

file(GLOB numeric_sources CONFIGURE_DEPENDS numeric/*.c)
add_executable(test_numeric ${numeric_sources})
target_link_libraries(test_numeric PRIVATE test_target ffi)

if(WIN32)
  add_subdirectory(windows)
  return()
endif()

set(simulated LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/sim BALLAST_BACKEND=cuda BALLAST_KERNELS=portable)
# Tests run side by side, and idle OpenBLAS threads spin.
set(environment_cpu BALLAST_BACKEND=cpu OPENBLAS_NUM_THREADS=1)
set(environment_sim ${simulated} BALLAST_SIM_DEVICE=turing)
set(environment_sim-maxwell ${simulated} BALLAST_SIM_DEVICE=maxwell BALLAST_SCRATCH_MB=4)
set(environment_sim-h100 ${simulated} BALLAST_SIM_DEVICE=h100)
set(environment_sim-two ${simulated} BALLAST_SIM_DEVICE=two)
set(environment_gpu BALLAST_BACKEND=cuda)
set(environment_gpu-portable BALLAST_BACKEND=cuda BALLAST_KERNELS=portable)

if(BALLAST_SANITIZE)
  # Netlib's testers are not built with it, so they must preload it.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE sanitizer
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  # GCC 12's leak checker misreads glibc's records of thread-local storage, and crashes.
  set(sanitizer_options ASAN_OPTIONS=intercept_tls_get_addr=0)
endif()

# test_on(<name> TARGETS cpu sim ... COMMAND ...) adds the test <target>/<name> for each target.
function(test_on name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "TARGETS;COMMAND")
  list(POP_FRONT arg_COMMAND program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  foreach(target IN LISTS arg_TARGETS)
    set(command ${program} ${arg_COMMAND})
    if(target MATCHES ^gpu)
      list(PREPEND command ${PROJECT_SOURCE_DIR}/tests/support/if_gpu)
    endif()
    add_test(NAME ${target}/${name} COMMAND ${command})
    set_tests_properties(${target}/${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200
                         ENVIRONMENT "${environment_${target}};BALLAST_LOG=off;SANITIZER=${sanitizer};${sanitizer_options}")
  endforeach()
endfunction()

add_subdirectory(sim)
add_subdirectory(interface)
add_subdirectory(command)
add_subdirectory(explain)
add_subdirectory(netlib)
add_subdirectory(host_blas)
add_subdirectory(clients)

foreach(prefix S D C Z)
  test_on(numeric-${prefix} TARGETS cpu sim gpu gpu-portable COMMAND test_numeric cublas${prefix}*)
endforeach()
test_on(numeric-others TARGETS cpu sim gpu gpu-portable COMMAND test_numeric "cublas[!SDCZX]*")
test_on(numeric-xt TARGETS cpu sim-two gpu COMMAND test_numeric cublasXt*)
foreach(seed RANGE 200 239)
  list(APPEND many_seeds ${seed})
endforeach()
test_on(numeric TARGETS sim-maxwell sim-h100 COMMAND test_numeric "cublas[SZ]*@(_v2|Batched)" 2 100 101)
test_on(numeric-gemv TARGETS sim gpu COMMAND test_numeric "cublas[SZ]gemv_v2" 2 ${many_seeds})
# Only this device has the tensor cores that the mma kernels need.
test_on(numeric-mma TARGETS sim-h100 COMMAND test_numeric "cublas@([DZ]@(gemm|syrk)_v2|Hgemm|GemmEx)" 2 ${many_seeds})

file(GLOB behaviour_sources CONFIGURE_DEPENDS behaviour/*.c)
add_executable(test_behaviour ${behaviour_sources})
target_link_libraries(test_behaviour PRIVATE test_target)
test_on(behaviour TARGETS cpu sim sim-h100 gpu gpu-portable COMMAND test_behaviour)

file(GLOB lt_sources CONFIGURE_DEPENDS lt/*.c)
add_executable(test_lt ${lt_sources})
target_link_libraries(test_lt PRIVATE test_target cublasLt_13)
test_on(lt TARGETS cpu sim-maxwell sim-h100 gpu COMMAND test_lt)
foreach(first RANGE 1500 1700 50)
  math(EXPR last "${first} + 49")
  test_on(lt-large-${first} TARGETS gpu COMMAND test_lt ${first} ${last})
endforeach()

add_executable(test_planner planner/planner.c)
target_link_libraries(test_planner PRIVATE ballast_internals sim_headers cmocka)
add_test(NAME planner COMMAND test_planner)

if(NOT BALLAST_SANITIZE)
  add_test(NAME packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/packages ${PROJECT_BINARY_DIR})
endif()
