/* The Fortran BLAS on top of the cuBLAS face, for Netlib's testers. Every array goes to the back
 * end before a call and comes back after it, so the testers see any stray write too. */
#include <cublas.h>
#include <stdio.h>
#include <stdlib.h>

/* The testers' arrays hold 65 x 65 entries, so a matrix is staged with its largest size as columns.
 */
enum { MOST_ARRAYS = 3, MOST_BYTES = 65 * 65 * 16 };

static struct {
    void *host, *device;
    int bytes;
} staged[MOST_ARRAYS];
static int staged_count;
static long calls;

static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) exit(printf("FATAL: status %d\n", status) > 0);
}

static void *stage(void *host, int bytes) {
    if (!staged[staged_count].device)
        check(cublasAlloc(MOST_BYTES, 1, &staged[staged_count].device));
    staged[staged_count].host = host;
    staged[staged_count].bytes = bytes;
    check(cublasSetVector(bytes, 1, host, 1, staged[staged_count].device, 1));
    return staged[staged_count++].device;
}

static void finish(void) {
    check(cublasGetError());
    for (int i = 0; i < staged_count; i++)
        check(cublasGetVector(staged[i].bytes, 1, staged[i].device, 1, staged[i].host, 1));
    staged_count = 0;
    calls++;
}

__attribute__((destructor)) static void report_calls(void) {
    printf("adapter calls: %ld\n", calls);
}

static int most(int a, int b) { return a > b ? a : b; }

/* clang-format off */
#define ARRAY(p, count) stage(p, (count) * (int)sizeof *p)
#define VECTOR(p, length) ARRAY(p, (length) > 0 ? 1 + ((length) - 1) * abs(*inc##p) : 0), *inc##p
#define MATRIX(p, cols) ARRAY(p, *ld##p * (cols)), *ld##p
#define PACKED(p) ARRAY(p, *n * (*n + 1) / 2)
#define X VECTOR(x, *n)
#define Y VECTOR(y, *n)
#define WITH_X(T) T *x, int *incx
#define WITH_XY(T) T *x, int *incx, T *y, int *incy
#define LONGER most(*m, *n)

#define DEFINE(name, call, ...) void name(__VA_ARGS__); void name(__VA_ARGS__) { call; finish(); }
#define RETURN(R, name, call, ...) R name(__VA_ARGS__); R name(__VA_ARGS__) { R r = call; finish(); return r; }

#define REDUCE(name, f, T, R) RETURN(R, name, f(*n, X), int *n, WITH_X(T))
#define DOT(name, f, T) RETURN(T, name, f(*n, X, Y), int *n, WITH_XY(T))
#define SCAL(name, f, T, S) DEFINE(name, f(*n, *alpha, X), int *n, S *alpha, WITH_X(T))
#define AXPY(name, f, T) DEFINE(name, f(*n, *alpha, X, Y), int *n, T *alpha, WITH_XY(T))
#define MOVE(name, f, T) DEFINE(name, f(*n, X, Y), int *n, WITH_XY(T))
#define ROT(name, f, T) DEFINE(name, f(*n, X, Y, *c, *s), int *n, WITH_XY(T), T *c, T *s)
#define ROTM(name, f, T) DEFINE(name, f(*n, X, Y, h), int *n, WITH_XY(T), T *h)
#define ROTG(name, f, T) DEFINE(name, f(a, b, c, s), T *a, T *b, T *c, T *s)
#define ROTMG(name, f, T) DEFINE(name, f(d1, d2, x, y, h), T *d1, T *d2, T *x, T *y, T *h)

