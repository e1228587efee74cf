/* The legacy cuBLAS interface: no handle, letters for options, and scalars by value. */
#ifndef BALLAST_CUBLAS_H
#define BALLAST_CUBLAS_H

#include "cublas_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef cublasStatus_t cublasStatus;

cublasStatus_t cublasInit(void);
cublasStatus_t cublasShutdown(void);
/* Reads and clears the status of this thread's latest call. */
cublasStatus_t cublasGetError(void);
cublasStatus_t cublasGetVersion(int *version);
cublasStatus_t cublasAlloc(int n, int elemSize, void **devicePtr);
cublasStatus_t cublasFree(void *devicePtr);
cublasStatus_t cublasSetKernelStream(cudaStream_t stream);

int cublasIsamax BALLAST_LEGACY_INDEX(float);
int cublasIdamax BALLAST_LEGACY_INDEX(double);
int cublasIcamax BALLAST_LEGACY_INDEX(cuComplex);
int cublasIzamax BALLAST_LEGACY_INDEX(cuDoubleComplex);
int cublasIsamin BALLAST_LEGACY_INDEX(float);
int cublasIdamin BALLAST_LEGACY_INDEX(double);
int cublasIcamin BALLAST_LEGACY_INDEX(cuComplex);
int cublasIzamin BALLAST_LEGACY_INDEX(cuDoubleComplex);

float cublasSasum BALLAST_LEGACY_NORM(float);
double cublasDasum BALLAST_LEGACY_NORM(double);
float cublasScasum BALLAST_LEGACY_NORM(cuComplex);
double cublasDzasum BALLAST_LEGACY_NORM(cuDoubleComplex);
float cublasSnrm2 BALLAST_LEGACY_NORM(float);
double cublasDnrm2 BALLAST_LEGACY_NORM(double);
float cublasScnrm2 BALLAST_LEGACY_NORM(cuComplex);
double cublasDznrm2 BALLAST_LEGACY_NORM(cuDoubleComplex);

float cublasSdot BALLAST_LEGACY_DOT_PRODUCT(float);
double cublasDdot BALLAST_LEGACY_DOT_PRODUCT(double);
cuComplex cublasCdotu BALLAST_LEGACY_DOT_PRODUCT(cuComplex);
cuDoubleComplex cublasZdotu BALLAST_LEGACY_DOT_PRODUCT(cuDoubleComplex);
cuComplex cublasCdotc BALLAST_LEGACY_DOT_PRODUCT(cuComplex);
cuDoubleComplex cublasZdotc BALLAST_LEGACY_DOT_PRODUCT(cuDoubleComplex);

void cublasSscal BALLAST_LEGACY_SCAL(float, float);
void cublasDscal BALLAST_LEGACY_SCAL(double, double);
void cublasCscal BALLAST_LEGACY_SCAL(cuComplex, cuComplex);
void cublasZscal BALLAST_LEGACY_SCAL(cuDoubleComplex, cuDoubleComplex);
void cublasCsscal BALLAST_LEGACY_SCAL(cuComplex, float);
void cublasZdscal BALLAST_LEGACY_SCAL(cuDoubleComplex, double);

void cublasSaxpy BALLAST_LEGACY_AXPY(float);
void cublasDaxpy BALLAST_LEGACY_AXPY(double);
void cublasCaxpy BALLAST_LEGACY_AXPY(cuComplex);
void cublasZaxpy BALLAST_LEGACY_AXPY(cuDoubleComplex);

void cublasScopy BALLAST_LEGACY_COPY(float);
void cublasDcopy BALLAST_LEGACY_COPY(double);
void cublasCcopy BALLAST_LEGACY_COPY(cuComplex);
void cublasZcopy BALLAST_LEGACY_COPY(cuDoubleComplex);

void cublasSswap BALLAST_LEGACY_SWAP(float);
void cublasDswap BALLAST_LEGACY_SWAP(double);
void cublasCswap BALLAST_LEGACY_SWAP(cuComplex);
void cublasZswap BALLAST_LEGACY_SWAP(cuDoubleComplex);

void cublasSrot BALLAST_LEGACY_ROT(float, float, float);
void cublasDrot BALLAST_LEGACY_ROT(double, double, double);
void cublasCrot BALLAST_LEGACY_ROT(cuComplex, float, cuComplex);
void cublasZrot BALLAST_LEGACY_ROT(cuDoubleComplex, double, cuDoubleComplex);
void cublasCsrot BALLAST_LEGACY_ROT(cuComplex, float, float);
void cublasZdrot BALLAST_LEGACY_ROT(cuDoubleComplex, double, double);

