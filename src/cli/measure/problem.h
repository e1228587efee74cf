/* A case's operands, seen as C = A B + beta C, or as the system A C = C. */
#pragma once

#include "cli/measure/machine.h"
#include "core/view.h"

typedef struct {
    matrix view;
    int64_t elements; /* that its memory holds */
    int64_t phase;    /* where in the random sequence its values start */
    double diagonal;  /* replaces the random one, unless it is 0 */
    bool is_identity;
} array;

typedef struct {
    bench_case what;
    array a, b, c;
    double beta;
    bool solves;
    bool in_place; /* B is C's old contents */
    double flops, bytes;
    char *sequence;  /* a copy of the random one, in the machine's memory */
    void **pointers; /* to each A, and then to each C */
    int *pivots, *info;
} problem;

problem make_problem(const bench_case *what);
/* Puts back what a call overwrites. */
void refresh(const problem *p);
void fill_array(const problem *p, const array *x);

/* An entry of the view, as it is before the call. */
number entry_before(const array *x, int64_t i, int64_t j);

/* Relative, in the Frobenius norm, over a sample of C; for a system, of the residual. */
double error_of(const problem *p);
/* Of up to 64 MiB of C, evenly spread. */
uint64_t checksum_of(const problem *p);
