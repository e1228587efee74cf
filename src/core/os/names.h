/* What each system calls its libraries, and what its toolchain offers. */
#pragma once

#ifdef _WIN32
#define OS_CUDA_DRIVER "nvcuda.dll"
#define OS_OPENBLAS "openblas.dll"
#define OS_CUDA_LIBRARY(name, major) name "64_" major ".dll"
#define OS_FACE(name) name "64_13.dll"
#define OS_BEGIN_CONSTANTS ".section .rdata,\"dr\""
#define OS_END_CONSTANTS ".text"
#define OS_HIDDEN
#define OS_SETTINGS_VARIABLE "LOCALAPPDATA"
#else
#define OS_SETTINGS_VARIABLE "XDG_CONFIG_HOME"
#define OS_CUDA_DRIVER "libcuda.so.1"
#define OS_OPENBLAS "libopenblas.so.0"
#define OS_CUDA_LIBRARY(name, major) "lib" name ".so." major
#define OS_FACE(name) "lib/ballast/lib" name ".so.13"
#define OS_BEGIN_CONSTANTS ".pushsection .rodata"
#define OS_END_CONSTANTS ".popsection"
#define OS_HIDDEN __attribute__((visibility("hidden")))
#endif

/* Functions for newer processors. Only an ELF loader can choose among several, and MinGW does not
 * align the stack for wide vectors. */
#if defined(__x86_64__) && defined(__ELF__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("avx512f", "avx2", "default")))
#define FOR_PROCESSORS_WITH(features) __attribute__((target(features)))
#define PROCESSOR_HAS(feature) __builtin_cpu_supports(feature)
#else
#define FOR_EACH_PROCESSOR
#define FOR_PROCESSORS_WITH(features)
#define PROCESSOR_HAS(feature) 0
#endif
