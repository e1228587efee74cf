/* The parameter lists that cuBLAS functions share. T is the element type, R its real type, S that
 * of the scalars, Y that of an output, and Int is int or int64_t. */
#ifndef BALLAST_CUBLAS_PARAMETERS_H
#define BALLAST_CUBLAS_PARAMETERS_H

#define BALLAST_INDEX(T, Int) (cublasHandle_t handle, Int n, const T *x, Int incx, Int *result)
#define BALLAST_LEGACY_INDEX(T) (int n, const T *x, int incx)
#define BALLAST_NORM(T, R, Int) (cublasHandle_t handle, Int n, const T *x, Int incx, R *result)
#define BALLAST_LEGACY_NORM(T) (int n, const T *x, int incx)
#define BALLAST_DOT_PRODUCT(T, Int) \
    (cublasHandle_t handle, Int n, const T *x, Int incx, const T *y, Int incy, T *result)
#define BALLAST_LEGACY_DOT_PRODUCT(T) (int n, const T *x, int incx, const T *y, int incy)
#define BALLAST_SCAL(T, S, Int) (cublasHandle_t handle, Int n, const S *alpha, T *x, Int incx)
#define BALLAST_LEGACY_SCAL(T, S) (int n, S alpha, T *x, int incx)
#define BALLAST_AXPY(T, Int) \
    (cublasHandle_t handle, Int n, const T *alpha, const T *x, Int incx, T *y, Int incy)
#define BALLAST_LEGACY_AXPY(T) (int n, T alpha, const T *x, int incx, T *y, int incy)
#define BALLAST_COPY(T, Int) (cublasHandle_t handle, Int n, const T *x, Int incx, T *y, Int incy)
#define BALLAST_LEGACY_COPY(T) (int n, const T *x, int incx, T *y, int incy)
#define BALLAST_SWAP(T, Int) (cublasHandle_t handle, Int n, T * x, Int incx, T * y, Int incy)
#define BALLAST_LEGACY_SWAP(T) (int n, T *x, int incx, T *y, int incy)
#define BALLAST_ROT(T, R, S, Int) \
    (cublasHandle_t handle, Int n, T * x, Int incx, T * y, Int incy, const R *c, const S *s)
#define BALLAST_LEGACY_ROT(T, R, S) (int n, T *x, int incx, T *y, int incy, R c, S s)
#define BALLAST_ROTM(T, Int) \
    (cublasHandle_t handle, Int n, T * x, Int incx, T * y, Int incy, const T *param)
#define BALLAST_LEGACY_ROTM(T) (int n, T *x, int incx, T *y, int incy, const T *param)
#define BALLAST_ROTG(T) (cublasHandle_t handle, T * a, T * b, T * c, T * s)
#define BALLAST_LEGACY_ROTG(T) (T * a, T * b, T * c, T * s)
#define BALLAST_COMPLEX_ROTG(T, R) (cublasHandle_t handle, T * a, T * b, R * c, T * s)
#define BALLAST_LEGACY_COMPLEX_ROTG(T, R) (T * a, T b, R * c, T * s)
#define BALLAST_ROTMG(T) (cublasHandle_t handle, T * d1, T * d2, T * x1, const T *y1, T *param)
#define BALLAST_LEGACY_ROTMG(T) (T * d1, T * d2, T * x1, const T *y1, T *param)
#define BALLAST_INDEX_EX(Int) \
    (cublasHandle_t handle, Int n, const void *x, cudaDataType xType, Int incx, Int *result)
#define BALLAST_NORM_EX(Int)                                                                  \
    (cublasHandle_t handle, Int n, const void *x, cudaDataType xType, Int incx, void *result, \
     cudaDataType resultType, cudaDataType executionType)
#define BALLAST_DOT_EX(Int)                                                                    \
    (cublasHandle_t handle, Int n, const void *x, cudaDataType xType, Int incx, const void *y, \
     cudaDataType yType, Int incy, void *result, cudaDataType resultType,                      \
     cudaDataType executionType)
#define BALLAST_SCAL_EX(Int)                                                           \
    (cublasHandle_t handle, Int n, const void *alpha, cudaDataType alphaType, void *x, \
     cudaDataType xType, Int incx, cudaDataType executionType)
