/* Seeded calls at the edges of what cuBLAS accepts, for any library that has its interface. A seed
 * gives the same calls in every library, whatever they answer. */
#pragma once

#include "cli/random.h"
#include "core/text.h"
#include "values.h"

#include <cublasLt.h>

typedef struct {
    generator random;
    cublasHandle_t handle;
    cublasLtHandle_t lt_handle;
    text words; /* describes the next call */
} trial;

void routine_trial(trial *t);
void matmul_trial(trial *t);
void transform_trial(trial *t);
void attribute_trial(trial *t);
void encoding_trial(trial *t);

/* In the library under test. NULL if it has no such function. */
void *function_named(const char *name);
#define THEIRS(name) ((__typeof__(name) *)function_named(#name))

enum { LONGEST_SIDE = 16, MATRIX_ELEMENTS = LONGEST_SIDE * LONGEST_SIDE, MOST_ENTRIES = 2 };

/* Small integers, on both sides of the address, in memory that the host and the GPU both reach. */
void *fresh_array(cudaDataType type);
/* The same with every entry equal. */
void *constant_array(cudaDataType type, double x);
/* An array of addresses, of a matrix each. */
void *pointer_array(cudaDataType type);

/* Waits for the call, and prints its status, a digest of what it wrote, and the trial's words. */
void report(trial *t, const char *function, int status);

#define DRAW(t, ...)                               \
    ((const int64_t[]){__VA_ARGS__})[draw_between( \
        &(t)->random, 0, (int64_t)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)) - 1)]
/* The usual value, and once in `odds` one of the others. */
#define MOSTLY(t, odds, usual, ...) (one_in(&(t)->random, odds) ? DRAW(t, __VA_ARGS__) : (usual))
