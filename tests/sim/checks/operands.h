/* One set of arrays on the simulated device that every workload can run on. */
#pragma once

#include "expect.h"
#include "sim.h"

enum { BATCH = 2, TALL_COLS = 4 };

typedef struct {
    float *at;
    int rows, cols, ld;
} array;

/* What Ballast reaches through pointers. */
typedef struct {
    float *a[BATCH], *b[BATCH], *c[BATCH], *tau[BATCH];
    int info[BATCH], pivots[];
} batch_tables;

typedef struct {
    int n;
    array a, b, c; /* BATCH square matrices of order n, side by side, and well conditioned */
    array x, y;    /* tall */
    array results; /* scalar results, and the reflectors' factors */
    batch_tables *tables;
    void *workspace; /* for cuBLASLt, which does not use the handle's */
    size_t workspace_bytes;
} operands;

/* In the current context. `ld` is 0 for compact arrays, which are then in device memory. */
operands make_operands(int n, int ld);
void reset_operands(const operands *o);
void free_operands(const operands *o);

/* The values of all the arrays, without their padding. */
typedef struct {
    size_t count;
    float *values;
} snapshot;

/* Is shared with child processes. */
snapshot make_snapshot(const operands *o);
void take_snapshot(snapshot s, const operands *o);
void free_snapshot(snapshot s);

/* For a plan that sums in another order. */
#define OTHER_PLAN 1e-4f
#define SAME_BITS 0.f

void assert_matches(const operands *o, snapshot expected, float tolerance);
