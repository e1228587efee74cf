/* A square product of chosen values on one of the emulations, and its errors. */
#pragma once

#include "behaviour.h"
#include "values.h"

typedef struct {
    const char *family, *kernel; /* with no family, the library chooses */
    cudaDataType type;
} emulation;

/* Those that the GPU has, which end with one that has no kernel. */
const emulation *emulations_here(void);

typedef struct {
    emulation method;
    int lines, k;
    bool k_major[2];
    value *sides[2]; /* A's rows and B's columns, one after another */
    value *sums;
    int bits; /* that FP64 kept; -1 if it was native throughout */
} emulated_trial;

/* The values start as zeros. The number's two low bits choose the transposes. */
emulated_trial begin_trial(emulation method, int lines, int k, int number);
void end_trial(emulated_trial *t);

static inline value *term_at(const emulated_trial *t, int side, int line, int k) {
    return &t->sides[side][line * t->k + k];
}
static inline value sum_at(const emulated_trial *t, int i, int j) {
    return t->sums[j * t->lines + i];
}

/* Rounds the values to the type, and multiplies them. With `is_gram`, A stands for B too. */
void run_emulated(emulated_trial *t, bool is_gram);

typedef struct {
    double worst;             /* as a share of the documented bound */
    double norm, native_norm; /* the latter is that of a chain of multiply-adds, as in cuBLAS */
} trial_errors;

/* FP64's bound is that of an admitted tile if any was, so the trial should have only one. */
trial_errors errors_of(const emulated_trial *t);
