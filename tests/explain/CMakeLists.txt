add_executable(test_scenarios scenarios.c)
target_link_libraries(test_scenarios PRIVATE test_target)
if(BALLAST_NVTX)
  add_library(test_profiler MODULE profiler.c)
  target_include_directories(test_profiler SYSTEM PRIVATE ${BALLAST_NVTX})
  set(profiler $<TARGET_FILE:test_profiler>)
endif()
test_on(messages TARGETS sim gpu
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/messages $<TARGET_FILE:test_scenarios> ${profiler})
# It fills the GPU.
set_tests_properties(gpu/messages PROPERTIES RUN_SERIAL ON)
