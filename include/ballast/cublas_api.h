/* Every cuBLAS function but the legacy ones, under its exported name. Programs include cublas_v2.h.
 */
#ifndef BALLAST_CUBLAS_API_H
#define BALLAST_CUBLAS_API_H

#include "cublas_parameters.h"
#include "cublas_types.h"

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);
cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t *streamId);
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t streamId);
cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void *workspace,
                                     size_t workspaceSizeInBytes);
cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t *mode);
cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int *smCountTarget);
cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int smCountTarget);
cublasStatus_t cublasGetEmulationStrategy(cublasHandle_t handle,
                                          cublasEmulationStrategy_t *emulationStrategy);
cublasStatus_t cublasSetEmulationStrategy(cublasHandle_t handle,
                                          cublasEmulationStrategy_t emulationStrategy);
cublasStatus_t cublasGetEmulationSpecialValuesSupport(cublasHandle_t handle,
                                                      cudaEmulationSpecialValuesSupport *mask);
cublasStatus_t cublasSetEmulationSpecialValuesSupport(cublasHandle_t handle,
                                                      cudaEmulationSpecialValuesSupport mask);
cublasStatus_t
cublasGetFixedPointEmulationMantissaControl(cublasHandle_t handle,
                                            cudaEmulationMantissaControl *mantissaControl);
cublasStatus_t
cublasSetFixedPointEmulationMantissaControl(cublasHandle_t handle,
                                            cudaEmulationMantissaControl mantissaControl);
cublasStatus_t cublasGetFixedPointEmulationMaxMantissaBitCount(cublasHandle_t handle,
                                                               int *maxMantissaBitCount);
cublasStatus_t cublasSetFixedPointEmulationMaxMantissaBitCount(cublasHandle_t handle,
                                                               int maxMantissaBitCount);
cublasStatus_t cublasGetFixedPointEmulationMantissaBitOffset(cublasHandle_t handle,
                                                             int *mantissaBitOffset);
cublasStatus_t cublasSetFixedPointEmulationMantissaBitOffset(cublasHandle_t handle,
                                                             int mantissaBitOffset);
cublasStatus_t cublasGetFixedPointEmulationMantissaBitCountPointer(cublasHandle_t handle,
                                                                   int **mantissaBitCount);
cublasStatus_t cublasSetFixedPointEmulationMantissaBitCountPointer(cublasHandle_t handle,
                                                                   int *mantissaBitCount);

cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int *version);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value);
size_t cublasGetCudartVersion(void);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasLoggerConfigure(int logIsOn, int logToStdOut, int logToStdErr,
                                     const char *logFileName);
cublasStatus_t cublasGetLoggerCallback(cublasLogCallback *userCallback);
cublasStatus_t cublasSetLoggerCallback(cublasLogCallback userCallback);
void cublasXerbla(const char *srName, int info);

/* Level 1: vectors */
cublasStatus_t cublasIsamax_v2 BALLAST_INDEX(float, int);
cublasStatus_t cublasIsamax_v2_64 BALLAST_INDEX(float, int64_t);
cublasStatus_t cublasIdamax_v2 BALLAST_INDEX(double, int);
cublasStatus_t cublasIdamax_v2_64 BALLAST_INDEX(double, int64_t);
cublasStatus_t cublasIcamax_v2 BALLAST_INDEX(cuComplex, int);
cublasStatus_t cublasIcamax_v2_64 BALLAST_INDEX(cuComplex, int64_t);
cublasStatus_t cublasIzamax_v2 BALLAST_INDEX(cuDoubleComplex, int);
cublasStatus_t cublasIzamax_v2_64 BALLAST_INDEX(cuDoubleComplex, int64_t);
cublasStatus_t cublasIsamin_v2 BALLAST_INDEX(float, int);
cublasStatus_t cublasIsamin_v2_64 BALLAST_INDEX(float, int64_t);
cublasStatus_t cublasIdamin_v2 BALLAST_INDEX(double, int);
cublasStatus_t cublasIdamin_v2_64 BALLAST_INDEX(double, int64_t);
cublasStatus_t cublasIcamin_v2 BALLAST_INDEX(cuComplex, int);
cublasStatus_t cublasIcamin_v2_64 BALLAST_INDEX(cuComplex, int64_t);
cublasStatus_t cublasIzamin_v2 BALLAST_INDEX(cuDoubleComplex, int);
cublasStatus_t cublasIzamin_v2_64 BALLAST_INDEX(cuDoubleComplex, int64_t);

cublasStatus_t cublasSasum_v2 BALLAST_NORM(float, float, int);
cublasStatus_t cublasSasum_v2_64 BALLAST_NORM(float, float, int64_t);
cublasStatus_t cublasDasum_v2 BALLAST_NORM(double, double, int);
cublasStatus_t cublasDasum_v2_64 BALLAST_NORM(double, double, int64_t);
cublasStatus_t cublasScasum_v2 BALLAST_NORM(cuComplex, float, int);
cublasStatus_t cublasScasum_v2_64 BALLAST_NORM(cuComplex, float, int64_t);
cublasStatus_t cublasDzasum_v2 BALLAST_NORM(cuDoubleComplex, double, int);
cublasStatus_t cublasDzasum_v2_64 BALLAST_NORM(cuDoubleComplex, double, int64_t);
cublasStatus_t cublasSnrm2_v2 BALLAST_NORM(float, float, int);
cublasStatus_t cublasSnrm2_v2_64 BALLAST_NORM(float, float, int64_t);
cublasStatus_t cublasDnrm2_v2 BALLAST_NORM(double, double, int);
cublasStatus_t cublasDnrm2_v2_64 BALLAST_NORM(double, double, int64_t);
cublasStatus_t cublasScnrm2_v2 BALLAST_NORM(cuComplex, float, int);
cublasStatus_t cublasScnrm2_v2_64 BALLAST_NORM(cuComplex, float, int64_t);
cublasStatus_t cublasDznrm2_v2 BALLAST_NORM(cuDoubleComplex, double, int);
cublasStatus_t cublasDznrm2_v2_64 BALLAST_NORM(cuDoubleComplex, double, int64_t);

cublasStatus_t cublasSdot_v2 BALLAST_DOT_PRODUCT(float, int);
cublasStatus_t cublasSdot_v2_64 BALLAST_DOT_PRODUCT(float, int64_t);
cublasStatus_t cublasDdot_v2 BALLAST_DOT_PRODUCT(double, int);
cublasStatus_t cublasDdot_v2_64 BALLAST_DOT_PRODUCT(double, int64_t);
cublasStatus_t cublasCdotu_v2 BALLAST_DOT_PRODUCT(cuComplex, int);
cublasStatus_t cublasCdotu_v2_64 BALLAST_DOT_PRODUCT(cuComplex, int64_t);
cublasStatus_t cublasZdotu_v2 BALLAST_DOT_PRODUCT(cuDoubleComplex, int);
cublasStatus_t cublasZdotu_v2_64 BALLAST_DOT_PRODUCT(cuDoubleComplex, int64_t);
cublasStatus_t cublasCdotc_v2 BALLAST_DOT_PRODUCT(cuComplex, int);
cublasStatus_t cublasCdotc_v2_64 BALLAST_DOT_PRODUCT(cuComplex, int64_t);
cublasStatus_t cublasZdotc_v2 BALLAST_DOT_PRODUCT(cuDoubleComplex, int);
cublasStatus_t cublasZdotc_v2_64 BALLAST_DOT_PRODUCT(cuDoubleComplex, int64_t);

