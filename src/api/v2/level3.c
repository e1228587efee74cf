/* Level 3: matrix-matrix products and solves. */
#include "api/level3.h"
#include "api/face.h"
#include <cublas_v2.h>

#define GEMM(name, T, Int) \
    cublasStatus_t name BALLAST_GEMM(T, Int) { return CALL(ballast_gemm, GEMM_ARGUMENTS); }

GEMM(cublasSgemm_v2, float, int)
GEMM(cublasSgemm_v2_64, float, int64_t)
GEMM(cublasDgemm_v2, double, int)
GEMM(cublasDgemm_v2_64, double, int64_t)
GEMM(cublasCgemm_v2, cuComplex, int)
GEMM(cublasCgemm_v2_64, cuComplex, int64_t)
GEMM(cublasZgemm_v2, cuDoubleComplex, int)
GEMM(cublasZgemm_v2_64, cuDoubleComplex, int64_t)
GEMM(cublasHgemm, __half, int)
GEMM(cublasHgemm_64, __half, int64_t)
GEMM(cublasCgemm3m, cuComplex, int)
GEMM(cublasCgemm3m_64, cuComplex, int64_t)
GEMM(cublasZgemm3m, cuDoubleComplex, int)
GEMM(cublasZgemm3m_64, cuDoubleComplex, int64_t)

#define SYMM(name, T, Int, kind)                                        \
    cublasStatus_t name BALLAST_SYMM(T, Int) {                          \
        return CALL(ballast_symm, SYMM_ARGUMENTS(ARRAY(A, lda), kind)); \
    }

SYMM(cublasSsymm_v2, float, int, SYMMETRIC)
SYMM(cublasSsymm_v2_64, float, int64_t, SYMMETRIC)
SYMM(cublasDsymm_v2, double, int, SYMMETRIC)
SYMM(cublasDsymm_v2_64, double, int64_t, SYMMETRIC)
SYMM(cublasCsymm_v2, cuComplex, int, SYMMETRIC)
SYMM(cublasCsymm_v2_64, cuComplex, int64_t, SYMMETRIC)
SYMM(cublasZsymm_v2, cuDoubleComplex, int, SYMMETRIC)
SYMM(cublasZsymm_v2_64, cuDoubleComplex, int64_t, SYMMETRIC)
SYMM(cublasChemm_v2, cuComplex, int, HERMITIAN)
SYMM(cublasChemm_v2_64, cuComplex, int64_t, HERMITIAN)
SYMM(cublasZhemm_v2, cuDoubleComplex, int, HERMITIAN)
SYMM(cublasZhemm_v2_64, cuDoubleComplex, int64_t, HERMITIAN)

#define SYRK(name, T, S, Int, kind) \
    cublasStatus_t name BALLAST_SYRK(T, S, Int) { return CALL(ballast_syrk, SYRK_ARGUMENTS(kind)); }

SYRK(cublasSsyrk_v2, float, float, int, SYMMETRIC)
SYRK(cublasSsyrk_v2_64, float, float, int64_t, SYMMETRIC)
SYRK(cublasDsyrk_v2, double, double, int, SYMMETRIC)
SYRK(cublasDsyrk_v2_64, double, double, int64_t, SYMMETRIC)
SYRK(cublasCsyrk_v2, cuComplex, cuComplex, int, SYMMETRIC)
SYRK(cublasCsyrk_v2_64, cuComplex, cuComplex, int64_t, SYMMETRIC)
SYRK(cublasZsyrk_v2, cuDoubleComplex, cuDoubleComplex, int, SYMMETRIC)
SYRK(cublasZsyrk_v2_64, cuDoubleComplex, cuDoubleComplex, int64_t, SYMMETRIC)
SYRK(cublasCherk_v2, cuComplex, float, int, HERMITIAN)
SYRK(cublasCherk_v2_64, cuComplex, float, int64_t, HERMITIAN)
SYRK(cublasZherk_v2, cuDoubleComplex, double, int, HERMITIAN)
SYRK(cublasZherk_v2_64, cuDoubleComplex, double, int64_t, HERMITIAN)

#define SYR2K(name, T, S, Int, routine, kind)                           \
    cublasStatus_t name BALLAST_SYR2K(T, S, Int) {                      \
        return CALL(routine, SYRK_ARGUMENTS(kind), .b = ARRAY(B, ldb)); \
    }

