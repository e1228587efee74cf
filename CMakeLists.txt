cmake_minimum_required(VERSION 3.22)
project(Ballast VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "An open GPU BLAS that replaces cuBLAS under unchanged programs")

option(BALLAST_TESTS "Build the tests and the simulator" OFF)
option(BALLAST_WERROR "Treat compiler warnings as errors" OFF)
option(BALLAST_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra "$<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>")
if(BALLAST_WERROR)
  add_compile_options(-Werror)
endif()
if(BALLAST_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  # Neither finds a member that was never set, such as one of a kernel's parameters.
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-ftrivial-auto-var-init=pattern>)
  add_link_options(-fsanitize=address,undefined)
endif()

if(CMAKE_CROSSCOMPILING)
  include_directories(SYSTEM ${CMAKE_PREFIX_PATH}/include)
  add_link_options(-L${CMAKE_PREFIX_PATH}/lib LINKER:-rpath-link,${CMAKE_PREFIX_PATH}/lib)
endif()

if(WIN32)
  set(system windows)
  # One flat folder, whose files need no library of MinGW's.
  set(CMAKE_SHARED_LIBRARY_PREFIX "")
  set(CMAKE_SHARED_MODULE_PREFIX "")
  set(CMAKE_INSTALL_BINDIR .)
  
  link_libraries(-l:libwinpthread.a)
  
  # GCC checks formats against Microsoft's printf, but we link MinGW's.
  add_compile_options(-Wno-format)
else()
  set(system posix)
  add_link_options(-pthread)
endif()

include(cmake/kernels.cmake)

add_subdirectory(kernels)
add_subdirectory(src)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(examples)
endif()
add_subdirectory(packaging)
if(BALLAST_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(benchmarks)
  endif()
endif()