cublasStatus_t cublasSscal_v2 BALLAST_SCAL(float, float, int);
cublasStatus_t cublasSscal_v2_64 BALLAST_SCAL(float, float, int64_t);
cublasStatus_t cublasDscal_v2 BALLAST_SCAL(double, double, int);
cublasStatus_t cublasDscal_v2_64 BALLAST_SCAL(double, double, int64_t);
cublasStatus_t cublasCscal_v2 BALLAST_SCAL(cuComplex, cuComplex, int);
cublasStatus_t cublasCscal_v2_64 BALLAST_SCAL(cuComplex, cuComplex, int64_t);
cublasStatus_t cublasZscal_v2 BALLAST_SCAL(cuDoubleComplex, cuDoubleComplex, int);
cublasStatus_t cublasZscal_v2_64 BALLAST_SCAL(cuDoubleComplex, cuDoubleComplex, int64_t);
cublasStatus_t cublasCsscal_v2 BALLAST_SCAL(cuComplex, float, int);
cublasStatus_t cublasCsscal_v2_64 BALLAST_SCAL(cuComplex, float, int64_t);
cublasStatus_t cublasZdscal_v2 BALLAST_SCAL(cuDoubleComplex, double, int);
cublasStatus_t cublasZdscal_v2_64 BALLAST_SCAL(cuDoubleComplex, double, int64_t);

cublasStatus_t cublasSaxpy_v2 BALLAST_AXPY(float, int);
cublasStatus_t cublasSaxpy_v2_64 BALLAST_AXPY(float, int64_t);
cublasStatus_t cublasDaxpy_v2 BALLAST_AXPY(double, int);
cublasStatus_t cublasDaxpy_v2_64 BALLAST_AXPY(double, int64_t);
cublasStatus_t cublasCaxpy_v2 BALLAST_AXPY(cuComplex, int);
cublasStatus_t cublasCaxpy_v2_64 BALLAST_AXPY(cuComplex, int64_t);
cublasStatus_t cublasZaxpy_v2 BALLAST_AXPY(cuDoubleComplex, int);
cublasStatus_t cublasZaxpy_v2_64 BALLAST_AXPY(cuDoubleComplex, int64_t);

cublasStatus_t cublasScopy_v2 BALLAST_COPY(float, int);
cublasStatus_t cublasScopy_v2_64 BALLAST_COPY(float, int64_t);
cublasStatus_t cublasDcopy_v2 BALLAST_COPY(double, int);
cublasStatus_t cublasDcopy_v2_64 BALLAST_COPY(double, int64_t);
cublasStatus_t cublasCcopy_v2 BALLAST_COPY(cuComplex, int);
cublasStatus_t cublasCcopy_v2_64 BALLAST_COPY(cuComplex, int64_t);
cublasStatus_t cublasZcopy_v2 BALLAST_COPY(cuDoubleComplex, int);
cublasStatus_t cublasZcopy_v2_64 BALLAST_COPY(cuDoubleComplex, int64_t);

cublasStatus_t cublasSswap_v2 BALLAST_SWAP(float, int);
cublasStatus_t cublasSswap_v2_64 BALLAST_SWAP(float, int64_t);
cublasStatus_t cublasDswap_v2 BALLAST_SWAP(double, int);
cublasStatus_t cublasDswap_v2_64 BALLAST_SWAP(double, int64_t);
cublasStatus_t cublasCswap_v2 BALLAST_SWAP(cuComplex, int);
cublasStatus_t cublasCswap_v2_64 BALLAST_SWAP(cuComplex, int64_t);
cublasStatus_t cublasZswap_v2 BALLAST_SWAP(cuDoubleComplex, int);
cublasStatus_t cublasZswap_v2_64 BALLAST_SWAP(cuDoubleComplex, int64_t);

cublasStatus_t cublasSrot_v2 BALLAST_ROT(float, float, float, int);
cublasStatus_t cublasSrot_v2_64 BALLAST_ROT(float, float, float, int64_t);
cublasStatus_t cublasDrot_v2 BALLAST_ROT(double, double, double, int);
cublasStatus_t cublasDrot_v2_64 BALLAST_ROT(double, double, double, int64_t);
cublasStatus_t cublasCrot_v2 BALLAST_ROT(cuComplex, float, cuComplex, int);
cublasStatus_t cublasCrot_v2_64 BALLAST_ROT(cuComplex, float, cuComplex, int64_t);
cublasStatus_t cublasZrot_v2 BALLAST_ROT(cuDoubleComplex, double, cuDoubleComplex, int);
cublasStatus_t cublasZrot_v2_64 BALLAST_ROT(cuDoubleComplex, double, cuDoubleComplex, int64_t);
cublasStatus_t cublasCsrot_v2 BALLAST_ROT(cuComplex, float, float, int);
cublasStatus_t cublasCsrot_v2_64 BALLAST_ROT(cuComplex, float, float, int64_t);
cublasStatus_t cublasZdrot_v2 BALLAST_ROT(cuDoubleComplex, double, double, int);
cublasStatus_t cublasZdrot_v2_64 BALLAST_ROT(cuDoubleComplex, double, double, int64_t);

cublasStatus_t cublasSrotm_v2 BALLAST_ROTM(float, int);
cublasStatus_t cublasSrotm_v2_64 BALLAST_ROTM(float, int64_t);
cublasStatus_t cublasDrotm_v2 BALLAST_ROTM(double, int);
cublasStatus_t cublasDrotm_v2_64 BALLAST_ROTM(double, int64_t);

cublasStatus_t cublasSrotg_v2 BALLAST_ROTG(float);
cublasStatus_t cublasDrotg_v2 BALLAST_ROTG(double);

cublasStatus_t cublasCrotg_v2 BALLAST_COMPLEX_ROTG(cuComplex, float);
cublasStatus_t cublasZrotg_v2 BALLAST_COMPLEX_ROTG(cuDoubleComplex, double);

cublasStatus_t cublasSrotmg_v2 BALLAST_ROTMG(float);
cublasStatus_t cublasDrotmg_v2 BALLAST_ROTMG(double);

/* Level 1, with the types as arguments */
cublasStatus_t cublasIamaxEx BALLAST_INDEX_EX(int);
cublasStatus_t cublasIamaxEx_64 BALLAST_INDEX_EX(int64_t);
cublasStatus_t cublasIaminEx BALLAST_INDEX_EX(int);
cublasStatus_t cublasIaminEx_64 BALLAST_INDEX_EX(int64_t);

cublasStatus_t cublasAsumEx BALLAST_NORM_EX(int);
cublasStatus_t cublasAsumEx_64 BALLAST_NORM_EX(int64_t);
cublasStatus_t cublasNrm2Ex BALLAST_NORM_EX(int);
cublasStatus_t cublasNrm2Ex_64 BALLAST_NORM_EX(int64_t);

