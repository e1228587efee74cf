/* cuBLASLt's operations, and its choice of algorithms. A cuBLAS handle serves as well as its own.
 */
#include "api/face.h"
#include "routines/lt/lt.h"

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream) {
    return CALL(ballast_lt_matmul, .alpha = UNTYPED(alpha), .a = UNTYPED(A), .b = UNTYPED(B),
                .beta = UNTYPED(beta), .c = UNTYPED(C), .result = UNTYPED(D),
                .more = &(lt_arguments){computeDesc, Adesc, Bdesc, Cdesc, Ddesc, workspace,
                                        workspaceSizeInBytes, stream, .algorithm = algo});
}

cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle,
                                       cublasLtMatrixTransformDesc_t transformDesc,
                                       const void *alpha, const void *A,
                                       cublasLtMatrixLayout_t Adesc, const void *beta,
                                       const void *B, cublasLtMatrixLayout_t Bdesc, void *C,
                                       cublasLtMatrixLayout_t Cdesc, cudaStream_t stream) {
    return CALL(ballast_lt_transform, .alpha = UNTYPED(alpha), .a = UNTYPED(A),
                .beta = UNTYPED(beta), .b = UNTYPED(B), .c = UNTYPED(C),
                .more = &(lt_arguments){transformDesc, Adesc, Bdesc, Cdesc, .stream = stream});
}

#define FIND_ALGORITHM                                                            \
    CALL(ballast_lt_find_algorithm, .count = VALUE(requestedAlgoCount),           \
         .result = UNTYPED(heuristicResultsArray), .x = UNTYPED(returnAlgoCount), \
         .more =                                                                  \
             &(lt_arguments){operationDesc, Adesc, Bdesc, Cdesc, Ddesc, .preference = preference})
#define CHECK_ALGORITHM                                                             \
    CALL(ballast_lt_check_algorithm, .y = UNTYPED(algo), .result = UNTYPED(result), \
         .more = &(lt_arguments){operationDesc, Adesc, Bdesc, Cdesc, .d = Ddesc})

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount) {
    return FIND_ALGORITHM;
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t operationDesc,
                                       cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                       cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                       const cublasLtMatmulAlgo_t *algo,
                                       cublasLtMatmulHeuristicResult_t *result) {
    return CHECK_ALGORITHM;
}

/* The stream only names a context to plan for, and plans are made by the product itself. */
cublasStatus_t cublasLtMatmulAlgoGetHeuristicForStream(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t preference, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount,
    cudaStream_t stream) {
    (void)stream;
    return FIND_ALGORITHM;
}

cublasStatus_t
cublasLtMatmulAlgoCheckForStream(cublasLtHandle_t handle, cublasLtMatmulDesc_t operationDesc,
                                 cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                 cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                 const cublasLtMatmulAlgo_t *algo,
                                 cublasLtMatmulHeuristicResult_t *result, cudaStream_t stream) {
    (void)stream;
    return CHECK_ALGORITHM;
}

#define TYPES                                                                           \
    .compute = ENUM(computeType), .alpha.type = ENUM(scaleType), .a.type = ENUM(Atype), \
    .b.type = ENUM(Btype), .c.type = ENUM(Ctype), .y.type = ENUM(Dtype)

cublasStatus_t cublasLtMatmulAlgoGetIds(cublasLtHandle_t handle, cublasComputeType_t computeType,
                                        cudaDataType scaleType, cudaDataType Atype,
                                        cudaDataType Btype, cudaDataType Ctype, cudaDataType Dtype,
                                        int requestedAlgoCount, int algoIdsArray[],
                                        int *returnAlgoCount) {
    return CALL(ballast_lt_list_algorithms, TYPES, .count = VALUE(requestedAlgoCount),
                .result = UNTYPED(algoIdsArray), .x = UNTYPED(returnAlgoCount));
}

cublasStatus_t cublasLtMatmulAlgoInit(cublasLtHandle_t handle, cublasComputeType_t computeType,
                                      cudaDataType scaleType, cudaDataType Atype,
                                      cudaDataType Btype, cudaDataType Ctype, cudaDataType Dtype,
                                      int algoId, cublasLtMatmulAlgo_t *algo) {
    return CALL(ballast_lt_init_algorithm, TYPES, .algo = VALUE(algoId), .result = UNTYPED(algo));
}
