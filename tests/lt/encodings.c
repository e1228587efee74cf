/* One-byte block scales, FP4, tiled orders and planar complex numbers. */
#include "coded.h"

enum { A, B, C, D, OPERANDS, SAMPLES = 150 };

typedef struct {
    uint64_t seed;
    generator g;
    coded x[OPERANDS];
    cublasComputeType_t compute;
    cudaDataType scale_type;
    value alpha, beta;
    bool has_relu;
    double d_scale;
} trial;

/* A few trials outgrow 4 MiB of scratch, in D or in k. */
static trial start_trial(uint64_t seed) {
    trial t = {seed, {seed}, .compute = CUBLAS_COMPUTE_32F, .scale_type = CUDA_R_32F, .d_scale = 1};
    int most = target == ON_GPU ? 500 : 150;
    int64_t m = draw_size(&t.g, most), n = draw_size(&t.g, most), k = draw_size(&t.g, 300);
    int64_t batch = one_in(&t.g, 3) ? 2 : 1;
    if (seed % 20 == 7) {
        m = n = 531;
        k = 9;
    }
    if (seed == 8) {
        m = 200;
        n = 2;
        k = 6000;
    }
    for (int i = 0; i < OPERANDS; i++)
        t.x[i] = (coded){.rows = i == B ? k : m,
                         .cols = i == A ? k : n,
                         .batch = batch,
                         .op = i <= B ? (cublasOperation_t)draw_between(&t.g, 0, 2) : CUBLAS_OP_N,
                         .order = one_in(&t.g, 4),
                         .is_a = i == A,
                         .is_aligned = one_in(&t.g, 2)};
    t.alpha = ONE_OF(&t.g, 1, 1, 1, 2, -1, 0);
    t.beta = ONE_OF(&t.g, 0, 0, 1, -2);
    return t;
}

static value right_entry(const trial *t, int64_t entry, int64_t i, int64_t j) {
    const coded *x = t->x;
    value y = t->alpha * coded_sum(&x[A], &x[B], entry, i, j) +
              t->beta * coded_entry(&x[C], entry, i, j) * coded_scale(&x[C], entry, i, j);
    return t->d_scale * (t->has_relu ? fmax(creal(y), 0) : y);
}

static void check_entry(const trial *t, const coded *d, int64_t entry, int64_t i, int64_t j) {
    value right = right_entry(t, entry, i, j);
    if (d->scale_mode) {
        int64_t length = block_length(d->scale_mode), first = round_down(i, length);
        double most = 0;
        for (int64_t row = first; row < smaller(first + length, d->rows); row++)
            most = fmax(most, fabs(creal(right_entry(t, entry, row, j))));
        double scale = output_scale(d, most);
        if (coded_scale(d, entry, i, j) != scale)
            fail_msg("seed %d: the scale of (%d, %d) is %g, not %g", (int)t->seed, (int)i, (int)j,
                     coded_scale(d, entry, i, j), scale);
        right = scale == 0 ? 0 : (float)creal(right) * (1 / (float)scale);
    }
    if (coded_entry(d, entry, i, j) != nearest_in(d->type, right))
        fail_msg("seed %d: (%d, %d) is %g, not %g", (int)t->seed, (int)i, (int)j,
                 creal(coded_entry(d, entry, i, j)), creal(right));
}

static cublasLtMatmulDescOpaque_t descriptor_of(const trial *t) {
    static const int modes[] = {CUBLASLT_MATMUL_DESC_A_SCALE_MODE,
                                CUBLASLT_MATMUL_DESC_B_SCALE_MODE,
                                CUBLASLT_MATMUL_DESC_C_SCALE_MODE,
                                CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE},
                     pointers[] = {CUBLASLT_MATMUL_DESC_A_SCALE_POINTER,
                                   CUBLASLT_MATMUL_DESC_B_SCALE_POINTER,
                                   CUBLASLT_MATMUL_DESC_C_SCALE_POINTER,
                                   CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER};
    cublasLtMatmulDescOpaque_t desc;
    SUCCEEDS(cublasLtMatmulDescInit(&desc, t->compute, t->scale_type));
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, t->x[A].op);
    SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_TRANSB, int32_t, t->x[B].op);
    if (t->has_relu)
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_EPILOGUE, int32_t, CUBLASLT_EPILOGUE_RELU);
    if (t->d_scale != 1)
        SET_MATMUL(&desc, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, void *,
                   device_copy(&(float){(float)t->d_scale}, sizeof(float)));
    for (int i = 0; i < OPERANDS; i++) {
        SET_MATMUL(&desc, modes[i], int32_t, t->x[i].scale_mode);
        SET_MATMUL(&desc, pointers[i], void *, t->x[i].scales.on_device);
    }
    return desc;
}

