/* FP8 with FP32 scales for blocks of k. Small integers and powers of two keep every sum exact. */
#include "core/integer.h"
#include "lt.h"

#include <stdlib.h>

enum {
    BLOCK = 128,
    WHOLE = CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F,
    BY_RUNS = CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F,
    BY_SQUARES = CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F
};

typedef struct {
    int mode, lines, k;
    int64_t scale_count; /* of one entry of the batch */
    int8_t *values;      /* by lines */
    float *scales;
    void *on_device, *scales_on_device;
    cublasLtMatrixLayoutOpaque_t layout;
} scaled_operand;

static void describe(cublasLtMatrixLayoutOpaque_t *layout, cudaDataType type, int rows, int cols,
                     int batch) {
    SUCCEEDS(cublasLtMatrixLayoutInit(layout, type, rows, cols, rows));
    SET_LAYOUT(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, int32_t, batch);
    SET_LAYOUT(layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, (int64_t)rows *cols);
}

static scaled_operand draw_operand(generator *g, int mode, int lines, int k, int batch,
                                   bool is_e5m2) {
    int64_t blocks = divide_up(k, BLOCK), count = (int64_t)lines * k * batch;
    scaled_operand x = {mode, lines, k,
                        .scale_count = mode == BY_RUNS
                                           ? lines * blocks
                                           : divide_up(lines, BLOCK) * round_up(blocks, 4)};
    cudaDataType type = one_in(g, 4) || is_e5m2 ? CUDA_R_8F_E5M2 : CUDA_R_8F_E4M3;
    char codes[5], *bytes = malloc((size_t)count);
    for (int v = 0; v < 5; v++) encode(type, v - 2, &codes[v]);
    x.values = malloc((size_t)count);
    for (int64_t e = 0; e < count; e++) {
        x.values[e] = (int8_t)draw_between(g, -2, 2);
        bytes[e] = codes[x.values[e] + 2];
    }
    x.scales = malloc((size_t)(x.scale_count * batch) * sizeof(float));
    for (int64_t e = 0; e < x.scale_count * batch; e++)
        x.scales[e] = ldexpf(0x1p20f, (int)draw_between(g, 0, 3));
    x.on_device = device_copy(bytes, (size_t)count);
    x.scales_on_device = device_copy(x.scales, (size_t)(x.scale_count * batch) * sizeof(float));
    describe(&x.layout, type, k, lines, batch);
    free(bytes);
    return x;
}

static double scaled_value(const scaled_operand *x, int entry, int line, int k) {
    int64_t place = x->mode == BY_RUNS
                        ? (int64_t)(k / BLOCK) * x->lines + line
                        : line / BLOCK * round_up(divide_up(x->k, BLOCK), 4) + k / BLOCK;
    return (double)x->scales[x->mode == WHOLE ? 0 : entry * x->scale_count + place] *
           x->values[((int64_t)entry * x->lines + line) * x->k + k];
}

static void run_trial(uint64_t seed, int a_mode, int b_mode, bool are_e5m2) {
    generator g = {seed};
    int most = target == ON_GPU ? 2000 : 300, batch = one_in(&g, 4) ? 2 : 1;
    int m = (int)draw_size(&g, most), n = (int)draw_size(&g, most);
    if (a_mode == WHOLE) m = n = 96 + (int)(seed % 6) * 32;
    int k = (int)round_up(draw_between(&g, 1, 700), one_in(&g, 4) ? 1 : 16);
    scaled_operand a = draw_operand(&g, a_mode, m, k, batch, are_e5m2);
    scaled_operand b = draw_operand(&g, b_mode, n, k, batch, are_e5m2);
    size_t count = (size_t)m * n * batch;
    float *sums = malloc(count * sizeof *sums), alpha = 0x1p-40f, beta = (float)one_in(&g, 2);
    for (size_t e = 0; e < count; e++) sums[e] = (float)(e % 7);
    float *d = device_copy(sums, count * sizeof *sums);
    cublasLtMatrixLayoutOpaque_t of_d;
    describe(&of_d, CUDA_R_32F, m, n, batch);
    cublasLtMatmulDescOpaque_t desc;
    SUCCEEDS(cublasLtMatmulDescInit(&desc, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, CUBLAS_OP_T);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_A_SCALE_MODE, int32_t, a.mode);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_B_SCALE_MODE, int32_t, b.mode);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, void *, a.scales_on_device);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, void *, b.scales_on_device);
    /* Few SMs get wide tiles. */
    if (a_mode == WHOLE) SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, int32_t, 2);
    SUCCEEDS(cublasLtMatmul(LT, &desc, &alpha, a.on_device, &a.layout, b.on_device, &b.layout,
                            &beta, d, &of_d, d, &of_d, NULL, NULL, 0, NULL));
    fetch_bytes(sums, d, count * sizeof *sums);
    for (size_t e = 0; e < count; e += 1 + count / 3001) {
        int i = (int)(e % m), j = (int)(e / m % n), entry = (int)(e / m / n);
        double right = beta * (double)(e % 7);
        for (int t = 0; t < k; t++)
            right += alpha * scaled_value(&a, entry, i, t) * scaled_value(&b, entry, j, t);
        if (sums[e] != right)
            fail_msg("seed %d, %d x %d x %d: (%d, %d) is %g, not %g", (int)seed, m, n, k, i, j,
                     sums[e], right);
    }
    void *const owned[] = {sums, a.values, a.scales, b.values, b.scales};
    for (size_t i = 0; i < COUNT_OF(owned); i++) free(owned[i]);
    tidy_up(NULL);
}

TEST(block_scales_apply_to_their_own_lines_and_values_of_k) {
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 150U : 45U); seed++)
        run_trial(seed, seed % 3 == 1 ? BY_SQUARES : BY_RUNS, seed % 3 == 2 ? BY_SQUARES : BY_RUNS,
                  false);
}

/* They share the main loops of wide tiles. */
TEST(block_scales_leave_other_fp8_products_alone) {
    for (uint64_t seed = 0; seed < 12; seed++) run_trial(seed, WHOLE, WHOLE, false);
}

/* Only some of wgmma's tiles can take them. */
TEST(products_of_e5m2_by_e5m2_are_exact) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        int mode = seed < 6 ? WHOLE : BY_RUNS;
        run_trial(seed, mode, mode, true);
    }
}

int test_block_scales(void) {
    RUN_TESTS(TIDY_TEST(block_scales_apply_to_their_own_lines_and_values_of_k),
              TIDY_TEST(block_scales_leave_other_fp8_products_alone),
              TIDY_TEST(products_of_e5m2_by_e5m2_are_exact));
}
