# The target "sim" is the whole simulator: sim_driver, and sim_<module> for each module.
enable_language(CXX)
include(CheckCSourceRuns)
find_library(BOOST_CONTEXT libboost_context.so REQUIRED)
check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"fma\"); }" HOST_HAS_FMA)

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c)
add_library(sim_driver SHARED ${driver_sources})
target_include_directories(sim_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sim_driver PUBLIC sim_headers PRIVATE ${BOOST_CONTEXT} ${CMAKE_DL_LIBS} m)
target_link_options(sim_driver PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
set_target_properties(sim_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sim)
add_custom_target(sim DEPENDS sim_driver)

# include/ comes first on the path, so its ptx/ stands in for that of kernels/. The headers beside
# the real ptx/ would still find that first, so they are reached through links.
file(GLOB neighbours CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cuh)
foreach(header IN LISTS neighbours)
  cmake_path(GET header FILENAME name)
  file(CREATE_LINK ${header} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()

get_property(modules GLOBAL PROPERTY BALLAST_SIMULATED_MODULES)
set(module_files "")
foreach(row IN LISTS modules ITEMS "probes|${CMAKE_CURRENT_SOURCE_DIR}/checks/probes.cu|f32"
        "device_calls|${CMAKE_CURRENT_SOURCE_DIR}/checks/device_calls.cu|f32")
  string(REPLACE "|" ";" row "${row}")
  list(POP_FRONT row module source type)
  file(RELATIVE_PATH source ${CMAKE_CURRENT_BINARY_DIR} ${source})
  file(CONFIGURE OUTPUT ${module}.cpp CONTENT "#include \"${source}\"\n")
  add_library(sim_${module} MODULE ${CMAKE_CURRENT_BINARY_DIR}/${module}.cpp)
  target_include_directories(sim_${module} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(sim_${module} PRIVATE ELEMENT=${type})
  # Higher levels take longer to compile than they save in the tests, above all where the
  # simulator's tensor cores do the arithmetic.
  if(source MATCHES "/large/(wgmma|mma_sync)/")
    set(level $<IF:$<BOOL:${BALLAST_SANITIZE}>,-Og,-O2>)
  else()
    set(level $<IF:$<BOOL:${BALLAST_SANITIZE}>,-O1,-O3>)
  endif()
  # Warnings are left to nvcc, which understands the pragmas.
  target_compile_options(sim_${module} PRIVATE -std=c++17 -fno-exceptions -fno-rtti -fno-plt
                         -fno-strict-aliasing -fno-math-errno -fvisibility=hidden
                         -w -Wno-psabi ${level} $<$<BOOL:${HOST_HAS_FMA}>:-mfma -mf16c>)
  target_link_libraries(sim_${module} PRIVATE sim_driver)
  set_target_properties(sim_${module} PROPERTIES PREFIX "" OUTPUT_NAME ${module}
                        LINK_DEPENDS_NO_SHARED ON
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/sim/modules)
  add_dependencies(sim sim_${module})
  string(APPEND module_files "\"${PROJECT_BINARY_DIR}/sim/modules/${module}.so\",\n")
endforeach()
file(CONFIGURE OUTPUT module_files.inc CONTENT "${module_files}" @ONLY)

add_subdirectory(checks)
