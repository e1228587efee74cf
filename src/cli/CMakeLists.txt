# The command links none of our libraries: each one that it measures is opened in a child process.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS *.c)
add_executable(ballast_command ${cli_sources} ../core/element.c ../core/settings.c ../core/text.c
               ../core/os/posix.c)
target_compile_definitions(ballast_command PRIVATE BALLAST_VERSION="${PROJECT_VERSION}")
target_link_libraries(ballast_command PRIVATE ballast_headers jansson Threads::Threads
                      ${CMAKE_DL_LIBS} m)
set_target_properties(ballast_command PROPERTIES OUTPUT_NAME ballast)
if(BALLAST_NVCC)
  # The profiler and the peers are found beside nvcc.
  cmake_path(GET BALLAST_NVCC PARENT_PATH bin)
  set(folders ${bin}/../lib64 ${bin}/../lib ${bin}/../extras/CUPTI/lib64)
  set_target_properties(ballast_command PROPERTIES BUILD_RPATH "${folders}" INSTALL_RPATH "${folders}")
endif()
add_dependencies(ballast_command cublas_13 ballast_redirect)
install(TARGETS ballast_command)