cublasStatus_t cublasDotEx BALLAST_DOT_EX(int);
cublasStatus_t cublasDotEx_64 BALLAST_DOT_EX(int64_t);
cublasStatus_t cublasDotcEx BALLAST_DOT_EX(int);
cublasStatus_t cublasDotcEx_64 BALLAST_DOT_EX(int64_t);

cublasStatus_t cublasScalEx BALLAST_SCAL_EX(int);
cublasStatus_t cublasScalEx_64 BALLAST_SCAL_EX(int64_t);

cublasStatus_t cublasAxpyEx BALLAST_AXPY_EX(int);
cublasStatus_t cublasAxpyEx_64 BALLAST_AXPY_EX(int64_t);

cublasStatus_t cublasCopyEx BALLAST_COPY_EX(int);
cublasStatus_t cublasCopyEx_64 BALLAST_COPY_EX(int64_t);

cublasStatus_t cublasSwapEx BALLAST_SWAP_EX(int);
cublasStatus_t cublasSwapEx_64 BALLAST_SWAP_EX(int64_t);

cublasStatus_t cublasRotEx BALLAST_ROT_EX(int);
cublasStatus_t cublasRotEx_64 BALLAST_ROT_EX(int64_t);

cublasStatus_t cublasRotmEx BALLAST_ROTM_EX(int);
cublasStatus_t cublasRotmEx_64 BALLAST_ROTM_EX(int64_t);

cublasStatus_t cublasRotgEx BALLAST_ROTG_EX;

cublasStatus_t cublasRotmgEx BALLAST_ROTMG_EX;

/* Level 2: matrix-vector products and solves */
cublasStatus_t cublasSgemv_v2 BALLAST_GEMV(float, int);
cublasStatus_t cublasSgemv_v2_64 BALLAST_GEMV(float, int64_t);
cublasStatus_t cublasDgemv_v2 BALLAST_GEMV(double, int);
cublasStatus_t cublasDgemv_v2_64 BALLAST_GEMV(double, int64_t);
cublasStatus_t cublasCgemv_v2 BALLAST_GEMV(cuComplex, int);
cublasStatus_t cublasCgemv_v2_64 BALLAST_GEMV(cuComplex, int64_t);
cublasStatus_t cublasZgemv_v2 BALLAST_GEMV(cuDoubleComplex, int);
cublasStatus_t cublasZgemv_v2_64 BALLAST_GEMV(cuDoubleComplex, int64_t);

cublasStatus_t cublasSgbmv_v2 BALLAST_GBMV(float, int);
cublasStatus_t cublasSgbmv_v2_64 BALLAST_GBMV(float, int64_t);
cublasStatus_t cublasDgbmv_v2 BALLAST_GBMV(double, int);
cublasStatus_t cublasDgbmv_v2_64 BALLAST_GBMV(double, int64_t);
cublasStatus_t cublasCgbmv_v2 BALLAST_GBMV(cuComplex, int);
cublasStatus_t cublasCgbmv_v2_64 BALLAST_GBMV(cuComplex, int64_t);
cublasStatus_t cublasZgbmv_v2 BALLAST_GBMV(cuDoubleComplex, int);
cublasStatus_t cublasZgbmv_v2_64 BALLAST_GBMV(cuDoubleComplex, int64_t);

cublasStatus_t cublasSsymv_v2 BALLAST_SYMV(float, int);
cublasStatus_t cublasSsymv_v2_64 BALLAST_SYMV(float, int64_t);
cublasStatus_t cublasDsymv_v2 BALLAST_SYMV(double, int);
cublasStatus_t cublasDsymv_v2_64 BALLAST_SYMV(double, int64_t);
cublasStatus_t cublasCsymv_v2 BALLAST_SYMV(cuComplex, int);
cublasStatus_t cublasCsymv_v2_64 BALLAST_SYMV(cuComplex, int64_t);
cublasStatus_t cublasZsymv_v2 BALLAST_SYMV(cuDoubleComplex, int);
cublasStatus_t cublasZsymv_v2_64 BALLAST_SYMV(cuDoubleComplex, int64_t);
cublasStatus_t cublasChemv_v2 BALLAST_SYMV(cuComplex, int);
cublasStatus_t cublasChemv_v2_64 BALLAST_SYMV(cuComplex, int64_t);
cublasStatus_t cublasZhemv_v2 BALLAST_SYMV(cuDoubleComplex, int);
cublasStatus_t cublasZhemv_v2_64 BALLAST_SYMV(cuDoubleComplex, int64_t);

cublasStatus_t cublasSsbmv_v2 BALLAST_SBMV(float, int);
cublasStatus_t cublasSsbmv_v2_64 BALLAST_SBMV(float, int64_t);
cublasStatus_t cublasDsbmv_v2 BALLAST_SBMV(double, int);
cublasStatus_t cublasDsbmv_v2_64 BALLAST_SBMV(double, int64_t);
cublasStatus_t cublasChbmv_v2 BALLAST_SBMV(cuComplex, int);
cublasStatus_t cublasChbmv_v2_64 BALLAST_SBMV(cuComplex, int64_t);
cublasStatus_t cublasZhbmv_v2 BALLAST_SBMV(cuDoubleComplex, int);
cublasStatus_t cublasZhbmv_v2_64 BALLAST_SBMV(cuDoubleComplex, int64_t);

cublasStatus_t cublasSspmv_v2 BALLAST_SPMV(float, int);
cublasStatus_t cublasSspmv_v2_64 BALLAST_SPMV(float, int64_t);
cublasStatus_t cublasDspmv_v2 BALLAST_SPMV(double, int);
cublasStatus_t cublasDspmv_v2_64 BALLAST_SPMV(double, int64_t);
cublasStatus_t cublasChpmv_v2 BALLAST_SPMV(cuComplex, int);
cublasStatus_t cublasChpmv_v2_64 BALLAST_SPMV(cuComplex, int64_t);
cublasStatus_t cublasZhpmv_v2 BALLAST_SPMV(cuDoubleComplex, int);
cublasStatus_t cublasZhpmv_v2_64 BALLAST_SPMV(cuDoubleComplex, int64_t);

cublasStatus_t cublasStrmv_v2 BALLAST_TRMV(float, int);
cublasStatus_t cublasStrmv_v2_64 BALLAST_TRMV(float, int64_t);
cublasStatus_t cublasDtrmv_v2 BALLAST_TRMV(double, int);
cublasStatus_t cublasDtrmv_v2_64 BALLAST_TRMV(double, int64_t);
cublasStatus_t cublasCtrmv_v2 BALLAST_TRMV(cuComplex, int);
cublasStatus_t cublasCtrmv_v2_64 BALLAST_TRMV(cuComplex, int64_t);
cublasStatus_t cublasZtrmv_v2 BALLAST_TRMV(cuDoubleComplex, int);
cublasStatus_t cublasZtrmv_v2_64 BALLAST_TRMV(cuDoubleComplex, int64_t);
cublasStatus_t cublasStrsv_v2 BALLAST_TRMV(float, int);
cublasStatus_t cublasStrsv_v2_64 BALLAST_TRMV(float, int64_t);
cublasStatus_t cublasDtrsv_v2 BALLAST_TRMV(double, int);
cublasStatus_t cublasDtrsv_v2_64 BALLAST_TRMV(double, int64_t);
cublasStatus_t cublasCtrsv_v2 BALLAST_TRMV(cuComplex, int);
cublasStatus_t cublasCtrsv_v2_64 BALLAST_TRMV(cuComplex, int64_t);
cublasStatus_t cublasZtrsv_v2 BALLAST_TRMV(cuDoubleComplex, int);
cublasStatus_t cublasZtrsv_v2_64 BALLAST_TRMV(cuDoubleComplex, int64_t);

