# Compiles each kernel family into one fatbin per element type, and embeds them.

set(BALLAST_NVCC_FLAGS "" CACHE STRING "More options for nvcc")
set(BALLAST_KERNELS_FROM "" CACHE PATH "Another build, whose kernels this one embeds")
set(fatbin_folder ${PROJECT_BINARY_DIR}/kernels)
if(BALLAST_KERNELS_FROM)
  load_cache(${BALLAST_KERNELS_FROM} READ_WITH_PREFIX their_ BALLAST_NVCC BALLAST_ARCHITECTURES)
  set(BALLAST_NVCC ${their_BALLAST_NVCC})
  set(BALLAST_ARCHITECTURES ${their_BALLAST_ARCHITECTURES})
  set(fatbin_folder ${BALLAST_KERNELS_FROM}/kernels)
endif()

find_program(BALLAST_NVCC nvcc PATH_SUFFIXES bin
             HINTS ${PROJECT_BINARY_DIR}/toolkit/nvidia/cu13 ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
             DOC "NVIDIA's compiler, 12.0 or later; OFF builds no GPU kernels")

if(NOT BALLAST_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE local_gpus ERROR_QUIET RESULT_VARIABLE no_gpu)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" local_gpus "${local_gpus}")
  if(no_gpu OR NOT local_gpus)
    set(local_gpus 9.0)
  endif()
  list(TRANSFORM local_gpus REPLACE "\\." "")
  list(TRANSFORM local_gpus REPLACE "^90$" "90a")
  list(REMOVE_DUPLICATES local_gpus)
  set(BALLAST_ARCHITECTURES "${local_gpus}" CACHE STRING "GPUs to carry native code for, as 75;90a")
endif()

if(BALLAST_NVCC)
  # PTX for the oldest GPU that this toolkit knows runs on every later one.
  execute_process(COMMAND ${BALLAST_NVCC} --list-gpu-arch OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "compute_[0-9]+" known "${known}")
  list(SORT known COMPARE NATURAL)
  list(GET known 0 oldest)
  string(REPLACE compute_ "" oldest ${oldest})
  execute_process(COMMAND ${BALLAST_NVCC} --version OUTPUT_VARIABLE about)
  if(about MATCHES "release 12\\.[0-3],")
    set(lacks_fp8_mma ON)
    add_compile_definitions(BALLAST_LACKS_FP8_MMA)
    message(STATUS "Before CUDA 12.4, only Hopper's tensor cores take FP8; other GPUs widen it")
  endif()
  # Hopper's own PTX is there for CUDA_FORCE_PTX_JIT, which ignores native code.
  set(hopper_targets -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_90a,code=compute_90a)
  message(STATUS "GPU kernels: ${BALLAST_ARCHITECTURES}, and PTX for sm_${oldest} and later")
else()
  message(STATUS "No nvcc: this build has the CPU back end, but no kernels for a real GPU")
endif()

# Reading the toolkit's headers takes a small module longer than compiling does. So the build defines
# the guards of the long ones that no kernel needs, and leaves out glibc's extensions.
set(skipped_headers __SM_32_INTRINSICS_H__ __SM_60_ATOMIC_FUNCTIONS_H__ __SM_90_RT_H__ __SM_100_RT_H__
                    __SURFACE_INDIRECT_FUNCTIONS_H__ __TEXTURE_INDIRECT_FUNCTIONS_H__
                    _GLIBCXX_BITS_SPECFUN_H _GLIBCXX_UTILITY)
list(TRANSFORM skipped_headers PREPEND -D)
list(APPEND skipped_headers -U_GNU_SOURCE)