void cublasSrotm BALLAST_LEGACY_ROTM(float);
void cublasDrotm BALLAST_LEGACY_ROTM(double);

void cublasSrotg BALLAST_LEGACY_ROTG(float);
void cublasDrotg BALLAST_LEGACY_ROTG(double);

void cublasCrotg BALLAST_LEGACY_COMPLEX_ROTG(cuComplex, float);
void cublasZrotg BALLAST_LEGACY_COMPLEX_ROTG(cuDoubleComplex, double);

void cublasSrotmg BALLAST_LEGACY_ROTMG(float);
void cublasDrotmg BALLAST_LEGACY_ROTMG(double);

void cublasSgemv BALLAST_LEGACY_GEMV(float);
void cublasDgemv BALLAST_LEGACY_GEMV(double);
void cublasCgemv BALLAST_LEGACY_GEMV(cuComplex);
void cublasZgemv BALLAST_LEGACY_GEMV(cuDoubleComplex);

void cublasSgbmv BALLAST_LEGACY_GBMV(float);
void cublasDgbmv BALLAST_LEGACY_GBMV(double);
void cublasCgbmv BALLAST_LEGACY_GBMV(cuComplex);
void cublasZgbmv BALLAST_LEGACY_GBMV(cuDoubleComplex);

void cublasSsymv BALLAST_LEGACY_SYMV(float);
void cublasDsymv BALLAST_LEGACY_SYMV(double);
void cublasChemv BALLAST_LEGACY_SYMV(cuComplex);
void cublasZhemv BALLAST_LEGACY_SYMV(cuDoubleComplex);

void cublasSsbmv BALLAST_LEGACY_SBMV(float);
void cublasDsbmv BALLAST_LEGACY_SBMV(double);
void cublasChbmv BALLAST_LEGACY_SBMV(cuComplex);
void cublasZhbmv BALLAST_LEGACY_SBMV(cuDoubleComplex);

void cublasSspmv BALLAST_LEGACY_SPMV(float);
void cublasDspmv BALLAST_LEGACY_SPMV(double);
void cublasChpmv BALLAST_LEGACY_SPMV(cuComplex);
void cublasZhpmv BALLAST_LEGACY_SPMV(cuDoubleComplex);

void cublasStrmv BALLAST_LEGACY_TRMV(float);
void cublasDtrmv BALLAST_LEGACY_TRMV(double);
void cublasCtrmv BALLAST_LEGACY_TRMV(cuComplex);
void cublasZtrmv BALLAST_LEGACY_TRMV(cuDoubleComplex);
void cublasStrsv BALLAST_LEGACY_TRMV(float);
void cublasDtrsv BALLAST_LEGACY_TRMV(double);
void cublasCtrsv BALLAST_LEGACY_TRMV(cuComplex);
void cublasZtrsv BALLAST_LEGACY_TRMV(cuDoubleComplex);

void cublasStbmv BALLAST_LEGACY_TBMV(float);
void cublasDtbmv BALLAST_LEGACY_TBMV(double);
void cublasCtbmv BALLAST_LEGACY_TBMV(cuComplex);
void cublasZtbmv BALLAST_LEGACY_TBMV(cuDoubleComplex);
void cublasStbsv BALLAST_LEGACY_TBMV(float);
void cublasDtbsv BALLAST_LEGACY_TBMV(double);
void cublasCtbsv BALLAST_LEGACY_TBMV(cuComplex);
void cublasZtbsv BALLAST_LEGACY_TBMV(cuDoubleComplex);

void cublasStpmv BALLAST_LEGACY_TPMV(float);
void cublasDtpmv BALLAST_LEGACY_TPMV(double);
void cublasCtpmv BALLAST_LEGACY_TPMV(cuComplex);
void cublasZtpmv BALLAST_LEGACY_TPMV(cuDoubleComplex);
void cublasStpsv BALLAST_LEGACY_TPMV(float);
void cublasDtpsv BALLAST_LEGACY_TPMV(double);
void cublasCtpsv BALLAST_LEGACY_TPMV(cuComplex);
void cublasZtpsv BALLAST_LEGACY_TPMV(cuDoubleComplex);

