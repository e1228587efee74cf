foreach(client torch_training torch_operators cupy_routines jax_routines)
  test_on(client-${client} TARGETS gpu
          COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:ballast_command> ${client})
endforeach()
test_on(client-torch_invariance TARGETS gpu
        COMMAND env CUBLAS_WORKSPACE_CONFIG=:16:8 $<TARGET_FILE:ballast_command> run --
                python3 ${CMAKE_CURRENT_SOURCE_DIR}/torch_invariance.py)
foreach(framework torch cupy jax)
  test_on(activated-${framework} TARGETS gpu
          COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/activated.py ${PROJECT_BINARY_DIR} ${framework})
endforeach()