cublasStatus_t cublasStbmv_v2 BALLAST_TBMV(float, int);
cublasStatus_t cublasStbmv_v2_64 BALLAST_TBMV(float, int64_t);
cublasStatus_t cublasDtbmv_v2 BALLAST_TBMV(double, int);
cublasStatus_t cublasDtbmv_v2_64 BALLAST_TBMV(double, int64_t);
cublasStatus_t cublasCtbmv_v2 BALLAST_TBMV(cuComplex, int);
cublasStatus_t cublasCtbmv_v2_64 BALLAST_TBMV(cuComplex, int64_t);
cublasStatus_t cublasZtbmv_v2 BALLAST_TBMV(cuDoubleComplex, int);
cublasStatus_t cublasZtbmv_v2_64 BALLAST_TBMV(cuDoubleComplex, int64_t);
cublasStatus_t cublasStbsv_v2 BALLAST_TBMV(float, int);
cublasStatus_t cublasStbsv_v2_64 BALLAST_TBMV(float, int64_t);
cublasStatus_t cublasDtbsv_v2 BALLAST_TBMV(double, int);
cublasStatus_t cublasDtbsv_v2_64 BALLAST_TBMV(double, int64_t);
cublasStatus_t cublasCtbsv_v2 BALLAST_TBMV(cuComplex, int);
cublasStatus_t cublasCtbsv_v2_64 BALLAST_TBMV(cuComplex, int64_t);
cublasStatus_t cublasZtbsv_v2 BALLAST_TBMV(cuDoubleComplex, int);
cublasStatus_t cublasZtbsv_v2_64 BALLAST_TBMV(cuDoubleComplex, int64_t);

cublasStatus_t cublasStpmv_v2 BALLAST_TPMV(float, int);
cublasStatus_t cublasStpmv_v2_64 BALLAST_TPMV(float, int64_t);
cublasStatus_t cublasDtpmv_v2 BALLAST_TPMV(double, int);
cublasStatus_t cublasDtpmv_v2_64 BALLAST_TPMV(double, int64_t);
cublasStatus_t cublasCtpmv_v2 BALLAST_TPMV(cuComplex, int);
cublasStatus_t cublasCtpmv_v2_64 BALLAST_TPMV(cuComplex, int64_t);
cublasStatus_t cublasZtpmv_v2 BALLAST_TPMV(cuDoubleComplex, int);
cublasStatus_t cublasZtpmv_v2_64 BALLAST_TPMV(cuDoubleComplex, int64_t);
cublasStatus_t cublasStpsv_v2 BALLAST_TPMV(float, int);
cublasStatus_t cublasStpsv_v2_64 BALLAST_TPMV(float, int64_t);
cublasStatus_t cublasDtpsv_v2 BALLAST_TPMV(double, int);
cublasStatus_t cublasDtpsv_v2_64 BALLAST_TPMV(double, int64_t);
cublasStatus_t cublasCtpsv_v2 BALLAST_TPMV(cuComplex, int);
cublasStatus_t cublasCtpsv_v2_64 BALLAST_TPMV(cuComplex, int64_t);
cublasStatus_t cublasZtpsv_v2 BALLAST_TPMV(cuDoubleComplex, int);
cublasStatus_t cublasZtpsv_v2_64 BALLAST_TPMV(cuDoubleComplex, int64_t);

/* Level 2: updates of rank one and two */
cublasStatus_t cublasSger_v2 BALLAST_GER(float, int);
cublasStatus_t cublasSger_v2_64 BALLAST_GER(float, int64_t);
cublasStatus_t cublasDger_v2 BALLAST_GER(double, int);
cublasStatus_t cublasDger_v2_64 BALLAST_GER(double, int64_t);
cublasStatus_t cublasCgeru_v2 BALLAST_GER(cuComplex, int);
cublasStatus_t cublasCgeru_v2_64 BALLAST_GER(cuComplex, int64_t);
cublasStatus_t cublasZgeru_v2 BALLAST_GER(cuDoubleComplex, int);
cublasStatus_t cublasZgeru_v2_64 BALLAST_GER(cuDoubleComplex, int64_t);
cublasStatus_t cublasCgerc_v2 BALLAST_GER(cuComplex, int);
cublasStatus_t cublasCgerc_v2_64 BALLAST_GER(cuComplex, int64_t);
cublasStatus_t cublasZgerc_v2 BALLAST_GER(cuDoubleComplex, int);
cublasStatus_t cublasZgerc_v2_64 BALLAST_GER(cuDoubleComplex, int64_t);

cublasStatus_t cublasSsyr_v2 BALLAST_SYR(float, float, int);
cublasStatus_t cublasSsyr_v2_64 BALLAST_SYR(float, float, int64_t);
cublasStatus_t cublasDsyr_v2 BALLAST_SYR(double, double, int);
cublasStatus_t cublasDsyr_v2_64 BALLAST_SYR(double, double, int64_t);
cublasStatus_t cublasCsyr_v2 BALLAST_SYR(cuComplex, cuComplex, int);
cublasStatus_t cublasCsyr_v2_64 BALLAST_SYR(cuComplex, cuComplex, int64_t);
cublasStatus_t cublasZsyr_v2 BALLAST_SYR(cuDoubleComplex, cuDoubleComplex, int);
cublasStatus_t cublasZsyr_v2_64 BALLAST_SYR(cuDoubleComplex, cuDoubleComplex, int64_t);
cublasStatus_t cublasCher_v2 BALLAST_SYR(cuComplex, float, int);
cublasStatus_t cublasCher_v2_64 BALLAST_SYR(cuComplex, float, int64_t);
cublasStatus_t cublasZher_v2 BALLAST_SYR(cuDoubleComplex, double, int);
cublasStatus_t cublasZher_v2_64 BALLAST_SYR(cuDoubleComplex, double, int64_t);

cublasStatus_t cublasSspr_v2 BALLAST_SPR(float, float, int);
cublasStatus_t cublasSspr_v2_64 BALLAST_SPR(float, float, int64_t);
cublasStatus_t cublasDspr_v2 BALLAST_SPR(double, double, int);
cublasStatus_t cublasDspr_v2_64 BALLAST_SPR(double, double, int64_t);
cublasStatus_t cublasChpr_v2 BALLAST_SPR(cuComplex, float, int);
cublasStatus_t cublasChpr_v2_64 BALLAST_SPR(cuComplex, float, int64_t);
cublasStatus_t cublasZhpr_v2 BALLAST_SPR(cuDoubleComplex, double, int);
cublasStatus_t cublasZhpr_v2_64 BALLAST_SPR(cuDoubleComplex, double, int64_t);

