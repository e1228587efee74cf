foreach(client torch_training torch_operators cupy_routines jax_routines)
  test_on(client-${client} TARGETS gpu
          COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:ballast_command> ${client})
endforeach()