#define UPDATES_Y(length) *alpha, MATRIX(a, *n), VECTOR(x, length), *beta, VECTOR(y, length)
#define WITH_Y(T) WITH_X(T), T *beta, T *y, int *incy
#define GEMV(name, f, T) DEFINE(name, f(*op, *m, *n, UPDATES_Y(LONGER)), char *op, int *m, int *n, T *alpha, T *a, int *lda, WITH_Y(T))
#define GBMV(name, f, T) DEFINE(name, f(*op, *m, *n, *kl, *ku, UPDATES_Y(LONGER)), char *op, int *m, int *n, int *kl, int *ku, T *alpha, T *a, int *lda, WITH_Y(T))
#define SYMV(name, f, T) DEFINE(name, f(*uplo, *n, UPDATES_Y(*n)), char *uplo, int *n, T *alpha, T *a, int *lda, WITH_Y(T))
#define SBMV(name, f, T) DEFINE(name, f(*uplo, *n, *k, UPDATES_Y(*n)), char *uplo, int *n, int *k, T *alpha, T *a, int *lda, WITH_Y(T))
#define SPMV(name, f, T) DEFINE(name, f(*uplo, *n, *alpha, PACKED(a), X, *beta, Y), char *uplo, int *n, T *alpha, T *a, WITH_Y(T))
#define TRIANGLE char *uplo, char *op, char *diag
#define TRMV(name, f, T) DEFINE(name, f(*uplo, *op, *diag, *n, MATRIX(a, *n), X), TRIANGLE, int *n, T *a, int *lda, WITH_X(T))
#define TBMV(name, f, T) DEFINE(name, f(*uplo, *op, *diag, *n, *k, MATRIX(a, *n), X), TRIANGLE, int *n, int *k, T *a, int *lda, WITH_X(T))
#define TPMV(name, f, T) DEFINE(name, f(*uplo, *op, *diag, *n, PACKED(a), X), TRIANGLE, int *n, T *a, WITH_X(T))
#define GER(name, f, T) DEFINE(name, f(*m, *n, *alpha, VECTOR(x, *m), Y, MATRIX(a, *n)), int *m, int *n, T *alpha, WITH_XY(T), T *a, int *lda)
#define SYR(name, f, T, S) DEFINE(name, f(*uplo, *n, *alpha, X, MATRIX(a, *n)), char *uplo, int *n, S *alpha, WITH_X(T), T *a, int *lda)
#define SPR(name, f, T, S) DEFINE(name, f(*uplo, *n, *alpha, X, PACKED(a)), char *uplo, int *n, S *alpha, WITH_X(T), T *a)
#define SYR2(name, f, T) DEFINE(name, f(*uplo, *n, *alpha, X, Y, MATRIX(a, *n)), char *uplo, int *n, T *alpha, WITH_XY(T), T *a, int *lda)
#define SPR2(name, f, T) DEFINE(name, f(*uplo, *n, *alpha, X, Y, PACKED(a)), char *uplo, int *n, T *alpha, WITH_XY(T), T *a)

#define WITH_AB(T) T *alpha, T *a, int *lda, T *b, int *ldb
#define UPDATES_C(cols) *alpha, MATRIX(a, cols), MATRIX(b, cols), *beta, MATRIX(c, *n)
#define GEMM(name, f, T) DEFINE(name, f(*op, *opb, *m, *n, *k, UPDATES_C(most(LONGER, *k))), char *op, char *opb, int *m, int *n, int *k, WITH_AB(T), T *beta, T *c, int *ldc)
#define SYMM(name, f, T) DEFINE(name, f(*side, *uplo, *m, *n, UPDATES_C(LONGER)), char *side, char *uplo, int *m, int *n, WITH_AB(T), T *beta, T *c, int *ldc)
#define SYRK(name, f, T, S) DEFINE(name, f(*uplo, *op, *n, *k, *alpha, MATRIX(a, most(*n, *k)), *beta, MATRIX(c, *n)), char *uplo, char *op, int *n, int *k, S *alpha, T *a, int *lda, S *beta, T *c, int *ldc)
#define SYR2K(name, f, T, S) DEFINE(name, f(*uplo, *op, *n, *k, UPDATES_C(most(*n, *k))), char *uplo, char *op, int *n, int *k, WITH_AB(T), S *beta, T *c, int *ldc)
#define TRMM(name, f, T) DEFINE(name, f(*side, *uplo, *op, *diag, *m, *n, *alpha, MATRIX(a, LONGER), MATRIX(b, *n)), char *side, TRIANGLE, int *m, int *n, WITH_AB(T))