SYR2K(cublasSsyr2k_v2, float, float, int, ballast_syr2k, SYMMETRIC)
SYR2K(cublasSsyr2k_v2_64, float, float, int64_t, ballast_syr2k, SYMMETRIC)
SYR2K(cublasDsyr2k_v2, double, double, int, ballast_syr2k, SYMMETRIC)
SYR2K(cublasDsyr2k_v2_64, double, double, int64_t, ballast_syr2k, SYMMETRIC)
SYR2K(cublasCsyr2k_v2, cuComplex, cuComplex, int, ballast_syr2k, SYMMETRIC)
SYR2K(cublasCsyr2k_v2_64, cuComplex, cuComplex, int64_t, ballast_syr2k, SYMMETRIC)
SYR2K(cublasZsyr2k_v2, cuDoubleComplex, cuDoubleComplex, int, ballast_syr2k, SYMMETRIC)
SYR2K(cublasZsyr2k_v2_64, cuDoubleComplex, cuDoubleComplex, int64_t, ballast_syr2k, SYMMETRIC)
SYR2K(cublasCher2k_v2, cuComplex, float, int, ballast_syr2k, HERMITIAN)
SYR2K(cublasCher2k_v2_64, cuComplex, float, int64_t, ballast_syr2k, HERMITIAN)
SYR2K(cublasZher2k_v2, cuDoubleComplex, double, int, ballast_syr2k, HERMITIAN)
SYR2K(cublasZher2k_v2_64, cuDoubleComplex, double, int64_t, ballast_syr2k, HERMITIAN)
SYR2K(cublasSsyrkx, float, float, int, ballast_syrkx, SYMMETRIC)
SYR2K(cublasSsyrkx_64, float, float, int64_t, ballast_syrkx, SYMMETRIC)
SYR2K(cublasDsyrkx, double, double, int, ballast_syrkx, SYMMETRIC)
SYR2K(cublasDsyrkx_64, double, double, int64_t, ballast_syrkx, SYMMETRIC)
SYR2K(cublasCsyrkx, cuComplex, cuComplex, int, ballast_syrkx, SYMMETRIC)
SYR2K(cublasCsyrkx_64, cuComplex, cuComplex, int64_t, ballast_syrkx, SYMMETRIC)
SYR2K(cublasZsyrkx, cuDoubleComplex, cuDoubleComplex, int, ballast_syrkx, SYMMETRIC)
SYR2K(cublasZsyrkx_64, cuDoubleComplex, cuDoubleComplex, int64_t, ballast_syrkx, SYMMETRIC)
SYR2K(cublasCherkx, cuComplex, float, int, ballast_syrkx, HERMITIAN)
SYR2K(cublasCherkx_64, cuComplex, float, int64_t, ballast_syrkx, HERMITIAN)
SYR2K(cublasZherkx, cuDoubleComplex, double, int, ballast_syrkx, HERMITIAN)
SYR2K(cublasZherkx_64, cuDoubleComplex, double, int64_t, ballast_syrkx, HERMITIAN)

#define TRMM(name, T, Int)                                             \
    cublasStatus_t name BALLAST_TRMM(T, Int) {                         \
        return CALL(ballast_trmm, TRSM_ARGUMENTS, .c = ARRAY(C, ldc)); \
    }

TRMM(cublasStrmm_v2, float, int)
TRMM(cublasStrmm_v2_64, float, int64_t)
TRMM(cublasDtrmm_v2, double, int)
TRMM(cublasDtrmm_v2_64, double, int64_t)
TRMM(cublasCtrmm_v2, cuComplex, int)
TRMM(cublasCtrmm_v2_64, cuComplex, int64_t)
TRMM(cublasZtrmm_v2, cuDoubleComplex, int)
TRMM(cublasZtrmm_v2_64, cuDoubleComplex, int64_t)

#define TRSM(name, T, Int) \
    cublasStatus_t name BALLAST_TRSM(T, Int) { return CALL(ballast_trsm, TRSM_ARGUMENTS); }

TRSM(cublasStrsm_v2, float, int)
TRSM(cublasStrsm_v2_64, float, int64_t)
TRSM(cublasDtrsm_v2, double, int)
TRSM(cublasDtrsm_v2_64, double, int64_t)
TRSM(cublasCtrsm_v2, cuComplex, int)
TRSM(cublasCtrsm_v2_64, cuComplex, int64_t)
TRSM(cublasZtrsm_v2, cuDoubleComplex, int)
TRSM(cublasZtrsm_v2_64, cuDoubleComplex, int64_t)