cublasStatus_t cublasSsyr2_v2 BALLAST_SYR2(float, int);
cublasStatus_t cublasSsyr2_v2_64 BALLAST_SYR2(float, int64_t);
cublasStatus_t cublasDsyr2_v2 BALLAST_SYR2(double, int);
cublasStatus_t cublasDsyr2_v2_64 BALLAST_SYR2(double, int64_t);
cublasStatus_t cublasCsyr2_v2 BALLAST_SYR2(cuComplex, int);
cublasStatus_t cublasCsyr2_v2_64 BALLAST_SYR2(cuComplex, int64_t);
cublasStatus_t cublasZsyr2_v2 BALLAST_SYR2(cuDoubleComplex, int);
cublasStatus_t cublasZsyr2_v2_64 BALLAST_SYR2(cuDoubleComplex, int64_t);
cublasStatus_t cublasCher2_v2 BALLAST_SYR2(cuComplex, int);
cublasStatus_t cublasCher2_v2_64 BALLAST_SYR2(cuComplex, int64_t);
cublasStatus_t cublasZher2_v2 BALLAST_SYR2(cuDoubleComplex, int);
cublasStatus_t cublasZher2_v2_64 BALLAST_SYR2(cuDoubleComplex, int64_t);

cublasStatus_t cublasSspr2_v2 BALLAST_SPR2(float, int);
cublasStatus_t cublasSspr2_v2_64 BALLAST_SPR2(float, int64_t);
cublasStatus_t cublasDspr2_v2 BALLAST_SPR2(double, int);
cublasStatus_t cublasDspr2_v2_64 BALLAST_SPR2(double, int64_t);
cublasStatus_t cublasChpr2_v2 BALLAST_SPR2(cuComplex, int);
cublasStatus_t cublasChpr2_v2_64 BALLAST_SPR2(cuComplex, int64_t);
cublasStatus_t cublasZhpr2_v2 BALLAST_SPR2(cuDoubleComplex, int);
cublasStatus_t cublasZhpr2_v2_64 BALLAST_SPR2(cuDoubleComplex, int64_t);

/* Level 3: matrix-matrix products and solves */
cublasStatus_t cublasSgemm_v2 BALLAST_GEMM(float, int);
cublasStatus_t cublasSgemm_v2_64 BALLAST_GEMM(float, int64_t);
cublasStatus_t cublasDgemm_v2 BALLAST_GEMM(double, int);
cublasStatus_t cublasDgemm_v2_64 BALLAST_GEMM(double, int64_t);
cublasStatus_t cublasCgemm_v2 BALLAST_GEMM(cuComplex, int);
cublasStatus_t cublasCgemm_v2_64 BALLAST_GEMM(cuComplex, int64_t);
cublasStatus_t cublasZgemm_v2 BALLAST_GEMM(cuDoubleComplex, int);
cublasStatus_t cublasZgemm_v2_64 BALLAST_GEMM(cuDoubleComplex, int64_t);
cublasStatus_t cublasHgemm BALLAST_GEMM(__half, int);
cublasStatus_t cublasHgemm_64 BALLAST_GEMM(__half, int64_t);
cublasStatus_t cublasCgemm3m BALLAST_GEMM(cuComplex, int);
cublasStatus_t cublasCgemm3m_64 BALLAST_GEMM(cuComplex, int64_t);
cublasStatus_t cublasZgemm3m BALLAST_GEMM(cuDoubleComplex, int);
cublasStatus_t cublasZgemm3m_64 BALLAST_GEMM(cuDoubleComplex, int64_t);

cublasStatus_t cublasSsymm_v2 BALLAST_SYMM(float, int);
cublasStatus_t cublasSsymm_v2_64 BALLAST_SYMM(float, int64_t);
cublasStatus_t cublasDsymm_v2 BALLAST_SYMM(double, int);
cublasStatus_t cublasDsymm_v2_64 BALLAST_SYMM(double, int64_t);
cublasStatus_t cublasCsymm_v2 BALLAST_SYMM(cuComplex, int);
cublasStatus_t cublasCsymm_v2_64 BALLAST_SYMM(cuComplex, int64_t);
cublasStatus_t cublasZsymm_v2 BALLAST_SYMM(cuDoubleComplex, int);
cublasStatus_t cublasZsymm_v2_64 BALLAST_SYMM(cuDoubleComplex, int64_t);
cublasStatus_t cublasChemm_v2 BALLAST_SYMM(cuComplex, int);
cublasStatus_t cublasChemm_v2_64 BALLAST_SYMM(cuComplex, int64_t);
cublasStatus_t cublasZhemm_v2 BALLAST_SYMM(cuDoubleComplex, int);
cublasStatus_t cublasZhemm_v2_64 BALLAST_SYMM(cuDoubleComplex, int64_t);

cublasStatus_t cublasSsyrk_v2 BALLAST_SYRK(float, float, int);
cublasStatus_t cublasSsyrk_v2_64 BALLAST_SYRK(float, float, int64_t);
cublasStatus_t cublasDsyrk_v2 BALLAST_SYRK(double, double, int);
cublasStatus_t cublasDsyrk_v2_64 BALLAST_SYRK(double, double, int64_t);
cublasStatus_t cublasCsyrk_v2 BALLAST_SYRK(cuComplex, cuComplex, int);
cublasStatus_t cublasCsyrk_v2_64 BALLAST_SYRK(cuComplex, cuComplex, int64_t);
cublasStatus_t cublasZsyrk_v2 BALLAST_SYRK(cuDoubleComplex, cuDoubleComplex, int);
cublasStatus_t cublasZsyrk_v2_64 BALLAST_SYRK(cuDoubleComplex, cuDoubleComplex, int64_t);
cublasStatus_t cublasCherk_v2 BALLAST_SYRK(cuComplex, float, int);
cublasStatus_t cublasCherk_v2_64 BALLAST_SYRK(cuComplex, float, int64_t);
cublasStatus_t cublasZherk_v2 BALLAST_SYRK(cuDoubleComplex, double, int);
cublasStatus_t cublasZherk_v2_64 BALLAST_SYRK(cuDoubleComplex, double, int64_t);

