/* cublasXt's routines are the usual ones, on a handle whose back end works in tiles. */
#include "api/level3.h"
#include "api/face.h"
#include "cublas_xt_parameters.h"
#include <cublasXt.h>

#define GEMM(name, T) \
    cublasStatus_t name BALLAST_XT_GEMM(T) { return CALL(ballast_gemm, GEMM_ARGUMENTS); }
#define SYMM(name, T, kind)                                             \
    cublasStatus_t name BALLAST_XT_SYMM(T) {                            \
        return CALL(ballast_symm, SYMM_ARGUMENTS(ARRAY(A, lda), kind)); \
    }
#define SPMM(name, T)                                                                      \
    cublasStatus_t name BALLAST_XT_SPMM(T) {                                               \
        return CALL(ballast_symm, SYMM_ARGUMENTS(ITEM(AP), SYMMETRIC), .storage = PACKED); \
    }
#define SYRK(name, T, S, kind) \
    cublasStatus_t name BALLAST_XT_SYRK(T, S) { return CALL(ballast_syrk, SYRK_ARGUMENTS(kind)); }
#define SYR2K(name, T, S, routine, kind)                                \
    cublasStatus_t name BALLAST_XT_SYR2K(T, S) {                        \
        return CALL(routine, SYRK_ARGUMENTS(kind), .b = ARRAY(B, ldb)); \
    }
#define TRMM(name, T)                                                  \
    cublasStatus_t name BALLAST_XT_TRMM(T) {                           \
        return CALL(ballast_trmm, TRSM_ARGUMENTS, .c = ARRAY(C, ldc)); \
    }
#define TRSM(name, T) \
    cublasStatus_t name BALLAST_XT_TRSM(T) { return CALL(ballast_trsm, TRSM_ARGUMENTS); }

GEMM(cublasXtSgemm, float)
GEMM(cublasXtDgemm, double)
GEMM(cublasXtCgemm, cuComplex)
GEMM(cublasXtZgemm, cuDoubleComplex)
SYMM(cublasXtSsymm, float, SYMMETRIC)
SYMM(cublasXtDsymm, double, SYMMETRIC)
SYMM(cublasXtCsymm, cuComplex, SYMMETRIC)
SYMM(cublasXtZsymm, cuDoubleComplex, SYMMETRIC)
SYMM(cublasXtChemm, cuComplex, HERMITIAN)
SYMM(cublasXtZhemm, cuDoubleComplex, HERMITIAN)
SPMM(cublasXtSspmm, float)
SPMM(cublasXtDspmm, double)
SPMM(cublasXtCspmm, cuComplex)
SPMM(cublasXtZspmm, cuDoubleComplex)
SYRK(cublasXtSsyrk, float, float, SYMMETRIC)
SYRK(cublasXtDsyrk, double, double, SYMMETRIC)
SYRK(cublasXtCsyrk, cuComplex, cuComplex, SYMMETRIC)
SYRK(cublasXtZsyrk, cuDoubleComplex, cuDoubleComplex, SYMMETRIC)
SYRK(cublasXtCherk, cuComplex, float, HERMITIAN)
SYRK(cublasXtZherk, cuDoubleComplex, double, HERMITIAN)
SYR2K(cublasXtSsyr2k, float, float, ballast_syr2k, SYMMETRIC)
SYR2K(cublasXtDsyr2k, double, double, ballast_syr2k, SYMMETRIC)
SYR2K(cublasXtCsyr2k, cuComplex, cuComplex, ballast_syr2k, SYMMETRIC)
SYR2K(cublasXtZsyr2k, cuDoubleComplex, cuDoubleComplex, ballast_syr2k, SYMMETRIC)
SYR2K(cublasXtCher2k, cuComplex, float, ballast_syr2k, HERMITIAN)
SYR2K(cublasXtZher2k, cuDoubleComplex, double, ballast_syr2k, HERMITIAN)
SYR2K(cublasXtSsyrkx, float, float, ballast_syrkx, SYMMETRIC)
SYR2K(cublasXtDsyrkx, double, double, ballast_syrkx, SYMMETRIC)
SYR2K(cublasXtCsyrkx, cuComplex, cuComplex, ballast_syrkx, SYMMETRIC)
SYR2K(cublasXtZsyrkx, cuDoubleComplex, cuDoubleComplex, ballast_syrkx, SYMMETRIC)
SYR2K(cublasXtCherkx, cuComplex, float, ballast_syrkx, HERMITIAN)
SYR2K(cublasXtZherkx, cuDoubleComplex, double, ballast_syrkx, HERMITIAN)
TRMM(cublasXtStrmm, float)
TRMM(cublasXtDtrmm, double)
TRMM(cublasXtCtrmm, cuComplex)
TRMM(cublasXtZtrmm, cuDoubleComplex)
TRSM(cublasXtStrsm, float)
TRSM(cublasXtDtrsm, double)
TRSM(cublasXtCtrsm, cuComplex)
TRSM(cublasXtZtrsm, cuDoubleComplex)
