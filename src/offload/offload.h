/* Level 3 calls of an ordinary CPU program, as the preloaded BLAS face hands them to the engine. */
#pragma once

#include "core/matrix.h"

typedef enum { HOST_GEMM, HOST_SYMM, HOST_SYRK, HOST_SYR2K, HOST_TRMM, HOST_TRSM } host_routine;

/* Options are the caller's letters. Arguments that a routine lacks are 0; B is C for the last two.
 */
typedef struct {
    const char *name, *xt_name;
    host_routine routine;
    element_type type;
    matrix_structure structure;
    char layout; /* 'C' or 'R' */
    char side, uplo, transa, transb, diag;
    int m, n, k, lda, ldb, ldc;
    const void *alpha, *a, *b, *beta;
    void *c;

    double forwarded_at; /* the engine's; 0 unless it must be told of the end */
} host_call;

/* A call with no size above this stays with the program's BLAS, unasked. */
int ballast_host_small_size(void);

/* True if the call is done. Otherwise the face forwards it, and then reports its end. */
bool ballast_offload(host_call *call);
void ballast_forwarded(const host_call *call);
