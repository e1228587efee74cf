/* Level 3 on matrices that lie in host memory or on any GPU, and that may exceed GPU memory. Every
 * call returns with its result complete. */
#ifndef BALLAST_CUBLASXT_H
#define BALLAST_CUBLASXT_H

#include "cublas_v2.h"
#include "cublas_xt_parameters.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cublasXtContext *cublasXtHandle_t;

typedef enum {
    CUBLASXT_PINNING_DISABLED = 0,
    CUBLASXT_PINNING_ENABLED = 1
} cublasXtPinnedMemMode_t;

typedef enum {
    CUBLASXT_FLOAT = 0,
    CUBLASXT_DOUBLE = 1,
    CUBLASXT_COMPLEX = 2,
    CUBLASXT_DOUBLECOMPLEX = 3
} cublasXtOpType_t;

typedef enum {
    CUBLASXT_GEMM = 0,
    CUBLASXT_SYRK = 1,
    CUBLASXT_HERK = 2,
    CUBLASXT_SYMM = 3,
    CUBLASXT_HEMM = 4,
    CUBLASXT_TRSM = 5,
    CUBLASXT_SYR2K = 6,
    CUBLASXT_HER2K = 7,
    CUBLASXT_SPMM = 8,
    CUBLASXT_SYRKX = 9,
    CUBLASXT_HERKX = 10,
    CUBLASXT_TRMM = 11,
    CUBLASXT_ROUTINE_MAX = 12
} cublasXtBlasOp_t;

cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle);
cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle);
cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int nbDevices, int deviceId[]);
cublasStatus_t cublasXtGetNumBoards(int nbDevices, int deviceId[], int *nbBoards);
cublasStatus_t cublasXtMaxBoards(int *nbGpuBoards);
cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int blockDim);
cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t handle, int *blockDim);
cublasStatus_t cublasXtSetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode);
cublasStatus_t cublasXtGetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t *mode);
/* `blasFunctor` is a gemm with Fortran's conventions, and `ratio` its share of each product. */
cublasStatus_t cublasXtSetCpuRoutine(cublasXtHandle_t handle, cublasXtBlasOp_t blasOp,
                                     cublasXtOpType_t type, void *blasFunctor);
cublasStatus_t cublasXtSetCpuRatio(cublasXtHandle_t handle, cublasXtBlasOp_t blasOp,
                                   cublasXtOpType_t type, float ratio);

cublasStatus_t cublasXtSgemm BALLAST_XT_GEMM(float);
cublasStatus_t cublasXtDgemm BALLAST_XT_GEMM(double);
cublasStatus_t cublasXtCgemm BALLAST_XT_GEMM(cuComplex);
cublasStatus_t cublasXtZgemm BALLAST_XT_GEMM(cuDoubleComplex);
cublasStatus_t cublasXtSsymm BALLAST_XT_SYMM(float);
cublasStatus_t cublasXtDsymm BALLAST_XT_SYMM(double);
cublasStatus_t cublasXtCsymm BALLAST_XT_SYMM(cuComplex);
cublasStatus_t cublasXtZsymm BALLAST_XT_SYMM(cuDoubleComplex);
cublasStatus_t cublasXtChemm BALLAST_XT_SYMM(cuComplex);
cublasStatus_t cublasXtZhemm BALLAST_XT_SYMM(cuDoubleComplex);
cublasStatus_t cublasXtSspmm BALLAST_XT_SPMM(float);
cublasStatus_t cublasXtDspmm BALLAST_XT_SPMM(double);
cublasStatus_t cublasXtCspmm BALLAST_XT_SPMM(cuComplex);
cublasStatus_t cublasXtZspmm BALLAST_XT_SPMM(cuDoubleComplex);
cublasStatus_t cublasXtSsyrk BALLAST_XT_SYRK(float, float);
cublasStatus_t cublasXtDsyrk BALLAST_XT_SYRK(double, double);
cublasStatus_t cublasXtCsyrk BALLAST_XT_SYRK(cuComplex, cuComplex);
cublasStatus_t cublasXtZsyrk BALLAST_XT_SYRK(cuDoubleComplex, cuDoubleComplex);
cublasStatus_t cublasXtCherk BALLAST_XT_SYRK(cuComplex, float);
cublasStatus_t cublasXtZherk BALLAST_XT_SYRK(cuDoubleComplex, double);
cublasStatus_t cublasXtSsyr2k BALLAST_XT_SYR2K(float, float);
cublasStatus_t cublasXtDsyr2k BALLAST_XT_SYR2K(double, double);
cublasStatus_t cublasXtCsyr2k BALLAST_XT_SYR2K(cuComplex, cuComplex);
cublasStatus_t cublasXtZsyr2k BALLAST_XT_SYR2K(cuDoubleComplex, cuDoubleComplex);
cublasStatus_t cublasXtCher2k BALLAST_XT_SYR2K(cuComplex, float);
cublasStatus_t cublasXtZher2k BALLAST_XT_SYR2K(cuDoubleComplex, double);
cublasStatus_t cublasXtSsyrkx BALLAST_XT_SYR2K(float, float);
cublasStatus_t cublasXtDsyrkx BALLAST_XT_SYR2K(double, double);
cublasStatus_t cublasXtCsyrkx BALLAST_XT_SYR2K(cuComplex, cuComplex);
cublasStatus_t cublasXtZsyrkx BALLAST_XT_SYR2K(cuDoubleComplex, cuDoubleComplex);
cublasStatus_t cublasXtCherkx BALLAST_XT_SYR2K(cuComplex, float);
cublasStatus_t cublasXtZherkx BALLAST_XT_SYR2K(cuDoubleComplex, double);
cublasStatus_t cublasXtStrmm BALLAST_XT_TRMM(float);
cublasStatus_t cublasXtDtrmm BALLAST_XT_TRMM(double);
cublasStatus_t cublasXtCtrmm BALLAST_XT_TRMM(cuComplex);
cublasStatus_t cublasXtZtrmm BALLAST_XT_TRMM(cuDoubleComplex);
cublasStatus_t cublasXtStrsm BALLAST_XT_TRSM(float);
cublasStatus_t cublasXtDtrsm BALLAST_XT_TRSM(double);
cublasStatus_t cublasXtCtrsm BALLAST_XT_TRSM(cuComplex);
cublasStatus_t cublasXtZtrsm BALLAST_XT_TRSM(cuDoubleComplex);

#ifdef __cplusplus
}
#endif

#endif
