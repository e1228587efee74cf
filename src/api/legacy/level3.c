/* Level 3: matrix-matrix products and solves, in the legacy interface. */
#include "api/face.h"
#include <cublas.h>

#define GEMM(name, T)                                                                            \
    void name BALLAST_LEGACY_GEMM(T) {                                                           \
        (void)CALL_LEGACY(ballast_gemm, .transa = VALUE(transa), .transb = VALUE(transb),        \
                          .m = VALUE(m), .n = VALUE(n), .k = VALUE(k), .alpha = BY_VALUE(alpha), \
                          .a = ARRAY(A, lda), .b = ARRAY(B, ldb), .beta = BY_VALUE(beta),        \
                          .c = ARRAY(C, ldc));                                                   \
    }

GEMM(cublasSgemm, float)
GEMM(cublasDgemm, double)
GEMM(cublasCgemm, cuComplex)
GEMM(cublasZgemm, cuDoubleComplex)

#define SYMM(name, T, kind)                                                                      \
    void name BALLAST_LEGACY_SYMM(T) {                                                           \
        (void)CALL_LEGACY(ballast_symm, .side = VALUE(side), .uplo = VALUE(uplo), .m = VALUE(m), \
                          .n = VALUE(n), .alpha = BY_VALUE(alpha), .a = ARRAY(A, lda),           \
                          .b = ARRAY(B, ldb), .beta = BY_VALUE(beta), .c = ARRAY(C, ldc),        \
                          .structure = kind);                                                    \
    }

SYMM(cublasSsymm, float, SYMMETRIC)
SYMM(cublasDsymm, double, SYMMETRIC)
SYMM(cublasCsymm, cuComplex, SYMMETRIC)
SYMM(cublasZsymm, cuDoubleComplex, SYMMETRIC)
SYMM(cublasChemm, cuComplex, HERMITIAN)
SYMM(cublasZhemm, cuDoubleComplex, HERMITIAN)

#define SYRK(name, T, S, kind)                                                            \
    void name BALLAST_LEGACY_SYRK(T, S) {                                                 \
        (void)CALL_LEGACY(ballast_syrk, .uplo = VALUE(uplo), .transa = VALUE(trans),      \
                          .n = VALUE(n), .k = VALUE(k), .alpha = BY_VALUE(alpha),         \
                          .a = ARRAY(A, lda), .beta = BY_VALUE(beta), .c = ARRAY(C, ldc), \
                          .structure = kind);                                             \
    }

SYRK(cublasSsyrk, float, float, SYMMETRIC)
SYRK(cublasDsyrk, double, double, SYMMETRIC)
SYRK(cublasCsyrk, cuComplex, cuComplex, SYMMETRIC)
SYRK(cublasZsyrk, cuDoubleComplex, cuDoubleComplex, SYMMETRIC)
SYRK(cublasCherk, cuComplex, float, HERMITIAN)
SYRK(cublasZherk, cuDoubleComplex, double, HERMITIAN)

#define SYR2K(name, T, S, routine, kind)                                                       \
    void name BALLAST_LEGACY_SYR2K(T, S) {                                                     \
        (void)CALL_LEGACY(routine, .uplo = VALUE(uplo), .transa = VALUE(trans), .n = VALUE(n), \
                          .k = VALUE(k), .alpha = BY_VALUE(alpha), .a = ARRAY(A, lda),         \
                          .b = ARRAY(B, ldb), .beta = BY_VALUE(beta), .c = ARRAY(C, ldc),      \
                          .structure = kind);                                                  \
    }

SYR2K(cublasSsyr2k, float, float, ballast_syr2k, SYMMETRIC)
SYR2K(cublasDsyr2k, double, double, ballast_syr2k, SYMMETRIC)
SYR2K(cublasCsyr2k, cuComplex, cuComplex, ballast_syr2k, SYMMETRIC)
SYR2K(cublasZsyr2k, cuDoubleComplex, cuDoubleComplex, ballast_syr2k, SYMMETRIC)
SYR2K(cublasCher2k, cuComplex, float, ballast_syr2k, HERMITIAN)
SYR2K(cublasZher2k, cuDoubleComplex, double, ballast_syr2k, HERMITIAN)

#define TRMM(name, T)                                                                  \
    void name BALLAST_LEGACY_TRMM(T) {                                                 \
        (void)CALL_LEGACY(ballast_trmm, .side = VALUE(side), .uplo = VALUE(uplo),      \
                          .transa = VALUE(trans), .diag = VALUE(diag), .m = VALUE(m),  \
                          .n = VALUE(n), .alpha = BY_VALUE(alpha), .a = ARRAY(A, lda), \
                          .b = ARRAY(B, ldb));                                         \
    }

TRMM(cublasStrmm, float)
TRMM(cublasDtrmm, double)
TRMM(cublasCtrmm, cuComplex)
TRMM(cublasZtrmm, cuDoubleComplex)

#define TRSM(name, T)                                                                  \
    void name BALLAST_LEGACY_TRSM(T) {                                                 \
        (void)CALL_LEGACY(ballast_trsm, .side = VALUE(side), .uplo = VALUE(uplo),      \
                          .transa = VALUE(trans), .diag = VALUE(diag), .m = VALUE(m),  \
                          .n = VALUE(n), .alpha = BY_VALUE(alpha), .a = ARRAY(A, lda), \
                          .b = ARRAY(B, ldb));                                         \
    }

TRSM(cublasStrsm, float)
TRSM(cublasDtrsm, double)
TRSM(cublasCtrsm, cuComplex)
TRSM(cublasZtrsm, cuDoubleComplex)
