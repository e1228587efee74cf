# The command links none of our libraries: each one that it runs is opened in a worker process.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.c)
set(borrowed core/element.c core/settings.c core/text.c cuda/driver.c cuda/plan/cost/profile.c
    cuda/plan/gpu.c routines/lt/descriptors.c routines/watch/vocabulary.c
    core/os/threads.c core/os/${system}.c core/os/${system}_helper.c core/os/${system}_system.c)
if(WIN32)
  list(FILTER cli_sources EXCLUDE REGEX "/cli/(run|compare|doctor/elf)/")
  list(APPEND borrowed core/os/windows_absent.c)
endif()
list(TRANSFORM borrowed PREPEND ../)

add_custom_command(
  OUTPUT prototypes.inc
  COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_C_COMPILER} -DHEADERS=${PROJECT_SOURCE_DIR}/include/ballast
          -DOUTPUT=prototypes.inc -P ${PROJECT_SOURCE_DIR}/cmake/prototypes.cmake
  DEPENDS ${public_headers} ${PROJECT_SOURCE_DIR}/cmake/prototypes.cmake VERBATIM)

add_executable(ballast_command ${cli_sources} ${borrowed} prototypes.inc)
target_include_directories(ballast_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(ballast_command PRIVATE BALLAST_VERSION="${PROJECT_VERSION}")
target_link_libraries(ballast_command PRIVATE ballast_headers ffi jansson ${CMAKE_DL_LIBS} m)
set_target_properties(ballast_command PROPERTIES OUTPUT_NAME ballast)

set(targets "")
if(BALLAST_NVCC)
  foreach(arch IN LISTS BALLAST_ARCHITECTURES)
    string(REGEX MATCH "^([0-9]+)([af]?)" arch ${arch})
    string(APPEND targets "{${CMAKE_MATCH_1}, '${CMAKE_MATCH_2}', false}, ")
  endforeach()
  string(REPLACE "''" 0 targets "${targets}{${oldest}, 0, true},")

  # The profiler and the peers are found beside nvcc, or once installed, in the usual toolkit.
  cmake_path(GET BALLAST_NVCC PARENT_PATH bin)
  set(folders ${bin}/../lib64 ${bin}/../lib ${bin}/../extras/CUPTI/lib64)
  set_target_properties(ballast_command PROPERTIES BUILD_RPATH "${folders}" 
                        INSTALL_RPATH "/usr/local/cuda/lib64;/usr/local/cuda/extras/CUPTI/lib64")
endif()
file(CONFIGURE OUTPUT carried_targets.inc CONTENT "${targets}\n")

add_dependencies(ballast_command cublas_13 cublasLt_13)
if(NOT WIN32)
  target_link_libraries(ballast_command PRIVATE elf)
  add_dependencies(ballast_command ballast_redirect host_blas)
endif()
install(TARGETS ballast_command)
