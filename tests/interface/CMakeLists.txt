# The faces as a linker, a loader and a compiler see them.
set(lists ${PROJECT_SOURCE_DIR}/tests)
get_property(majors GLOBAL PROPERTY BALLAST_MAJORS_cublasLt)
foreach(major IN LISTS majors)
  add_test(NAME interface/exports-lt-${major}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports $<TARGET_FILE:cublasLt_${major}> ${lists}/exports_lt.txt)
endforeach()

get_property(sonames GLOBAL PROPERTY BALLAST_MAJORS_cublas)
foreach(soname IN LISTS sonames)
  add_test(NAME interface/exports-${soname}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports $<TARGET_FILE:cublas_${soname}> ${lists}/exports.txt)
  add_executable(test_soname_${soname} soname.c)
  target_link_libraries(test_soname_${soname} PRIVATE cublas_${soname})
  test_on(soname-${soname} TARGETS cpu sim gpu COMMAND test_soname_${soname} ${soname})
endforeach()

add_test(NAME interface/built-headers COMMAND diff -r ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include)

get_property(examples GLOBAL PROPERTY BALLAST_EXAMPLES)
foreach(example IN LISTS examples)
  test_on(example-${example} TARGETS sim COMMAND example_${example} 300)
  test_on(example-${example} TARGETS gpu COMMAND example_${example})
  if(example STREQUAL large_product)
    set(size 1000)
  else()
    unset(size)
  endif()
  test_on(example-${example} TARGETS cpu COMMAND example_${example} ${size})
endforeach()

cmake_path(GET BALLAST_NVCC PARENT_PATH toolkit_bin)
find_path(NVIDIA_HEADERS cublasXt.h PATHS ${toolkit_bin}/../include /usr/local/cuda/include)
add_test(NAME interface/nvidia-headers
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/nvidia_headers ${NVIDIA_HEADERS} ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER})
add_test(NAME interface/nvidia-driver COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/nvidia_driver ${NVIDIA_HEADERS} ${CMAKE_CXX_COMPILER})
set_tests_properties(interface/nvidia-headers interface/nvidia-driver PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME interface/spills
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/spills ${fatbin_folder} ${toolkit_bin})
set_tests_properties(interface/spills PROPERTIES SKIP_RETURN_CODE 77)

if(BALLAST_NVCC)
  set(source ${PROJECT_SOURCE_DIR}/examples/device/curve_fits.cu)
  add_custom_command(OUTPUT curve_fits DEPENDS ${source} DEPFILE curve_fits.d
                     COMMAND ${BALLAST_NVCC} -I${PROJECT_SOURCE_DIR}/include/ballast -MD -MF curve_fits.d ${source} -o curve_fits)
  add_custom_target(example_curve_fits ALL DEPENDS curve_fits)
  test_on(example-curve_fits TARGETS gpu COMMAND ${CMAKE_CURRENT_BINARY_DIR}/curve_fits)
endif()