static void run_trial(trial *t) {
    cublasLtMatrixLayoutOpaque_t layouts[OPERANDS];
    coded *x = t->x;
    for (int i = 0; i < OPERANDS; i++) {
        draw_coded(&t->g, &x[i]);
        send_coded(&x[i], 1);
        layouts[i] = layout_of(&x[i]);
    }
    cublasLtMatmulDescOpaque_t desc = descriptor_of(t);
    value scalars[2];
    encode(t->scale_type, t->alpha, (char *)&scalars[0]);
    encode(t->scale_type, t->beta, (char *)&scalars[1]);
    bool captures = target != ON_CPU && t->seed % 4 == 1;
    cudaStream_t stream = captures ? captured_stream() : NULL;
    SUCCEEDS(cublasLtMatmul(LT, &desc, &scalars[0], x[A].data.on_device, &layouts[A],
                            x[B].data.on_device, &layouts[B], &scalars[1], x[C].data.on_device,
                            &layouts[C], x[D].data.on_device, &layouts[D], NULL, NULL, 0, stream));
    if (captures) end_capture();
    coded d = fetched(&x[D]);
    check_entry(t, &d, d.batch - 1, d.rows - 1, d.cols - 1);
    for (int n = 0; n < (d.scale_mode ? SAMPLES / 10 : SAMPLES); n++)
        check_entry(t, &d, draw_between(&t->g, 0, d.batch - 1), draw_between(&t->g, 0, d.rows - 1),
                    draw_between(&t->g, 0, d.cols - 1));
    free_coded(&d);
    for (int i = 0; i < OPERANDS; i++) free_coded(&x[i]);
    tidy_up(NULL);
}

static uint64_t trials(void) { return target == ON_GPU ? 120 : 30; }

static void draw_narrow_output(trial *t, coded *x, bool is_fp4) {
    x->type = ONE_OF(&t->g, CUDA_R_32F, CUDA_R_16BF, CUDA_R_16F);
    if (one_in(&t->g, 2)) return;
    x->type = is_fp4 ? CUDA_R_4F_E2M1 : ONE_OF(&t->g, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2);
    x->scale_mode = is_fp4 ? ONE_OF(&t->g, NVFP4_SCALES, NVFP4_SCALES, UE5M3_SCALES) : MX_SCALES;
    if (!is_fp4 || x != &t->x[D]) return;
    x->order = CUBLASLT_ORDER_COL;
    x->is_aligned = true;
    t->d_scale = 0.25;
}

TEST(one_byte_scales_apply_to_their_blocks_and_are_chosen_for_outputs) {
    for (uint64_t seed = 0; seed < 2 * trials(); seed++) {
        trial t = start_trial(seed);
        bool is_fp4 = one_in(&t.g, 2);
        for (int i = A; i <= B; i++) {
            t.x[i].type = is_fp4 ? CUDA_R_4F_E2M1 : ONE_OF(&t.g, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2);
            t.x[i].scale_mode =
                is_fp4 ? ONE_OF(&t.g, NVFP4_SCALES, NVFP4_SCALES, UE5M3_SCALES, MX_SCALES)
                       : ONE_OF(&t.g, MX_SCALES, PACKED_32_SCALES, PACKED_128_SCALES);
        }
        draw_narrow_output(&t, &t.x[C], is_fp4);
        draw_narrow_output(&t, &t.x[D], is_fp4);
        t.has_relu = one_in(&t.g, 4);
        run_trial(&t);
    }
}

TEST(each_entry_of_a_batch_can_have_its_own_scale) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        trial t = start_trial(seed);
        for (int i = 0; i < OPERANDS; i++) {
            t.x[i].type = i <= B ? CUDA_R_8F_E4M3 : CUDA_R_32F;
            t.x[i].scale_mode = i == D ? 0 : SCALE_FOR_EACH_ENTRY;
            t.x[i].batch = 3;
        }
        run_trial(&t);
    }
}

TEST(one_matrix_serves_a_batch_with_its_block_scales) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        trial t = start_trial(seed);
        t.alpha = 1;
        for (int i = 0; i < OPERANDS; i++) {
            t.x[i].type = i <= B ? CUDA_R_8F_E4M3 : CUDA_R_32F;
            t.x[i].scale_mode = i > B ? 0 : seed % 2 ? MX_SCALES : SCALES_BY_RUNS;
            t.x[i].batch = i == (int)(seed / 2) ? 1 : 3;
        }
        run_trial(&t);
    }
}

