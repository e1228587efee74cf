/* Which GPUs the code that nvcc has embedded in a file is for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    int capability; /* 10 x major + minor */
    char variant;   /* 'a' for only this GPU, 'f' for its family, or 0 */
    bool is_ptx;
} gpu_target;

/* From best to worst. */
typedef enum { RUNS_NATIVELY, RECOMPILES, FAILS, FIT_COUNT } gpu_fit;

gpu_fit fit_of(gpu_target target, int capability);

enum { MOST_TARGETS = 96 };

/* Starts as zeros, but for the capability that `modules` is counted for. */
typedef struct {
    int capability;
    int target_count;
    gpu_target targets[MOST_TARGETS];
    long modules[FIT_COUNT]; /* a module is the code of one source file */
    int newest_ptx;          /* 10 x major + minor of the PTX that would be compiled */
} gpu_code;

/* Adds the fatbins that fill a section. NULL, or what is wrong with them. */
const char *read_fatbins(const unsigned char *bytes, size_t count, gpu_code *code);

typedef struct {
    char text[24];
} target_name;
/* As nvcc has it: sm_90a or compute_75. */
target_name name_of_target(gpu_target target);
