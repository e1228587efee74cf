/* Level 3 of the Fortran BLAS and of CBLAS, for `ballast run --host-blas` to preload. */
#include "api/blas/own_blas.h"
#include "offload/offload.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTBEGIN(bugprone-macro-parentheses): types, lists and initialisers */

/* Every integer argument has a whole register or stack slot. Passing all of it on keeps a BLAS with
 * 64-bit integers working. */
typedef long whole;
typedef const void *in;
typedef const char *letter;
typedef const int *count;

#define LIST(...) __VA_ARGS__
#define ADDRESS_OF(x) _Generic((x), in: (x), default: &(x))
#define LETTER(value, first, letters)                               \
    (char)((unsigned)((int)(value) - (first)) < sizeof(letters) - 1 \
               ? (letters)[(int)(value) - (first)]                  \
               : '?')

#define DEFINE(function, parameters, passed, largest, ...)                                    \
    __attribute__((visibility("default"))) void function parameters {                         \
        static binding *_Atomic bindings;                                                     \
        host_call call;                                                                       \
        bool is_small = (largest) <= small_size;                                              \
        if (!is_small) call = (host_call){#function, __VA_ARGS__};                            \
        if (!is_small && ballast_offload(&call)) return;                                      \
        ((void(*) parameters)own_function(#function, &bindings, __builtin_return_address(0))) \
            passed;                                                                           \
        if (!is_small) ballast_forwarded(&call);                                              \
    }

/* Fortran passes the lengths of its strings after the other arguments. */
#define FORTRAN(name, id, parameters, passed, largest, ...) \
    DEFINE(name##_, parameters, passed, largest, LIST id, 'C', __VA_ARGS__)
#define CBLAS(name, id, parameters, passed, largest, ...)                                          \
    DEFINE(cblas_##name, (whole layout, LIST parameters), (layout, LIST passed), largest, LIST id, \
           LETTER(layout, 101, "RC"), __VA_ARGS__)

#define TRANS(x) LETTER(x, 111, "NTC")
#define UPLO LETTER(uplo, 121, "UL")
#define SIDE LETTER(side, 141, "LR")
#define FORTRAN_AC .alpha = alpha, .a = a, .lda = *lda, .beta = beta, .c = c, .ldc = *ldc
#define CBLAS_AC                                                                           \
    .alpha = ADDRESS_OF(alpha), .a = a, .lda = (int)lda, .beta = ADDRESS_OF(beta), .c = c, \
    .ldc = (int)ldc

/* S and B are the types of CBLAS's alpha and beta. */
#define GEMM(name, xt, type, S)                                                                  \
    FORTRAN(name, (#xt, HOST_GEMM, type, GENERAL),                                               \
            (letter ta, letter tb, count m, count n, count k, in alpha, in a, count lda, in b,   \
             count ldb, in beta, void *c, count ldc, whole l1, whole l2),                        \
            (ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, l1, l2),                      \
            larger(larger(*m, *n), *k), .transa = *ta, .transb = *tb, .m = *m, .n = *n, .k = *k, \
            .b = b, .ldb = *ldb, FORTRAN_AC)                                                     \
    CBLAS(name, (#xt, HOST_GEMM, type, GENERAL),                                                 \
          (whole ta, whole tb, whole m, whole n, whole k, S alpha, in a, whole lda, in b,        \
           whole ldb, S beta, void *c, whole ldc),                                               \
          (ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc),                                \
          larger(larger((int)m, (int)n), (int)k), .transa = TRANS(ta), .transb = TRANS(tb),      \
          .m = (int)m, .n = (int)n, .k = (int)k, .b = b, .ldb = (int)ldb, CBLAS_AC)

#define SYMM(name, xt, type, kind, S)                                                           \
    FORTRAN(name, (#xt, HOST_SYMM, type, kind),                                                 \
            (letter side, letter uplo, count m, count n, in alpha, in a, count lda, in b,       \
             count ldb, in beta, void *c, count ldc, whole l1, whole l2),                       \
            (side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc, l1, l2), larger(*m, *n),    \
            .side = *side, .uplo = *uplo, .m = *m, .n = *n, .b = b, .ldb = *ldb, FORTRAN_AC)    \
    CBLAS(name, (#xt, HOST_SYMM, type, kind),                                                   \
          (whole side, whole uplo, whole m, whole n, S alpha, in a, whole lda, in b, whole ldb, \
           S beta, void *c, whole ldc),                                                         \
          (side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc), larger((int)m, (int)n),      \
          .side = SIDE, .uplo = UPLO, .m = (int)m, .n = (int)n, .b = b, .ldb = (int)ldb, CBLAS_AC)

#define SYRK(name, xt, type, kind, S)                                                             \
    FORTRAN(name, (#xt, HOST_SYRK, type, kind),                                                   \
            (letter uplo, letter ta, count n, count k, in alpha, in a, count lda, in beta,        \
             void *c, count ldc, whole l1, whole l2),                                             \
            (uplo, ta, n, k, alpha, a, lda, beta, c, ldc, l1, l2), larger(*n, *k), .uplo = *uplo, \
            .transa = *ta, .n = *n, .k = *k, FORTRAN_AC)                                          \
    CBLAS(name, (#xt, HOST_SYRK, type, kind),                                                     \
          (whole uplo, whole ta, whole n, whole k, S alpha, in a, whole lda, S beta, void *c,     \
           whole ldc),                                                                            \
          (uplo, ta, n, k, alpha, a, lda, beta, c, ldc), larger((int)n, (int)k), .uplo = UPLO,    \
          .transa = TRANS(ta), .n = (int)n, .k = (int)k, CBLAS_AC)

#define SYR2K(name, xt, type, kind, S, B)                                                          \
    FORTRAN(name, (#xt, HOST_SYR2K, type, kind),                                                   \
            (letter uplo, letter ta, count n, count k, in alpha, in a, count lda, in b, count ldb, \
             in beta, void *c, count ldc, whole l1, whole l2),                                     \
            (uplo, ta, n, k, alpha, a, lda, b, ldb, beta, c, ldc, l1, l2), larger(*n, *k),         \
            .uplo = *uplo, .transa = *ta, .n = *n, .k = *k, .b = b, .ldb = *ldb, FORTRAN_AC)       \
    CBLAS(name, (#xt, HOST_SYR2K, type, kind),                                                     \
          (whole uplo, whole ta, whole n, whole k, S alpha, in a, whole lda, in b, whole ldb,      \
           B beta, void *c, whole ldc),                                                            \
          (uplo, ta, n, k, alpha, a, lda, b, ldb, beta, c, ldc), larger((int)n, (int)k),           \
          .uplo = UPLO, .transa = TRANS(ta), .n = (int)n, .k = (int)k, .b = b, .ldb = (int)ldb,    \
          CBLAS_AC)

#define TRIANGULAR(name, xt, routine, type, S)                                                   \
    FORTRAN(name, (#xt, routine, type, GENERAL),                                                 \
            (letter side, letter uplo, letter ta, letter diag, count m, count n, in alpha, in a, \
             count lda, void *b, count ldb, whole l1, whole l2, whole l3, whole l4),             \
            (side, uplo, ta, diag, m, n, alpha, a, lda, b, ldb, l1, l2, l3, l4), larger(*m, *n), \
            .side = *side, .uplo = *uplo, .transa = *ta, .diag = *diag, .m = *m, .n = *n,        \
            .alpha = alpha, .a = a, .lda = *lda, .b = b, .ldb = *ldb, .c = b, .ldc = *ldb)       \
    CBLAS(name, (#xt, routine, type, GENERAL),                                                   \
          (whole side, whole uplo, whole ta, whole diag, whole m, whole n, S alpha, in a,        \
           whole lda, void *b, whole ldb),                                                       \
          (side, uplo, ta, diag, m, n, alpha, a, lda, b, ldb), larger((int)m, (int)n),           \
          .side = SIDE, .uplo = UPLO, .transa = TRANS(ta), .diag = LETTER(diag, 131, "NU"),      \
          .m = (int)m, .n = (int)n, .alpha = ADDRESS_OF(alpha), .a = a, .lda = (int)lda, .b = b, \
          .ldb = (int)ldb, .c = b, .ldc = (int)ldb)

/* NOLINTEND(bugprone-macro-parentheses) */

GEMM(sgemm, cublasXtSgemm, F32, float)
GEMM(dgemm, cublasXtDgemm, F64, double)
GEMM(cgemm, cublasXtCgemm, C32, in)
GEMM(zgemm, cublasXtZgemm, C64, in)
SYMM(ssymm, cublasXtSsymm, F32, SYMMETRIC, float)
SYMM(dsymm, cublasXtDsymm, F64, SYMMETRIC, double)
SYMM(csymm, cublasXtCsymm, C32, SYMMETRIC, in)
SYMM(zsymm, cublasXtZsymm, C64, SYMMETRIC, in)
SYMM(chemm, cublasXtChemm, C32, HERMITIAN, in)
SYMM(zhemm, cublasXtZhemm, C64, HERMITIAN, in)
SYRK(ssyrk, cublasXtSsyrk, F32, SYMMETRIC, float)
SYRK(dsyrk, cublasXtDsyrk, F64, SYMMETRIC, double)
SYRK(csyrk, cublasXtCsyrk, C32, SYMMETRIC, in)
SYRK(zsyrk, cublasXtZsyrk, C64, SYMMETRIC, in)
SYRK(cherk, cublasXtCherk, C32, HERMITIAN, float)
SYRK(zherk, cublasXtZherk, C64, HERMITIAN, double)
SYR2K(ssyr2k, cublasXtSsyr2k, F32, SYMMETRIC, float, float)
SYR2K(dsyr2k, cublasXtDsyr2k, F64, SYMMETRIC, double, double)
SYR2K(csyr2k, cublasXtCsyr2k, C32, SYMMETRIC, in, in)
SYR2K(zsyr2k, cublasXtZsyr2k, C64, SYMMETRIC, in, in)
SYR2K(cher2k, cublasXtCher2k, C32, HERMITIAN, in, float)
SYR2K(zher2k, cublasXtZher2k, C64, HERMITIAN, in, double)
TRIANGULAR(strmm, cublasXtStrmm, HOST_TRMM, F32, float)
TRIANGULAR(dtrmm, cublasXtDtrmm, HOST_TRMM, F64, double)
TRIANGULAR(ctrmm, cublasXtCtrmm, HOST_TRMM, C32, in)
TRIANGULAR(ztrmm, cublasXtZtrmm, HOST_TRMM, C64, in)
TRIANGULAR(strsm, cublasXtStrsm, HOST_TRSM, F32, float)
TRIANGULAR(dtrsm, cublasXtDtrsm, HOST_TRSM, F64, double)
TRIANGULAR(ctrsm, cublasXtCtrsm, HOST_TRSM, C32, in)
TRIANGULAR(ztrsm, cublasXtZtrsm, HOST_TRSM, C64, in)