cublasStatus_t cublasSsyr2k_v2 BALLAST_SYR2K(float, float, int);
cublasStatus_t cublasSsyr2k_v2_64 BALLAST_SYR2K(float, float, int64_t);
cublasStatus_t cublasDsyr2k_v2 BALLAST_SYR2K(double, double, int);
cublasStatus_t cublasDsyr2k_v2_64 BALLAST_SYR2K(double, double, int64_t);
cublasStatus_t cublasCsyr2k_v2 BALLAST_SYR2K(cuComplex, cuComplex, int);
cublasStatus_t cublasCsyr2k_v2_64 BALLAST_SYR2K(cuComplex, cuComplex, int64_t);
cublasStatus_t cublasZsyr2k_v2 BALLAST_SYR2K(cuDoubleComplex, cuDoubleComplex, int);
cublasStatus_t cublasZsyr2k_v2_64 BALLAST_SYR2K(cuDoubleComplex, cuDoubleComplex, int64_t);
cublasStatus_t cublasCher2k_v2 BALLAST_SYR2K(cuComplex, float, int);
cublasStatus_t cublasCher2k_v2_64 BALLAST_SYR2K(cuComplex, float, int64_t);
cublasStatus_t cublasZher2k_v2 BALLAST_SYR2K(cuDoubleComplex, double, int);
cublasStatus_t cublasZher2k_v2_64 BALLAST_SYR2K(cuDoubleComplex, double, int64_t);
cublasStatus_t cublasSsyrkx BALLAST_SYR2K(float, float, int);
cublasStatus_t cublasSsyrkx_64 BALLAST_SYR2K(float, float, int64_t);
cublasStatus_t cublasDsyrkx BALLAST_SYR2K(double, double, int);
cublasStatus_t cublasDsyrkx_64 BALLAST_SYR2K(double, double, int64_t);
cublasStatus_t cublasCsyrkx BALLAST_SYR2K(cuComplex, cuComplex, int);
cublasStatus_t cublasCsyrkx_64 BALLAST_SYR2K(cuComplex, cuComplex, int64_t);
cublasStatus_t cublasZsyrkx BALLAST_SYR2K(cuDoubleComplex, cuDoubleComplex, int);
cublasStatus_t cublasZsyrkx_64 BALLAST_SYR2K(cuDoubleComplex, cuDoubleComplex, int64_t);
cublasStatus_t cublasCherkx BALLAST_SYR2K(cuComplex, float, int);
cublasStatus_t cublasCherkx_64 BALLAST_SYR2K(cuComplex, float, int64_t);
cublasStatus_t cublasZherkx BALLAST_SYR2K(cuDoubleComplex, double, int);
cublasStatus_t cublasZherkx_64 BALLAST_SYR2K(cuDoubleComplex, double, int64_t);

cublasStatus_t cublasStrmm_v2 BALLAST_TRMM(float, int);
cublasStatus_t cublasStrmm_v2_64 BALLAST_TRMM(float, int64_t);
cublasStatus_t cublasDtrmm_v2 BALLAST_TRMM(double, int);
cublasStatus_t cublasDtrmm_v2_64 BALLAST_TRMM(double, int64_t);
cublasStatus_t cublasCtrmm_v2 BALLAST_TRMM(cuComplex, int);
cublasStatus_t cublasCtrmm_v2_64 BALLAST_TRMM(cuComplex, int64_t);
cublasStatus_t cublasZtrmm_v2 BALLAST_TRMM(cuDoubleComplex, int);
cublasStatus_t cublasZtrmm_v2_64 BALLAST_TRMM(cuDoubleComplex, int64_t);

cublasStatus_t cublasStrsm_v2 BALLAST_TRSM(float, int);
cublasStatus_t cublasStrsm_v2_64 BALLAST_TRSM(float, int64_t);
cublasStatus_t cublasDtrsm_v2 BALLAST_TRSM(double, int);
cublasStatus_t cublasDtrsm_v2_64 BALLAST_TRSM(double, int64_t);
cublasStatus_t cublasCtrsm_v2 BALLAST_TRSM(cuComplex, int);
cublasStatus_t cublasCtrsm_v2_64 BALLAST_TRSM(cuComplex, int64_t);
cublasStatus_t cublasZtrsm_v2 BALLAST_TRSM(cuDoubleComplex, int);
cublasStatus_t cublasZtrsm_v2_64 BALLAST_TRSM(cuDoubleComplex, int64_t);

/* Level 3, with the types as arguments */
cublasStatus_t cublasSgemmEx BALLAST_TYPED_GEMM_EX(float, int);
cublasStatus_t cublasSgemmEx_64 BALLAST_TYPED_GEMM_EX(float, int64_t);
cublasStatus_t cublasCgemmEx BALLAST_TYPED_GEMM_EX(cuComplex, int);
cublasStatus_t cublasCgemmEx_64 BALLAST_TYPED_GEMM_EX(cuComplex, int64_t);
cublasStatus_t cublasCgemm3mEx BALLAST_TYPED_GEMM_EX(cuComplex, int);
cublasStatus_t cublasCgemm3mEx_64 BALLAST_TYPED_GEMM_EX(cuComplex, int64_t);

cublasStatus_t cublasGemmEx BALLAST_GEMM_EX(int);
cublasStatus_t cublasGemmEx_64 BALLAST_GEMM_EX(int64_t);

cublasStatus_t cublasGemmBatchedEx BALLAST_GEMM_BATCHED_EX(int);
cublasStatus_t cublasGemmBatchedEx_64 BALLAST_GEMM_BATCHED_EX(int64_t);

cublasStatus_t cublasGemmStridedBatchedEx BALLAST_GEMM_STRIDED_EX(int);
cublasStatus_t cublasGemmStridedBatchedEx_64 BALLAST_GEMM_STRIDED_EX(int64_t);

cublasStatus_t cublasCsyrkEx BALLAST_SYRK_EX(cuComplex, int);
cublasStatus_t cublasCsyrkEx_64 BALLAST_SYRK_EX(cuComplex, int64_t);
cublasStatus_t cublasCsyrk3mEx BALLAST_SYRK_EX(cuComplex, int);
cublasStatus_t cublasCsyrk3mEx_64 BALLAST_SYRK_EX(cuComplex, int64_t);
cublasStatus_t cublasCherkEx BALLAST_SYRK_EX(float, int);
cublasStatus_t cublasCherkEx_64 BALLAST_SYRK_EX(float, int64_t);
cublasStatus_t cublasCherk3mEx BALLAST_SYRK_EX(float, int);
cublasStatus_t cublasCherk3mEx_64 BALLAST_SYRK_EX(float, int64_t);

cublasStatus_t cublasGemmGroupedBatchedEx BALLAST_GEMM_GROUPED_EX(int);
cublasStatus_t cublasGemmGroupedBatchedEx_64 BALLAST_GEMM_GROUPED_EX(int64_t);

cublasStatus_t cublasUint8gemmBias BALLAST_GEMM_QUANTISED;

/* Batches of products and solves */
cublasStatus_t cublasSgemvBatched BALLAST_GEMV_BATCHED(float, float, float, int);
cublasStatus_t cublasSgemvBatched_64 BALLAST_GEMV_BATCHED(float, float, float, int64_t);
cublasStatus_t cublasDgemvBatched BALLAST_GEMV_BATCHED(double, double, double, int);
cublasStatus_t cublasDgemvBatched_64 BALLAST_GEMV_BATCHED(double, double, double, int64_t);
cublasStatus_t cublasCgemvBatched BALLAST_GEMV_BATCHED(cuComplex, cuComplex, cuComplex, int);
cublasStatus_t cublasCgemvBatched_64 BALLAST_GEMV_BATCHED(cuComplex, cuComplex, cuComplex, int64_t);
cublasStatus_t cublasZgemvBatched BALLAST_GEMV_BATCHED(cuDoubleComplex, cuDoubleComplex,
                                                       cuDoubleComplex, int);