#define BALLAST_AXPY_EX(Int)                                                                 \
    (cublasHandle_t handle, Int n, const void *alpha, cudaDataType alphaType, const void *x, \
     cudaDataType xType, Int incx, void *y, cudaDataType yType, Int incy,                    \
     cudaDataType executionType)
#define BALLAST_COPY_EX(Int)                                                             \
    (cublasHandle_t handle, Int n, const void *x, cudaDataType xType, Int incx, void *y, \
     cudaDataType yType, Int incy)
#define BALLAST_SWAP_EX(Int)                                                       \
    (cublasHandle_t handle, Int n, void *x, cudaDataType xType, Int incx, void *y, \
     cudaDataType yType, Int incy)
#define BALLAST_ROT_EX(Int)                                                           \
    (cublasHandle_t handle, Int n, void *x, cudaDataType xType, Int incx, void *y,    \
     cudaDataType yType, Int incy, const void *c, const void *s, cudaDataType csType, \
     cudaDataType executionType)
#define BALLAST_ROTM_EX(Int)                                                       \
    (cublasHandle_t handle, Int n, void *x, cudaDataType xType, Int incx, void *y, \
     cudaDataType yType, Int incy, const void *param, cudaDataType paramType,      \
     cudaDataType executionType)
#define BALLAST_ROTG_EX                                                              \
    (cublasHandle_t handle, void *a, void *b, cudaDataType abType, void *c, void *s, \
     cudaDataType csType, cudaDataType executionType)
#define BALLAST_ROTMG_EX                                                                  \
    (cublasHandle_t handle, void *d1, cudaDataType d1Type, void *d2, cudaDataType d2Type, \
     void *x1, cudaDataType x1Type, const void *y1, cudaDataType y1Type, void *param,     \
     cudaDataType paramType, cudaDataType executionType)
#define BALLAST_GEMV(T, Int)                                                                   \
    (cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, const T *alpha, const T *A, \
     Int lda, const T *x, Int incx, const T *beta, T *y, Int incy)
#define BALLAST_LEGACY_GEMV(T)                                                                   \
    (char trans, int m, int n, T alpha, const T *A, int lda, const T *x, int incx, T beta, T *y, \
     int incy)
#define BALLAST_GBMV(T, Int)                                                                       \
    (cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, Int kl, Int ku, const T *alpha, \
     const T *A, Int lda, const T *x, Int incx, const T *beta, T *y, Int incy)
#define BALLAST_LEGACY_GBMV(T)                                                                     \
    (char trans, int m, int n, int kl, int ku, T alpha, const T *A, int lda, const T *x, int incx, \
     T beta, T *y, int incy)
#define BALLAST_SYMV(T, Int)                                                                   \
    (cublasHandle_t handle, cublasFillMode_t uplo, Int n, const T *alpha, const T *A, Int lda, \
     const T *x, Int incx, const T *beta, T *y, Int incy)
#define BALLAST_LEGACY_SYMV(T) \
    (char uplo, int n, T alpha, const T *A, int lda, const T *x, int incx, T beta, T *y, int incy)
#define BALLAST_SBMV(T, Int)                                                                 \
    (cublasHandle_t handle, cublasFillMode_t uplo, Int n, Int k, const T *alpha, const T *A, \
     Int lda, const T *x, Int incx, const T *beta, T *y, Int incy)
#define BALLAST_LEGACY_SBMV(T)                                                                  \
    (char uplo, int n, int k, T alpha, const T *A, int lda, const T *x, int incx, T beta, T *y, \
     int incy)
#define BALLAST_SPMV(T, Int)                                                                       \
    (cublasHandle_t handle, cublasFillMode_t uplo, Int n, const T *alpha, const T *AP, const T *x, \
     Int incx, const T *beta, T *y, Int incy)
#define BALLAST_LEGACY_SPMV(T) \
    (char uplo, int n, T alpha, const T *AP, const T *x, int incx, T beta, T *y, int incy)
#define BALLAST_TRMV(T, Int)                                                                       \
    (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, \
     Int n, const T *A, Int lda, T *x, Int incx)
