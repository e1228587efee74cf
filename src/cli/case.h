/* A case is one call to measure, written as words: "cgemm CN 3x3x30000000 A=B". */
#pragma once

#include "core/element.h"

typedef enum {
    GEMM,
    SYRK,
    SYMM,
    TRMM,
    TRSM,
    INVERSE,
    GEMV,
    GBMV,
    SYMV,
    SPMV,
    TRMV,
    TRSV,
    GER,
    SYR,
    AXPY,
    SCAL,
    COPY,
    SWAP,
    DOT,
    NRM2,
    ASUM,
    AMAX,
    ROUTINE_COUNT
} case_routine;

typedef enum {
    B_IS_A = 1 << 0,
    CONSTANT = 1 << 1,   /* every entry is 1 + 2i */
    TINY = 1 << 2,       /* one entry in 1,000 is under 2^-110 */
    NONFINITE = 1 << 3,  /* one in 1,000,000 is Inf or NaN */
    IDENTITY = 1 << 4,   /* B is I */
    CAPTURED = 1 << 5,   /* in a graph, with a workspace of 32 MiB */
    COLD = 1 << 6,       /* what a process's first call costs beyond a later one */
    FORCED_JIT = 1 << 7, /* the same, compiling every kernel from PTX */
    CUSOLVER = 1 << 8,   /* as the peer */
    MISALIGNED = 1 << 9, /* each array starts one element past an aligned address */
    QUEUED = 1 << 10     /* timed with no events between the calls */
} case_option;

typedef struct {
    case_routine routine;
    element_type type;
    int transa, transb;
    int64_t m, n, k;
    unsigned options;
    int64_t batch; /* 0 for a call that is not batched */
} bench_case;

/* NULL, or what is wrong with the text. */
const char *parse_case(const char *text, bench_case *parsed);

typedef struct {
    char text[128];
} case_name;
case_name name_of(const bench_case *c);

const char *routine_name(case_routine routine);

/* NULL, or why its parts do not go together. */
const char *conflict_in(const bench_case *c);
