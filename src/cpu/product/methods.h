/* The ways to compute a product on the CPU. */
#pragma once

#include "cpu/cpu.h"
#include "cpu/runs.h"

/* One entry of a batch. `a` and `b` are valid only if there is something to sum. */
typedef struct {
    const product_op *op;
    number alpha, beta;
    char *a, *b, *c;
} product_entry;

/* C = alpha sums + beta C for up to RUN entries down from (i, j), as far as C stores them. */
void epilogue_run(const product_entry *p, int64_t i, int64_t j, int64_t count, const number *sums);

typedef struct {
    bool (*suits)(const product_op *op);
    /* Scratch for one entry; -1 with the call failed. */
    int64_t (*prepare)(call *call, const product_op *op);
    void (*multiply)(const product_entry *p, void *scratch);
} cpu_method;

extern const cpu_method blocked_method, skinny_method, dense_method;