#define BALLAST_LEGACY_TRMV(T) \
    (char uplo, char trans, char diag, int n, const T *A, int lda, T *x, int incx)
#define BALLAST_TBMV(T, Int)                                                                       \
    (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, \
     Int n, Int k, const T *A, Int lda, T *x, Int incx)
#define BALLAST_LEGACY_TBMV(T) \
    (char uplo, char trans, char diag, int n, int k, const T *A, int lda, T *x, int incx)
#define BALLAST_TPMV(T, Int)                                                                       \
    (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, \
     Int n, const T *AP, T *x, Int incx)
#define BALLAST_LEGACY_TPMV(T) \
    (char uplo, char trans, char diag, int n, const T *AP, T *x, int incx)
#define BALLAST_GER(T, Int)                                                                 \
    (cublasHandle_t handle, Int m, Int n, const T *alpha, const T *x, Int incx, const T *y, \
     Int incy, T *A, Int lda)
#define BALLAST_LEGACY_GER(T) \
    (int m, int n, T alpha, const T *x, int incx, const T *y, int incy, T *A, int lda)
#define BALLAST_SYR(T, S, Int)                                                                  \
    (cublasHandle_t handle, cublasFillMode_t uplo, Int n, const S *alpha, const T *x, Int incx, \
     T *A, Int lda)
#define BALLAST_LEGACY_SYR(T, S) (char uplo, int n, S alpha, const T *x, int incx, T *A, int lda)
#define BALLAST_SPR(T, S, Int)                                                                  \
    (cublasHandle_t handle, cublasFillMode_t uplo, Int n, const S *alpha, const T *x, Int incx, \
     T *AP)
#define BALLAST_LEGACY_SPR(T, S) (char uplo, int n, S alpha, const T *x, int incx, T *AP)
#define BALLAST_SYR2(T, Int)                                                                    \
    (cublasHandle_t handle, cublasFillMode_t uplo, Int n, const T *alpha, const T *x, Int incx, \
     const T *y, Int incy, T *A, Int lda)
#define BALLAST_LEGACY_SYR2(T) \
    (char uplo, int n, T alpha, const T *x, int incx, const T *y, int incy, T *A, int lda)
#define BALLAST_SPR2(T, Int)                                                                    \
    (cublasHandle_t handle, cublasFillMode_t uplo, Int n, const T *alpha, const T *x, Int incx, \
     const T *y, Int incy, T *AP)
#define BALLAST_LEGACY_SPR2(T) \
    (char uplo, int n, T alpha, const T *x, int incx, const T *y, int incy, T *AP)
#define BALLAST_GEMM(T, Int)                                                                  \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n, \
     Int k, const T *alpha, const T *A, Int lda, const T *B, Int ldb, const T *beta, T *C,    \
     Int ldc)
#define BALLAST_LEGACY_GEMM(T)                                                                \
    (char transa, char transb, int m, int n, int k, T alpha, const T *A, int lda, const T *B, \
     int ldb, T beta, T *C, int ldc)
#define BALLAST_SYMM(T, Int)                                                            \
    (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, Int m, Int n, \
     const T *alpha, const T *A, Int lda, const T *B, Int ldb, const T *beta, T *C, Int ldc)
#define BALLAST_LEGACY_SYMM(T)                                                              \
    (char side, char uplo, int m, int n, T alpha, const T *A, int lda, const T *B, int ldb, \
     T beta, T *C, int ldc)
#define BALLAST_SYRK(T, S, Int)                                                           \
    (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k, \
     const S *alpha, const T *A, Int lda, const S *beta, T *C, Int ldc)
#define BALLAST_LEGACY_SYRK(T, S) \
    (char uplo, char trans, int n, int k, S alpha, const T *A, int lda, S beta, T *C, int ldc)
#define BALLAST_SYR2K(T, S, Int)                                                          \
    (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k, \
     const T *alpha, const T *A, Int lda, const T *B, Int ldb, const S *beta, T *C, Int ldc)
#define BALLAST_LEGACY_SYR2K(T, S)                                                           \
    (char uplo, char trans, int n, int k, T alpha, const T *A, int lda, const T *B, int ldb, \
     S beta, T *C, int ldc)