/* p and P are the type's letter. */
#define ANY_TYPE(p, P, T)                                                                  \
    REDUCE(i##p##amax_, cublasI##p##amax, T, int) SCAL(p##scal_, cublas##P##scal, T, T)    \
    AXPY(p##axpy_, cublas##P##axpy, T)                                                     \
    MOVE(p##copy_, cublas##P##copy, T) MOVE(p##swap_, cublas##P##swap, T)                  \
    GEMV(p##gemv_, cublas##P##gemv, T) GBMV(p##gbmv_, cublas##P##gbmv, T)                  \
    TRMV(p##trmv_, cublas##P##trmv, T) TRMV(p##trsv_, cublas##P##trsv, T)                  \
    TBMV(p##tbmv_, cublas##P##tbmv, T) TBMV(p##tbsv_, cublas##P##tbsv, T)                  \
    TPMV(p##tpmv_, cublas##P##tpmv, T) TPMV(p##tpsv_, cublas##P##tpsv, T)                  \
    GEMM(p##gemm_, cublas##P##gemm, T) SYMM(p##symm_, cublas##P##symm, T)                  \
    SYRK(p##syrk_, cublas##P##syrk, T, T) SYR2K(p##syr2k_, cublas##P##syr2k, T, T)         \
    TRMM(p##trmm_, cublas##P##trmm, T) TRMM(p##trsm_, cublas##P##trsm, T)

#define REAL_TYPE(p, P, T) ANY_TYPE(p, P, T)                                               \
    REDUCE(p##asum_, cublas##P##asum, T, T) REDUCE(p##nrm2_, cublas##P##nrm2, T, T)        \
    DOT(p##dot_, cublas##P##dot, T) GER(p##ger_, cublas##P##ger, T)                        \
    ROT(p##rot_, cublas##P##rot, T) ROTM(p##rotm_, cublas##P##rotm, T)                     \
    ROTG(p##rotg_, cublas##P##rotg, T) ROTMG(p##rotmg_, cublas##P##rotmg, T)               \
    SYMV(p##symv_, cublas##P##symv, T) SBMV(p##sbmv_, cublas##P##sbmv, T)                  \
    SPMV(p##spmv_, cublas##P##spmv, T)                                                     \
    SYR(p##syr_, cublas##P##syr, T, T) SYR2(p##syr2_, cublas##P##syr2, T)                  \
    SPR(p##spr_, cublas##P##spr, T, T) SPR2(p##spr2_, cublas##P##spr2, T)

/* r and Q are the letter of the real type R. */
#define COMPLEX_TYPE(p, P, T, r, Q, R) ANY_TYPE(p, P, T)                                   \
    REDUCE(r##p##asum_, cublas##Q##p##asum, T, R) REDUCE(r##p##nrm2_, cublas##Q##p##nrm2, T, R) \
    DOT(p##dotu_, cublas##P##dotu, T) DOT(p##dotc_, cublas##P##dotc, T)                    \
    SCAL(p##r##scal_, cublas##P##r##scal, T, R)                                            \
    GER(p##geru_, cublas##P##geru, T) GER(p##gerc_, cublas##P##gerc, T)                    \
    SYMV(p##hemv_, cublas##P##hemv, T) SBMV(p##hbmv_, cublas##P##hbmv, T)                  \
    SPMV(p##hpmv_, cublas##P##hpmv, T) SYMM(p##hemm_, cublas##P##hemm, T)                  \
    SYR(p##her_, cublas##P##her, T, R) SYR2(p##her2_, cublas##P##her2, T)                  \
    SPR(p##hpr_, cublas##P##hpr, T, R) SPR2(p##hpr2_, cublas##P##hpr2, T)                  \
    SYRK(p##herk_, cublas##P##herk, T, R) SYR2K(p##her2k_, cublas##P##her2k, T, R)

REAL_TYPE(s, S, float)
REAL_TYPE(d, D, double)
COMPLEX_TYPE(c, C, cuComplex, s, S, float)
COMPLEX_TYPE(z, Z, cuDoubleComplex, d, D, double)
