if(NOT WIN32)
  set(never_unloaded LINKER:--no-undefined LINKER:-z,nodelete)
endif()

# The engine's own headers, and the public ones as a program includes them.
add_library(ballast_headers INTERFACE)
target_include_directories(ballast_headers INTERFACE . ../kernels ../include/ballast)
target_compile_definitions(ballast_headers INTERFACE BALLAST_WITHOUT_TOOLKIT)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS core/*.c cpu/*.c cuda/*.c offload/*.c routines/*.c xt/*.c)
list(FILTER engine_sources EXCLUDE REGEX "/(images|os/.*)\\.c$")
list(APPEND engine_sources core/os/${system}.c core/os/fork_locks.c core/os/threads.c)

# As an archive too, for the tests that call the planner directly.
add_library(ballast_objects OBJECT ${engine_sources})
target_compile_definitions(ballast_objects PRIVATE BALLAST_VERSION="${PROJECT_VERSION}")
target_compile_options(ballast_objects PRIVATE -fno-semantic-interposition -fopenmp-simd
                       -fno-math-errno)
if(BALLAST_SANITIZE)
  # So that UBSan sees a flag that a planner never set. GCC 12 miscompiles cuBLASLt's routines with this.
  file(GLOB_RECURSE planners cuda/plan/*.c)
  set_source_files_properties(${planners} PROPERTIES COMPILE_OPTIONS -ftrivial-auto-var-init=pattern)
endif()
set(profile ${CMAKE_CURRENT_SOURCE_DIR}/cuda/plan/cost/hopper.profile)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profile})
file(STRINGS ${profile} prices)
list(TRANSFORM prices REPLACE ".+" "\"\\0\",\n")
list(JOIN prices "" prices)
file(CONFIGURE OUTPUT built_in_profile.inc CONTENT "${prices}")
target_include_directories(ballast_headers INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ballast_objects PUBLIC ballast_headers ${CMAKE_DL_LIBS} m)

cmake_path(GET BALLAST_NVCC PARENT_PATH toolkit_bin)
file(GLOB toolkit_targets ${toolkit_bin}/../targets/*/include)
if(NOT WIN32)
  find_path(BALLAST_NVTX nvtx3/nvToolsExt.h HINTS ${toolkit_bin}/../include ${toolkit_targets} NO_DEFAULT_PATH)
endif()
if(BALLAST_NVTX)
  set_source_files_properties(core/watch/profiler.c PROPERTIES COMPILE_OPTIONS -isystem${BALLAST_NVTX})
else()
  message(STATUS "No NVTX header: profilers will see no ranges for calls")
endif()

add_library(ballast_internals STATIC $<TARGET_OBJECTS:ballast_images>)
target_link_libraries(ballast_internals PUBLIC ballast_objects)

add_library(ballast SHARED $<TARGET_OBJECTS:ballast_images>)
target_link_libraries(ballast PRIVATE ballast_objects)
target_include_directories(ballast INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/ballast>
                           $<INSTALL_INTERFACE:include/ballast>)
# The driver keeps pointers into the embedded kernels, so the library is never unloaded.
target_link_options(ballast PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/ballast.map
                    ${never_unloaded})
set_target_properties(ballast PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/ballast.map)

file(GLOB public_headers CONFIGURE_DEPENDS ../include/ballast/*)
file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/ballast)
foreach(header IN LISTS public_headers)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include/ballast/ COPYONLY)
endforeach()

if(WIN32)
  install(TARGETS ballast RUNTIME DESTINATION .)
else()
  install(TARGETS ballast EXPORT Ballast DESTINATION lib)
  install(FILES ${public_headers} DESTINATION include/ballast)
  add_subdirectory(redirect)
endif()
add_subdirectory(api)
add_subdirectory(cli)