#define BALLAST_TRMM(T, Int)                                                                       \
    (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, \
     cublasDiagType_t diag, Int m, Int n, const T *alpha, const T *A, Int lda, const T *B,         \
     Int ldb, T *C, Int ldc)
#define BALLAST_LEGACY_TRMM(T)                                                                \
    (char side, char uplo, char trans, char diag, int m, int n, T alpha, const T *A, int lda, \
     T *B, int ldb)
#define BALLAST_TRSM(T, Int)                                                                       \
    (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, \
     cublasDiagType_t diag, Int m, Int n, const T *alpha, const T *A, Int lda, T *B, Int ldb)
#define BALLAST_LEGACY_TRSM(T)                                                                \
    (char side, char uplo, char trans, char diag, int m, int n, T alpha, const T *A, int lda, \
     T *B, int ldb)
#define BALLAST_TYPED_GEMM_EX(S, Int)                                                         \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n, \
     Int k, const S *alpha, const void *A, cudaDataType Atype, Int lda, const void *B,        \
     cudaDataType Btype, Int ldb, const S *beta, void *C, cudaDataType Ctype, Int ldc)
#define BALLAST_GEMM_EX(Int)                                                                  \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n, \
     Int k, const void *alpha, const void *A, cudaDataType Atype, Int lda, const void *B,     \
     cudaDataType Btype, Int ldb, const void *beta, void *C, cudaDataType Ctype, Int ldc,     \
     cublasComputeType_t computeType, cublasGemmAlgo_t algo)
#define BALLAST_GEMM_BATCHED_EX(Int)                                                          \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n, \
     Int k, const void *alpha, const void *const Aarray[], cudaDataType Atype, Int lda,       \
     const void *const Barray[], cudaDataType Btype, Int ldb, const void *beta,               \
     void *const Carray[], cudaDataType Ctype, Int ldc, Int batchCount,                       \
     cublasComputeType_t computeType, cublasGemmAlgo_t algo)
#define BALLAST_GEMM_STRIDED_EX(Int)                                                           \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,  \
     Int k, const void *alpha, const void *A, cudaDataType Atype, Int lda, long long strideA,  \
     const void *B, cudaDataType Btype, Int ldb, long long strideB, const void *beta, void *C, \
     cudaDataType Ctype, Int ldc, long long strideC, Int batchCount,                           \
     cublasComputeType_t computeType, cublasGemmAlgo_t algo)
#define BALLAST_SYRK_EX(S, Int)                                                           \
    (cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, Int n, Int k, \
     const S *alpha, const void *A, cudaDataType Atype, Int lda, const S *beta, void *C,  \
     cudaDataType Ctype, Int ldc)
#define BALLAST_GEMV_BATCHED(T, S, Y, Int)                                               \
    (cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, const S *alpha,       \
     const T *const Aarray[], Int lda, const T *const xarray[], Int incx, const S *beta, \
     Y *const yarray[], Int incy, Int batchCount)
#define BALLAST_GEMV_STRIDED(T, S, Y, Int)                                                     \
    (cublasHandle_t handle, cublasOperation_t trans, Int m, Int n, const S *alpha, const T *A, \
     Int lda, long long strideA, const T *x, Int incx, long long stridex, const S *beta, Y *y, \
     Int incy, long long stridey, Int batchCount)
#define BALLAST_GEMM_BATCHED(T, Int)                                                            \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n,   \
     Int k, const T *alpha, const T *const Aarray[], Int lda, const T *const Barray[], Int ldb, \
     const T *beta, T *const Carray[], Int ldc, Int batchCount)
#define BALLAST_GEMM_STRIDED(T, Int)                                                          \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n, \
     Int k, const T *alpha, const T *A, Int lda, long long strideA, const T *B, Int ldb,      \
     long long strideB, const T *beta, T *C, Int ldc, long long strideC, Int batchCount)
#define BALLAST_TRSM_BATCHED(T, Int)                                                               \
    (cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, \
     cublasDiagType_t diag, Int m, Int n, const T *alpha, const T *const A[], Int lda,             \
     T *const B[], Int ldb, Int batchCount)