# kernel_family(<name> TYPES f32 c32 ... [FROM <sm>] [BEFORE <sm>] [HOPPER | NOT_HOPPER] [FLAGS ...])
# builds <name>.cu of the current folder. GPUs from BEFORE on, or Hopper with NOT_HOPPER, have a better
# family, and compile this one's PTX only to stand in for others.
# Its modules are also listed for the simulator, in the global property BALLAST_SIMULATED_MODULES, as
# "<module>|<source>|<type>".
function(kernel_family path)
  cmake_path(GET path FILENAME family)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOPPER;NOT_HOPPER" "FROM;BEFORE" "TYPES;FLAGS")
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${path}.cu)
  if(NOT arg_FROM OR arg_FROM LESS oldest)
    set(arg_FROM ${oldest})
  endif()
  set(targets -gencode=arch=compute_${arg_FROM},code=compute_${arg_FROM})
  string(REGEX REPLACE ".$" 0 first_of_major "${arg_FROM}")
  foreach(arch IN LISTS BALLAST_ARCHITECTURES)
    if((arg_BEFORE AND arch VERSION_GREATER_EQUAL arg_BEFORE) OR (arg_NOT_HOPPER AND arch MATCHES ^90))
      continue()
    elseif(arch VERSION_GREATER_EQUAL arg_FROM)
      list(APPEND targets -gencode=arch=compute_${arch},code=sm_${arch})
    elseif(arch VERSION_GREATER_EQUAL first_of_major)
      # Code for sm_86 also serves sm_89, which must not be left to compile its FP8 from PTX.
      list(APPEND targets -gencode=arch=compute_${arg_FROM},code=sm_${arg_FROM})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES targets)
  if(arg_HOPPER)
    set(targets ${hopper_targets})
  endif()
  set(fatbins)
  foreach(type IN LISTS arg_TYPES)
    set(module ${family}_${type})
    set(fatbin ${fatbin_folder}/${module}.fatbin)
    set_property(GLOBAL APPEND PROPERTY BALLAST_SIMULATED_MODULES "${module}|${source}|${type}")
    if(BALLAST_NVCC AND NOT BALLAST_KERNELS_FROM)
      cmake_path(RELATIVE_PATH fatbin BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} OUTPUT_VARIABLE nearby)
      # nvcc's own -MD would read every header once more.
      add_custom_command(
        OUTPUT ${fatbin}
        COMMAND ${BALLAST_NVCC} -fatbin -std=c++17 ${targets} ${arg_FLAGS} ${BALLAST_NVCC_FLAGS} -DELEMENT=${type}
                -I${PROJECT_SOURCE_DIR}/kernels -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/include/ballast
                $<$<BOOL:${BALLAST_WERROR}>:--Werror=all-warnings>
                ${skipped_headers} -Xcompiler=-MD,-MF,${nearby}.d,-MT,${nearby}
                -o ${fatbin} ${source}
        DEPENDS ${source} DEPFILE ${fatbin}.d COMMENT "Compiling kernels ${module}"
        COMMAND_EXPAND_LISTS VERBATIM)
      list(APPEND fatbins ${fatbin})
    endif()
    set_property(GLOBAL APPEND PROPERTY BALLAST_MODULES ${module})
  endforeach()
  add_custom_target(kernels_${family} DEPENDS ${fatbins})
  add_dependencies(ballast_images kernels_${family})
endfunction()

# Writes the list that src/cuda/images.c expands.
function(embed_kernels)
  get_property(modules GLOBAL PROPERTY BALLAST_MODULES)
  set(rows "")
  set(fatbins)
  foreach(module IN LISTS modules)
    if(BALLAST_NVCC)
      set(fatbin ${fatbin_folder}/${module}.fatbin)
      list(APPEND fatbins ${fatbin})
      string(APPEND rows "MODULE(${module}, \".incbin \\\"${fatbin}\\\"\")\n")
    else()
      string(APPEND rows "MODULE(${module}, \"\")\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/kernels/modules.inc CONTENT "${rows}" @ONLY)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/cuda/images.c PROPERTIES
                              OBJECT_DEPENDS "${fatbins}")
endfunction()
