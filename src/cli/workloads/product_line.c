#include "cli/workloads/product_line.h"

#include "core/integer.h"

#include <cublasLt.h>

static const struct {
    const char *name;
    int input, output, compute, input_bytes, output_bytes;
} formats[] = {
    [IN_BF16] = {"bf16", CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F, 2, 2},
    [IN_F16] = {"f16", CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, 2, 2},
    [IN_TF32] = {"tf32", CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, 4, 4},
    [IN_F32] = {"f32", CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, 4, 4},
    [IN_F64] = {"f64", CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, 8, 8},
    [IN_C32] = {"c32", CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F, 8, 8},
    [IN_C64] = {"c64", CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F, 16, 16},
    [IN_INT8] = {"int8", CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 1, 4},
    [IN_FP8] = {"fp8", CUDA_R_8F_E4M3, CUDA_R_16BF, CUBLAS_COMPUTE_32F, 1, 2},
};

static const struct {
    const char *name, *attributes;
} extras[] = {
    [NO_EXTRA] = {"", ""},
    [BIAS] = {" bias", "computeDesc.EPILOGUE=4 computeDesc.BIAS_POINTER=1"},
    [BIAS_AND_GELU] = {" gelu", "computeDesc.EPILOGUE=36 computeDesc.BIAS_POINTER=1"},
    [BIAS_AND_RELU] = {" relu", "computeDesc.EPILOGUE=6 computeDesc.BIAS_POINTER=1"},
    [TENSOR_SCALES] = {"", "computeDesc.A_SCALE_POINTER=1 computeDesc.B_SCALE_POINTER=1"},
    [ROW_SCALES] = {" by row", "computeDesc.A_SCALE_POINTER=1 computeDesc.B_SCALE_POINTER=1 "
                               "computeDesc.A_SCALE_MODE=3 computeDesc.B_SCALE_MODE=3"},
    [BLOCK_SCALES] = {" by block", "computeDesc.A_SCALE_POINTER=1 computeDesc.B_SCALE_POINTER=1 "
                                   "computeDesc.A_SCALE_MODE=5 computeDesc.B_SCALE_MODE=4"},
};

typedef struct {
    char name;
    int type;
    long long rows, cols;
} stored_matrix;

double bytes_of_product(const drawn_product *p) {
    double m = (double)p->m, n = (double)p->n, k = (double)p->k;
    return (double)larger(p->batch, 1) *
           ((m + n) * k * formats[p->format].input_bytes + m * n * formats[p->format].output_bytes);
}

static void add_layout(text *line, char name, const stored_matrix *x) {
    text_add(line, " %cdesc.TYPE=%d %cdesc.ROWS=%lld %cdesc.COLS=%lld %cdesc.LD=%lld", name,
             x->type, name, x->rows, name, x->cols, name, x->rows);
}

static void write_lt_call(text *line, const drawn_product *p, const stored_matrix stored[3]) {
    text_add(line,
             "cublasLtMatmul alpha=1 beta=%d D=C computeDesc.COMPUTE_TYPE=%d computeDesc.TRANSA=%d "
             "computeDesc.TRANSB=%d %s",
             p->accumulates, formats[p->format].compute, p->transposes[0] == 'T',
             p->transposes[1] == 'T', extras[p->extra].attributes);
    for (int i = 0; i < 3; i++) add_layout(line, stored[i].name, &stored[i]);
    add_layout(line, 'D', &stored[2]);
}

static void write_gemm_call(text *line, const drawn_product *p, const stored_matrix stored[3]) {
    text_add(line, "cublasGemm%sEx transa=%c transb=%c m=%lld n=%lld k=%lld alpha=1 beta=%d",
             p->batch > 1 ? "StridedBatched" : "", p->transposes[0], p->transposes[1],
             (long long)p->m, (long long)p->n, (long long)p->k, p->accumulates);
    for (const stored_matrix *x = stored; x < stored + 3; x++) {
        text_add(line, " %ctype=%d ld%c=%lld", x->name, x->type, x->name - 'A' + 'a', x->rows);
        if (p->batch > 1) text_add(line, " stride%c=%lld", x->name, x->rows * x->cols);
    }
    if (p->batch > 1) text_add(line, " batchCount=%lld", (long long)p->batch);
    text_add(line, " computeType=%d algo=-1", formats[p->format].compute);
}

workload workload_of(const char *group, drawn_product p) {
    bool turns_a = p.transposes[0] == 'T', turns_b = p.transposes[1] == 'T';
    int input = formats[p.format].input;
    const stored_matrix stored[] = {{'A', input, turns_a ? p.k : p.m, turns_a ? p.m : p.k},
                                    {'B', input, turns_b ? p.n : p.k, turns_b ? p.k : p.n},
                                    {'C', formats[p.format].output, p.m, p.n}};
    workload w = {.group = group};
    if (p.extra)
        write_lt_call(&w.line, &p, stored);
    else
        write_gemm_call(&w.line, &p, stored);
    /* What NVIDIA recommends for Hopper, and PyTorch gives. */
    text_add(&w.line, " workspaceSize=%d", 32 << 20);
    text_add(&w.name, "%s %s %lldx%lldx%lld%s%s", formats[p.format].name, p.transposes,
             (long long)p.m, (long long)p.n, (long long)p.k, p.accumulates ? " +C" : "",
             extras[p.extra].name);
    if (p.batch > 1) text_add(&w.name, " batch=%lld", (long long)p.batch);
    return w;
}
