#include "lt_workloads.h"

#include <cublasLt.h>

static const float alpha = 2, beta = -1;

#define SET(desc, attribute, Type, value)                                           \
    SUCCEEDS(cublasLtMatmulDescSetAttribute(desc, CUBLASLT_MATMUL_DESC_##attribute, \
                                            &(Type){value}, sizeof(Type)))

static cudaStream_t stream_of(cublasHandle_t h) {
    cudaStream_t stream;
    SUCCEEDS(cublasGetStream(h, &stream));
    return stream;
}

/* The first square of an array, or as many of its bytes. */
static cublasLtMatrixLayoutOpaque_t square(array m, cudaDataType type) {
    cublasLtMatrixLayoutOpaque_t layout;
    int64_t leading = m.ld * (int64_t)(type == CUDA_R_32F ? 1 : sizeof(float));
    SUCCEEDS(cublasLtMatrixLayoutInit(&layout, type, m.rows, m.rows, leading));
    return layout;
}

static cublasLtMatmulDescOpaque_t with_epilogue(cublasLtEpilogue_t epilogue, const operands *o) {
    cublasLtMatmulDescOpaque_t desc;
    SUCCEEDS(cublasLtMatmulDescInit(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    SET(&desc, EPILOGUE, uint32_t, epilogue);
    SET(&desc, BIAS_POINTER, float *, o->results.at);
    return desc;
}

/* D = f(alpha B B + beta C), where D has C's layout. */
static cublasStatus_t matmul(cublasHandle_t h, const operands *o, cublasLtMatmulDescOpaque_t desc,
                             cudaDataType input, float *d) {
    cublasLtMatrixLayoutOpaque_t of_b = square(o->b, input), of_c = square(o->c, CUDA_R_32F);
    return cublasLtMatmul((cublasLtHandle_t)h, &desc, &alpha, o->b.at, &of_b, o->b.at, &of_b, &beta,
                          o->c.at, &of_c, d, &of_c, NULL, o->workspace, o->workspace_bytes,
                          stream_of(h));
}

WORKLOAD(lt_plain) {
    return matmul(h, o, with_epilogue(CUBLASLT_EPILOGUE_DEFAULT, o), CUDA_R_32F, o->tables->c[1]);
}

/* In place, so that the sums wait in scratch. */
WORKLOAD(lt_epilogue) {
    return matmul(h, o, with_epilogue(CUBLASLT_EPILOGUE_RELU_BIAS, o), CUDA_R_32F, o->c.at);
}

WORKLOAD(lt_bias_gradient) {
    return matmul(h, o, with_epilogue(CUBLASLT_EPILOGUE_BGRADA, o), CUDA_R_32F, o->c.at);
}

/* No byte of B's small integers is a NaN. */
WORKLOAD(lt_float8) {
    cublasLtMatmulDescOpaque_t desc = with_epilogue(CUBLASLT_EPILOGUE_DEFAULT, o);
    SET(&desc, TRANSA, int32_t, CUBLAS_OP_T);
    SET(&desc, AMAX_D_POINTER, float *, o->results.at);
    return matmul(h, o, desc, CUDA_R_8F_E4M3, o->c.at);
}

WORKLOAD(lt_transform) {
    cublasLtMatrixTransformDescOpaque_t desc;
    SUCCEEDS(cublasLtMatrixTransformDescInit(&desc, CUDA_R_32F));
    cublasLtMatrixLayoutOpaque_t layout = square(o->c, CUDA_R_32F);
    return cublasLtMatrixTransform((cublasLtHandle_t)h, &desc, &alpha, o->a.at, &layout, &beta,
                                   o->b.at, &layout, o->c.at, &layout, stream_of(h));
}