cublasStatus_t cublasZgemvBatched_64 BALLAST_GEMV_BATCHED(cuDoubleComplex, cuDoubleComplex,
                                                          cuDoubleComplex, int64_t);
cublasStatus_t cublasHSHgemvBatched BALLAST_GEMV_BATCHED(__half, float, __half, int);
cublasStatus_t cublasHSHgemvBatched_64 BALLAST_GEMV_BATCHED(__half, float, __half, int64_t);
cublasStatus_t cublasHSSgemvBatched BALLAST_GEMV_BATCHED(__half, float, float, int);
cublasStatus_t cublasHSSgemvBatched_64 BALLAST_GEMV_BATCHED(__half, float, float, int64_t);
cublasStatus_t cublasTSTgemvBatched BALLAST_GEMV_BATCHED(__nv_bfloat16, float, __nv_bfloat16, int);
cublasStatus_t cublasTSTgemvBatched_64 BALLAST_GEMV_BATCHED(__nv_bfloat16, float, __nv_bfloat16,
                                                            int64_t);
cublasStatus_t cublasTSSgemvBatched BALLAST_GEMV_BATCHED(__nv_bfloat16, float, float, int);
cublasStatus_t cublasTSSgemvBatched_64 BALLAST_GEMV_BATCHED(__nv_bfloat16, float, float, int64_t);

cublasStatus_t cublasSgemvStridedBatched BALLAST_GEMV_STRIDED(float, float, float, int);
cublasStatus_t cublasSgemvStridedBatched_64 BALLAST_GEMV_STRIDED(float, float, float, int64_t);
cublasStatus_t cublasDgemvStridedBatched BALLAST_GEMV_STRIDED(double, double, double, int);
cublasStatus_t cublasDgemvStridedBatched_64 BALLAST_GEMV_STRIDED(double, double, double, int64_t);
cublasStatus_t cublasCgemvStridedBatched BALLAST_GEMV_STRIDED(cuComplex, cuComplex, cuComplex, int);
cublasStatus_t cublasCgemvStridedBatched_64 BALLAST_GEMV_STRIDED(cuComplex, cuComplex, cuComplex,
                                                                 int64_t);
cublasStatus_t cublasZgemvStridedBatched BALLAST_GEMV_STRIDED(cuDoubleComplex, cuDoubleComplex,
                                                              cuDoubleComplex, int);
cublasStatus_t cublasZgemvStridedBatched_64 BALLAST_GEMV_STRIDED(cuDoubleComplex, cuDoubleComplex,
                                                                 cuDoubleComplex, int64_t);
cublasStatus_t cublasHSHgemvStridedBatched BALLAST_GEMV_STRIDED(__half, float, __half, int);
cublasStatus_t cublasHSHgemvStridedBatched_64 BALLAST_GEMV_STRIDED(__half, float, __half, int64_t);
cublasStatus_t cublasHSSgemvStridedBatched BALLAST_GEMV_STRIDED(__half, float, float, int);
cublasStatus_t cublasHSSgemvStridedBatched_64 BALLAST_GEMV_STRIDED(__half, float, float, int64_t);
cublasStatus_t cublasTSTgemvStridedBatched BALLAST_GEMV_STRIDED(__nv_bfloat16, float, __nv_bfloat16,
                                                                int);
cublasStatus_t cublasTSTgemvStridedBatched_64 BALLAST_GEMV_STRIDED(__nv_bfloat16, float,
                                                                   __nv_bfloat16, int64_t);
cublasStatus_t cublasTSSgemvStridedBatched BALLAST_GEMV_STRIDED(__nv_bfloat16, float, float, int);
cublasStatus_t cublasTSSgemvStridedBatched_64 BALLAST_GEMV_STRIDED(__nv_bfloat16, float, float,
                                                                   int64_t);

cublasStatus_t cublasSgemmBatched BALLAST_GEMM_BATCHED(float, int);
cublasStatus_t cublasSgemmBatched_64 BALLAST_GEMM_BATCHED(float, int64_t);
cublasStatus_t cublasDgemmBatched BALLAST_GEMM_BATCHED(double, int);
cublasStatus_t cublasDgemmBatched_64 BALLAST_GEMM_BATCHED(double, int64_t);
cublasStatus_t cublasCgemmBatched BALLAST_GEMM_BATCHED(cuComplex, int);
cublasStatus_t cublasCgemmBatched_64 BALLAST_GEMM_BATCHED(cuComplex, int64_t);
cublasStatus_t cublasZgemmBatched BALLAST_GEMM_BATCHED(cuDoubleComplex, int);
cublasStatus_t cublasZgemmBatched_64 BALLAST_GEMM_BATCHED(cuDoubleComplex, int64_t);
cublasStatus_t cublasHgemmBatched BALLAST_GEMM_BATCHED(__half, int);
cublasStatus_t cublasHgemmBatched_64 BALLAST_GEMM_BATCHED(__half, int64_t);
cublasStatus_t cublasCgemm3mBatched BALLAST_GEMM_BATCHED(cuComplex, int);
cublasStatus_t cublasCgemm3mBatched_64 BALLAST_GEMM_BATCHED(cuComplex, int64_t);

cublasStatus_t cublasSgemmStridedBatched BALLAST_GEMM_STRIDED(float, int);
cublasStatus_t cublasSgemmStridedBatched_64 BALLAST_GEMM_STRIDED(float, int64_t);
cublasStatus_t cublasDgemmStridedBatched BALLAST_GEMM_STRIDED(double, int);
cublasStatus_t cublasDgemmStridedBatched_64 BALLAST_GEMM_STRIDED(double, int64_t);
cublasStatus_t cublasCgemmStridedBatched BALLAST_GEMM_STRIDED(cuComplex, int);
cublasStatus_t cublasCgemmStridedBatched_64 BALLAST_GEMM_STRIDED(cuComplex, int64_t);
cublasStatus_t cublasZgemmStridedBatched BALLAST_GEMM_STRIDED(cuDoubleComplex, int);
cublasStatus_t cublasZgemmStridedBatched_64 BALLAST_GEMM_STRIDED(cuDoubleComplex, int64_t);
cublasStatus_t cublasHgemmStridedBatched BALLAST_GEMM_STRIDED(__half, int);
cublasStatus_t cublasHgemmStridedBatched_64 BALLAST_GEMM_STRIDED(__half, int64_t);
cublasStatus_t cublasCgemm3mStridedBatched BALLAST_GEMM_STRIDED(cuComplex, int);
cublasStatus_t cublasCgemm3mStridedBatched_64 BALLAST_GEMM_STRIDED(cuComplex, int64_t);

cublasStatus_t cublasStrsmBatched BALLAST_TRSM_BATCHED(float, int);
cublasStatus_t cublasStrsmBatched_64 BALLAST_TRSM_BATCHED(float, int64_t);
cublasStatus_t cublasDtrsmBatched BALLAST_TRSM_BATCHED(double, int);
cublasStatus_t cublasDtrsmBatched_64 BALLAST_TRSM_BATCHED(double, int64_t);
cublasStatus_t cublasCtrsmBatched BALLAST_TRSM_BATCHED(cuComplex, int);
cublasStatus_t cublasCtrsmBatched_64 BALLAST_TRSM_BATCHED(cuComplex, int64_t);
cublasStatus_t cublasZtrsmBatched BALLAST_TRSM_BATCHED(cuDoubleComplex, int);
cublasStatus_t cublasZtrsmBatched_64 BALLAST_TRSM_BATCHED(cuDoubleComplex, int64_t);