void cublasSger BALLAST_LEGACY_GER(float);
void cublasDger BALLAST_LEGACY_GER(double);
void cublasCgeru BALLAST_LEGACY_GER(cuComplex);
void cublasZgeru BALLAST_LEGACY_GER(cuDoubleComplex);
void cublasCgerc BALLAST_LEGACY_GER(cuComplex);
void cublasZgerc BALLAST_LEGACY_GER(cuDoubleComplex);

void cublasSsyr BALLAST_LEGACY_SYR(float, float);
void cublasDsyr BALLAST_LEGACY_SYR(double, double);
void cublasCher BALLAST_LEGACY_SYR(cuComplex, float);
void cublasZher BALLAST_LEGACY_SYR(cuDoubleComplex, double);

void cublasSspr BALLAST_LEGACY_SPR(float, float);
void cublasDspr BALLAST_LEGACY_SPR(double, double);
void cublasChpr BALLAST_LEGACY_SPR(cuComplex, float);
void cublasZhpr BALLAST_LEGACY_SPR(cuDoubleComplex, double);

void cublasSsyr2 BALLAST_LEGACY_SYR2(float);
void cublasDsyr2 BALLAST_LEGACY_SYR2(double);
void cublasCher2 BALLAST_LEGACY_SYR2(cuComplex);
void cublasZher2 BALLAST_LEGACY_SYR2(cuDoubleComplex);

void cublasSspr2 BALLAST_LEGACY_SPR2(float);
void cublasDspr2 BALLAST_LEGACY_SPR2(double);
void cublasChpr2 BALLAST_LEGACY_SPR2(cuComplex);
void cublasZhpr2 BALLAST_LEGACY_SPR2(cuDoubleComplex);

void cublasSgemm BALLAST_LEGACY_GEMM(float);
void cublasDgemm BALLAST_LEGACY_GEMM(double);
void cublasCgemm BALLAST_LEGACY_GEMM(cuComplex);
void cublasZgemm BALLAST_LEGACY_GEMM(cuDoubleComplex);

void cublasSsymm BALLAST_LEGACY_SYMM(float);
void cublasDsymm BALLAST_LEGACY_SYMM(double);
void cublasCsymm BALLAST_LEGACY_SYMM(cuComplex);
void cublasZsymm BALLAST_LEGACY_SYMM(cuDoubleComplex);
void cublasChemm BALLAST_LEGACY_SYMM(cuComplex);
void cublasZhemm BALLAST_LEGACY_SYMM(cuDoubleComplex);

void cublasSsyrk BALLAST_LEGACY_SYRK(float, float);
void cublasDsyrk BALLAST_LEGACY_SYRK(double, double);
void cublasCsyrk BALLAST_LEGACY_SYRK(cuComplex, cuComplex);
void cublasZsyrk BALLAST_LEGACY_SYRK(cuDoubleComplex, cuDoubleComplex);
void cublasCherk BALLAST_LEGACY_SYRK(cuComplex, float);
void cublasZherk BALLAST_LEGACY_SYRK(cuDoubleComplex, double);

void cublasSsyr2k BALLAST_LEGACY_SYR2K(float, float);
void cublasDsyr2k BALLAST_LEGACY_SYR2K(double, double);
void cublasCsyr2k BALLAST_LEGACY_SYR2K(cuComplex, cuComplex);
void cublasZsyr2k BALLAST_LEGACY_SYR2K(cuDoubleComplex, cuDoubleComplex);
void cublasCher2k BALLAST_LEGACY_SYR2K(cuComplex, float);
void cublasZher2k BALLAST_LEGACY_SYR2K(cuDoubleComplex, double);

void cublasStrmm BALLAST_LEGACY_TRMM(float);
void cublasDtrmm BALLAST_LEGACY_TRMM(double);
void cublasCtrmm BALLAST_LEGACY_TRMM(cuComplex);
void cublasZtrmm BALLAST_LEGACY_TRMM(cuDoubleComplex);

void cublasStrsm BALLAST_LEGACY_TRSM(float);
void cublasDtrsm BALLAST_LEGACY_TRSM(double);
void cublasCtrsm BALLAST_LEGACY_TRSM(cuComplex);
void cublasZtrsm BALLAST_LEGACY_TRSM(cuDoubleComplex);

#ifdef __cplusplus
}
#endif

#endif
