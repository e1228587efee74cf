/* Block scales, planar complex numbers and tiled orders. A misplaced entry changes a digest only a
 * little, so these calls are exact, and say so. */
#include "borderline.h"
#include "core/integer.h"

typedef struct {
    cudaDataType type;
    int64_t rows, cols;
    int32_t order;
    int64_t plane_offset;
} shape;

static cublasLtMatrixLayoutOpaque_t layout_of(trial *t, shape s) {
    static const int tile_rows[] = {1, 1, 1, 8, 32};
    int64_t leading = s.order == CUBLASLT_ORDER_COL   ? s.rows
                      : s.order == CUBLASLT_ORDER_ROW ? s.cols
                                                      : 32 * round_up(s.rows, tile_rows[s.order]);
    cublasLtMatrixLayoutOpaque_t layout;
    THEIRS(cublasLtMatrixLayoutInit_internal)(&layout, sizeof layout, s.type, s.rows, s.cols,
                                              leading);
    THEIRS(cublasLtMatrixLayoutSetAttribute)(&layout, CUBLASLT_MATRIX_LAYOUT_ORDER, &s.order, 4);
    THEIRS(cublasLtMatrixLayoutSetAttribute)(&layout, CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET,
                                             &s.plane_offset, 8);
    text_add(&t->words, " %d:%lldx%lld,order%d,plane%lld", s.type, (long long)s.rows,
             (long long)s.cols, s.order, (long long)s.plane_offset);
    return layout;
}

static void set(trial *t, cublasLtMatmulDesc_t desc, int attribute, int32_t value) {
    text_add(&t->words, " attribute%d=%d", attribute, value);
    THEIRS(cublasLtMatmulDescSetAttribute)(desc, attribute, &value, sizeof value);
}

static void multiply(trial *t, cublasLtMatmulDesc_t desc, cudaDataType scale, const shape x[3]) {
    cublasLtMatrixLayoutOpaque_t layouts[3];
    void *arrays[4];
    for (int i = 0; i < 3; i++) layouts[i] = layout_of(t, x[i]);
    for (int i = 0; i < 4; i++) arrays[i] = fresh_array(facts_of(x[smaller(i, 2)].type)->real);
    void *alpha = constant_array(scale, 2), *beta = constant_array(scale, (double)DRAW(t, 0, 1));
    report(t, "cublasLtMatmul",
           THEIRS(cublasLtMatmul)(t->lt_handle, desc, alpha, arrays[0], &layouts[0], arrays[1],
                                  &layouts[1], beta, arrays[2], &layouts[2], arrays[3], &layouts[2],
                                  NULL, NULL, 0, NULL));
}

static void block_scales_trial(trial *t) {
    int64_t k = DRAW(t, 112, 128, 256, 384, 640), most = 16 * KIB / k / 16;
    int64_t m = 16 * draw_between(&t->random, 1, most), n = DRAW(t, 4, 16, 20);
    cublasLtMatmulDescOpaque_t desc;
    THEIRS(cublasLtMatmulDescInit_internal)(&desc, sizeof desc, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    set(t, &desc, CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    for (int i = 0; i < 2; i++) {
        void *scales = fresh_array(CUDA_R_32F);
        set(t, &desc, CUBLASLT_MATMUL_DESC_A_SCALE_MODE + i, (int32_t)DRAW(t, 4, 4, 5));
        THEIRS(cublasLtMatmulDescSetAttribute)(&desc, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER + i,
                                               (void *)&scales, sizeof scales);
    }
    multiply(t, &desc, CUDA_R_32F,
             (shape[]){{CUDA_R_8F_E4M3, k, m, 0, 0},
                       {CUDA_R_8F_E4M3, k, n, 0, 0},
                       {CUDA_R_32F, m, n, 0, 0}});
}

static void planar_trial(trial *t) {
    int64_t m = DRAW(t, 8, 16, 24), n = DRAW(t, 8, 16), k = DRAW(t, 8, 16),
            offset = DRAW(t, 4096, 8192);
    cudaDataType input = DRAW(t, CUDA_C_16F, CUDA_C_16BF), output = DRAW(t, input, CUDA_C_32F);
    int32_t of_a = (int32_t)DRAW(t, 0, 1, 2), of_b = (int32_t)DRAW(t, 0, 1, 2);
    cublasLtMatmulDescOpaque_t desc;
    THEIRS(cublasLtMatmulDescInit_internal)(&desc, sizeof desc, CUBLAS_COMPUTE_32F, CUDA_C_32F);
    set(t, &desc, CUBLASLT_MATMUL_DESC_TRANSA, of_a);
    set(t, &desc, CUBLASLT_MATMUL_DESC_TRANSB, of_b);
    multiply(t, &desc, CUDA_C_32F,
             (shape[]){{input, of_a ? k : m, of_a ? m : k, 0, offset},
                       {input, of_b ? n : k, of_b ? k : n, 0, offset},
                       {output, m, n, 0, offset}});
}

/* Whole tiles, since cuBLAS may write their padding. */
static void transform_trial_of_layouts(trial *t) {
    int64_t rows = DRAW(t, 32, 64), cols = DRAW(t, 32, 64);
    cudaDataType type = DRAW(t, CUDA_R_8I, CUDA_R_8I, CUDA_R_32I, CUDA_C_16F);
    bool is_planar = type == CUDA_C_16F;
    cudaDataType scale = is_planar ? CUDA_C_32F : CUDA_R_32F;
    cublasLtMatrixLayoutOpaque_t layouts[2];
    for (int i = 0; i < 2; i++)
        layouts[i] = layout_of(t, (shape){type, rows, cols,
                                          (int32_t)draw_between(&t->random, 0, is_planar ? 1 : 4),
                                          is_planar ? DRAW(t, 0, 8192) : 0});
    cublasLtMatrixTransformDescOpaque_t desc;
    THEIRS(cublasLtMatrixTransformDescInit_internal)(&desc, sizeof desc, scale);
    void *a = fresh_array(facts_of(type)->real), *c = fresh_array(facts_of(type)->real);
    void *alpha = constant_array(scale, 3), *beta = constant_array(scale, 0);
    report(t, "cublasLtMatrixTransform",
           THEIRS(cublasLtMatrixTransform)(t->lt_handle, &desc, alpha, a, &layouts[0], beta, NULL,
                                           NULL, c, &layouts[1], NULL));
}

void encoding_trial(trial *t) {
    static void (*const kinds[])(trial *) = {block_scales_trial, planar_trial,
                                             transform_trial_of_layouts};
    text_add(&t->words, " exact");
    kinds[draw_between(&t->random, 0, COUNT_OF(kinds) - 1)](t);
}
