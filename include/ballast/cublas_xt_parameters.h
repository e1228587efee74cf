/* The parameter lists of cublasXt's routines. T is the element type, and S that of some scalars. */
#ifndef BALLAST_CUBLAS_XT_PARAMETERS_H
#define BALLAST_CUBLAS_XT_PARAMETERS_H

#define BALLAST_XT_GEMM(T)                                                                  \
    (cublasXtHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, size_t m, \
     size_t n, size_t k, const T *alpha, const T *A, size_t lda, const T *B, size_t ldb,    \
     const T *beta, T *C, size_t ldc)
#define BALLAST_XT_SYMM(T)                                                                      \
    (cublasXtHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, size_t m, size_t n, \
     const T *alpha, const T *A, size_t lda, const T *B, size_t ldb, const T *beta, T *C,       \
     size_t ldc)
#define BALLAST_XT_SPMM(T)                                                                      \
    (cublasXtHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, size_t m, size_t n, \
     const T *alpha, const T *AP, const T *B, size_t ldb, const T *beta, T *C, size_t ldc)
#define BALLAST_XT_SYRK(T, S)                                                                     \
    (cublasXtHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, size_t n, size_t k, \
     const S *alpha, const T *A, size_t lda, const S *beta, T *C, size_t ldc)
#define BALLAST_XT_SYR2K(T, S)                                                                    \
    (cublasXtHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, size_t n, size_t k, \
     const T *alpha, const T *A, size_t lda, const T *B, size_t ldb, const S *beta, T *C,         \
     size_t ldc)
#define BALLAST_XT_TRMM(T)                                                               \
    (cublasXtHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,              \
     cublasOperation_t trans, cublasDiagType_t diag, size_t m, size_t n, const T *alpha, \
     const T *A, size_t lda, const T *B, size_t ldb, T *C, size_t ldc)
#define BALLAST_XT_TRSM(T)                                                               \
    (cublasXtHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,              \
     cublasOperation_t trans, cublasDiagType_t diag, size_t m, size_t n, const T *alpha, \
     const T *A, size_t lda, T *B, size_t ldb)

#endif