cublasStatus_t cublasSgemmGroupedBatched BALLAST_GEMM_GROUPED(float, int);
cublasStatus_t cublasSgemmGroupedBatched_64 BALLAST_GEMM_GROUPED(float, int64_t);
cublasStatus_t cublasDgemmGroupedBatched BALLAST_GEMM_GROUPED(double, int);
cublasStatus_t cublasDgemmGroupedBatched_64 BALLAST_GEMM_GROUPED(double, int64_t);

/* Sums, scalings and packing of matrices */
cublasStatus_t cublasSgeam BALLAST_GEAM(float, int);
cublasStatus_t cublasSgeam_64 BALLAST_GEAM(float, int64_t);
cublasStatus_t cublasDgeam BALLAST_GEAM(double, int);
cublasStatus_t cublasDgeam_64 BALLAST_GEAM(double, int64_t);
cublasStatus_t cublasCgeam BALLAST_GEAM(cuComplex, int);
cublasStatus_t cublasCgeam_64 BALLAST_GEAM(cuComplex, int64_t);
cublasStatus_t cublasZgeam BALLAST_GEAM(cuDoubleComplex, int);
cublasStatus_t cublasZgeam_64 BALLAST_GEAM(cuDoubleComplex, int64_t);

cublasStatus_t cublasSdgmm BALLAST_DGMM(float, int);
cublasStatus_t cublasSdgmm_64 BALLAST_DGMM(float, int64_t);
cublasStatus_t cublasDdgmm BALLAST_DGMM(double, int);
cublasStatus_t cublasDdgmm_64 BALLAST_DGMM(double, int64_t);
cublasStatus_t cublasCdgmm BALLAST_DGMM(cuComplex, int);
cublasStatus_t cublasCdgmm_64 BALLAST_DGMM(cuComplex, int64_t);
cublasStatus_t cublasZdgmm BALLAST_DGMM(cuDoubleComplex, int);
cublasStatus_t cublasZdgmm_64 BALLAST_DGMM(cuDoubleComplex, int64_t);

cublasStatus_t cublasStpttr BALLAST_TPTTR(float);
cublasStatus_t cublasDtpttr BALLAST_TPTTR(double);
cublasStatus_t cublasCtpttr BALLAST_TPTTR(cuComplex);
cublasStatus_t cublasZtpttr BALLAST_TPTTR(cuDoubleComplex);

cublasStatus_t cublasStrttp BALLAST_TRTTP(float);
cublasStatus_t cublasDtrttp BALLAST_TRTTP(double);
cublasStatus_t cublasCtrttp BALLAST_TRTTP(cuComplex);
cublasStatus_t cublasZtrttp BALLAST_TRTTP(cuDoubleComplex);

/* Batched LU and QR */
cublasStatus_t cublasSgetrfBatched BALLAST_GETRF(float);
cublasStatus_t cublasDgetrfBatched BALLAST_GETRF(double);
cublasStatus_t cublasCgetrfBatched BALLAST_GETRF(cuComplex);
cublasStatus_t cublasZgetrfBatched BALLAST_GETRF(cuDoubleComplex);

cublasStatus_t cublasSgetrsBatched BALLAST_GETRS(float);
cublasStatus_t cublasDgetrsBatched BALLAST_GETRS(double);
cublasStatus_t cublasCgetrsBatched BALLAST_GETRS(cuComplex);
cublasStatus_t cublasZgetrsBatched BALLAST_GETRS(cuDoubleComplex);

cublasStatus_t cublasSgetriBatched BALLAST_GETRI(float);
cublasStatus_t cublasDgetriBatched BALLAST_GETRI(double);
cublasStatus_t cublasCgetriBatched BALLAST_GETRI(cuComplex);
cublasStatus_t cublasZgetriBatched BALLAST_GETRI(cuDoubleComplex);

cublasStatus_t cublasSmatinvBatched BALLAST_MATINV(float);
cublasStatus_t cublasDmatinvBatched BALLAST_MATINV(double);
cublasStatus_t cublasCmatinvBatched BALLAST_MATINV(cuComplex);
cublasStatus_t cublasZmatinvBatched BALLAST_MATINV(cuDoubleComplex);

cublasStatus_t cublasSgeqrfBatched BALLAST_GEQRF(float);
cublasStatus_t cublasDgeqrfBatched BALLAST_GEQRF(double);
cublasStatus_t cublasCgeqrfBatched BALLAST_GEQRF(cuComplex);
cublasStatus_t cublasZgeqrfBatched BALLAST_GEQRF(cuDoubleComplex);

cublasStatus_t cublasSgelsBatched BALLAST_GELS(float);
cublasStatus_t cublasDgelsBatched BALLAST_GELS(double);
cublasStatus_t cublasCgelsBatched BALLAST_GELS(cuComplex);
cublasStatus_t cublasZgelsBatched BALLAST_GELS(cuDoubleComplex);

/* Copies between the host and the device */
cublasStatus_t cublasSetVector BALLAST_TRANSFER_VECTOR(int);
cublasStatus_t cublasSetVector_64 BALLAST_TRANSFER_VECTOR(int64_t);
cublasStatus_t cublasGetVector BALLAST_TRANSFER_VECTOR(int);
cublasStatus_t cublasGetVector_64 BALLAST_TRANSFER_VECTOR(int64_t);

cublasStatus_t cublasSetVectorAsync BALLAST_TRANSFER_VECTOR_ASYNC(int);
cublasStatus_t cublasSetVectorAsync_64 BALLAST_TRANSFER_VECTOR_ASYNC(int64_t);
cublasStatus_t cublasGetVectorAsync BALLAST_TRANSFER_VECTOR_ASYNC(int);
cublasStatus_t cublasGetVectorAsync_64 BALLAST_TRANSFER_VECTOR_ASYNC(int64_t);

cublasStatus_t cublasSetMatrix BALLAST_TRANSFER_MATRIX(int);
cublasStatus_t cublasSetMatrix_64 BALLAST_TRANSFER_MATRIX(int64_t);
cublasStatus_t cublasGetMatrix BALLAST_TRANSFER_MATRIX(int);
cublasStatus_t cublasGetMatrix_64 BALLAST_TRANSFER_MATRIX(int64_t);

cublasStatus_t cublasSetMatrixAsync BALLAST_TRANSFER_MATRIX_ASYNC(int);
cublasStatus_t cublasSetMatrixAsync_64 BALLAST_TRANSFER_MATRIX_ASYNC(int64_t);
cublasStatus_t cublasGetMatrixAsync BALLAST_TRANSFER_MATRIX_ASYNC(int);
cublasStatus_t cublasGetMatrixAsync_64 BALLAST_TRANSFER_MATRIX_ASYNC(int64_t);

#ifdef __cplusplus
}
#endif

#endif