#define BALLAST_GEAM(T, Int)                                                                  \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, Int m, Int n, \
     const T *alpha, const T *A, Int lda, const T *beta, const T *B, Int ldb, T *C, Int ldc)
#define BALLAST_DGMM(T, Int)                                                                      \
    (cublasHandle_t handle, cublasSideMode_t mode, Int m, Int n, const T *A, Int lda, const T *x, \
     Int incx, T *C, Int ldc)
#define BALLAST_TPTTR(T) \
    (cublasHandle_t handle, cublasFillMode_t uplo, int n, const T *AP, T *A, int lda)
#define BALLAST_TRTTP(T) \
    (cublasHandle_t handle, cublasFillMode_t uplo, int n, const T *A, int lda, T *AP)
#define BALLAST_GETRF(T) \
    (cublasHandle_t handle, int n, T *const A[], int lda, int *P, int *info, int batchSize)
#define BALLAST_GETRS(T)                                                                       \
    (cublasHandle_t handle, cublasOperation_t trans, int n, int nrhs, const T *const Aarray[], \
     int lda, const int *devIpiv, T *const Barray[], int ldb, int *info, int batchSize)
#define BALLAST_GETRI(T)                                                                    \
    (cublasHandle_t handle, int n, const T *const A[], int lda, const int *P, T *const C[], \
     int ldc, int *info, int batchSize)
#define BALLAST_MATINV(T)                                                                     \
    (cublasHandle_t handle, int n, const T *const A[], int lda, T *const Ainv[], int lda_inv, \
     int *info, int batchSize)
#define BALLAST_GEQRF(T)                                                                   \
    (cublasHandle_t handle, int m, int n, T *const Aarray[], int lda, T *const TauArray[], \
     int *info, int batchSize)
#define BALLAST_GELS(T)                                                                         \
    (cublasHandle_t handle, cublasOperation_t trans, int m, int n, int nrhs, T *const Aarray[], \
     int lda, T *const Carray[], int ldc, int *info, int *devInfoArray, int batchSize)
#define BALLAST_GEMM_GROUPED(T, Int)                                                             \
    (cublasHandle_t handle, const cublasOperation_t transa_array[],                              \
     const cublasOperation_t transb_array[], const Int m_array[], const Int n_array[],           \
     const Int k_array[], const T alpha_array[], const T *const Aarray[], const Int lda_array[], \
     const T *const Barray[], const Int ldb_array[], const T beta_array[], T *const Carray[],    \
     const Int ldc_array[], Int group_count, const Int group_size[])
#define BALLAST_GEMM_GROUPED_EX(Int)                                                               \
    (cublasHandle_t handle, const cublasOperation_t transa_array[],                                \
     const cublasOperation_t transb_array[], const Int m_array[], const Int n_array[],             \
     const Int k_array[], const void *alpha_array, const void *const Aarray[], cudaDataType Atype, \
     const Int lda_array[], const void *const Barray[], cudaDataType Btype, const Int ldb_array[], \
     const void *beta_array, void *const Carray[], cudaDataType Ctype, const Int ldc_array[],      \
     Int group_count, const Int group_size[], cublasComputeType_t computeType)
#define BALLAST_GEMM_QUANTISED                                                                   \
    (cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,                  \
     cublasOperation_t transc, int m, int n, int k, const unsigned char *A, int A_bias, int lda, \
     const unsigned char *B, int B_bias, int ldb, unsigned char *C, int C_bias, int ldc,         \
     int C_mult, int C_shift)
#define BALLAST_TRANSFER_VECTOR(Int) \
    (Int n, Int elemSize, const void *x, Int incx, void *y, Int incy)
#define BALLAST_TRANSFER_VECTOR_ASYNC(Int) \
    (Int n, Int elemSize, const void *x, Int incx, void *y, Int incy, cudaStream_t stream)
#define BALLAST_TRANSFER_MATRIX(Int) \
    (Int rows, Int cols, Int elemSize, const void *A, Int lda, void *B, Int ldb)
#define BALLAST_TRANSFER_MATRIX_ASYNC(Int)                                       \
    (Int rows, Int cols, Int elemSize, const void *A, Int lda, void *B, Int ldb, \
     cudaStream_t stream)

#endif