/* Half of the trials have the orders that cuBLAS asks for. */
TEST(tiled_orders_multiply) {
    for (uint64_t seed = 0; seed < trials(); seed++) {
        trial t = start_trial(seed);
        cudaDataType output = ONE_OF(&t.g, CUDA_R_32I, CUDA_R_32I, CUDA_R_8I);
        t.compute = CUBLAS_COMPUTE_32I;
        t.scale_type = output == CUDA_R_32I ? CUDA_R_32I : CUDA_R_32F;
        t.has_relu = output == CUDA_R_8I && one_in(&t.g, 2);
        for (int i = 0; i < OPERANDS; i++) {
            t.x[i].type = i <= B ? CUDA_R_8I : output;
            t.x[i].order = (int)draw_between(&t.g, 0, CUBLASLT_ORDER_COL32_2R_4R4);
            if (seed % 2) continue;
            t.x[i].op = i == B ? CUBLAS_OP_T : CUBLAS_OP_N;
            t.x[i].order =
                i == B ? ONE_OF(&t.g, CUBLASLT_ORDER_COL4_4R2_8C, CUBLASLT_ORDER_COL32_2R_4R4)
                       : CUBLASLT_ORDER_COL32;
        }
        run_trial(&t);
    }
}

TEST(planar_complex_numbers_multiply) {
    for (uint64_t seed = 0; seed < trials(); seed++) {
        trial t = start_trial(seed);
        cudaDataType input = ONE_OF(&t.g, CUDA_C_16F, CUDA_C_16BF, CUDA_C_32F, CUDA_C_64F);
        t.scale_type = input == CUDA_C_64F ? CUDA_C_64F : CUDA_C_32F;
        t.compute = input == CUDA_C_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
        t.alpha *= one_in(&t.g, 2) ? I : 1;
        t.beta *= one_in(&t.g, 2) ? 1 + I : 1;
        for (int i = 0; i < OPERANDS; i++) {
            t.x[i].type = i <= B || one_in(&t.g, 2) ? input : t.scale_type;
            t.x[i].is_planar = seed % 2 || one_in(&t.g, 2);
        }
        run_trial(&t);
    }
}

/* C = 2 op(A) - op(B) */
static void transform_trial(uint64_t seed) {
    generator g = {seed};
    bool is_complex = seed % 3 == 0;
    int64_t side = seed == 7 ? 400 : 0, batch = draw_between(&g, 1, 2);
    int64_t m = side + draw_size(&g, 100), n = side + draw_size(&g, 100);
    coded x[3];
    cublasLtMatrixLayoutOpaque_t layouts[3];
    for (int i = 0; i < 3; i++) {
        x[i] = (coded){is_complex ? ONE_OF(&g, CUDA_C_16F, CUDA_C_32F, CUDA_C_64F)
                                  : ONE_OF(&g, CUDA_R_8I, CUDA_R_32I, CUDA_R_32F, CUDA_R_8F_E4M3),
                       m,
                       n,
                       batch,
                       .order = (int)draw_between(&g, 0, CUBLASLT_ORDER_COL32_2R_4R4),
                       .op = i == C ? CUBLAS_OP_N : (cublasOperation_t)draw_between(&g, 0, 2),
                       .is_planar = is_complex && one_in(&g, 2)};
        x[i].is_aligned = x[i].is_planar;
        draw_coded(&g, &x[i]);
        send_coded(&x[i], 1);
        layouts[i] = layout_of(&x[i]);
        /* A transform counts the stride of planes in complex entries. */
        if (x[i].is_planar)
            SET_LAYOUT(&layouts[i], CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t,
                       x[i].stride / 2);
    }
    cublasLtMatrixTransformDescOpaque_t desc;
    SUCCEEDS(cublasLtMatrixTransformDescInit(&desc, CUDA_R_32F));
    for (int i = A; i <= B; i++)
        SUCCEEDS(cublasLtMatrixTransformDescSetAttribute(
            &desc, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA + i, &x[i].op, sizeof x[i].op));
    SUCCEEDS(cublasLtMatrixTransform(LT, &desc, &(float){2}, x[A].data.on_device, &layouts[A],
                                     &(float){-1}, x[B].data.on_device, &layouts[B],
                                     x[C].data.on_device, &layouts[C], NULL));
    coded c = fetched(&x[C]);
    for (int64_t e = 0; e < batch * m * n; e++) {
        int64_t entry = e / m / n, i = e % m, j = e / m % n;
        if (coded_entry(&c, entry, i, j) !=
            2 * coded_entry(&x[A], entry, i, j) - coded_entry(&x[B], entry, i, j))
            fail_msg("seed %d is wrong at (%d, %d)", (int)seed, (int)i, (int)j);
    }
    free_coded(&c);
    for (int i = 0; i < 3; i++) free_coded(&x[i]);
    tidy_up(NULL);
}

TEST(transforms_reach_tiled_orders_and_planes) {
    for (uint64_t seed = 0; seed < 60; seed++) transform_trial(seed);
}

int test_encodings(void) {
    RUN_TESTS(TIDY_TEST(one_byte_scales_apply_to_their_blocks_and_are_chosen_for_outputs),
              TIDY_TEST(each_entry_of_a_batch_can_have_its_own_scale),
              TIDY_TEST(one_matrix_serves_a_batch_with_its_block_scales),
              TIDY_TEST(tiled_orders_multiply), TIDY_TEST(planar_complex_numbers_multiply),
              TIDY_TEST(transforms_reach_tiled_orders_and_planes));
}
