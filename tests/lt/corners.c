/* Each refusal of cublasLtMatmul, which must leave D as it was; and what it must not read. */
#include "lt.h"

enum { ORDER = 16, ENTRIES = ORDER * ORDER, NOT_SUPPORTED = 15, INVALID = 7 };

typedef struct {
    cublasLtMatmulDescOpaque_t desc;
    cublasLtMatrixLayoutOpaque_t layouts[4];
    float *input, *d, alpha, beta;
} plain_call;

static plain_call make_call(float input) {
    plain_call c = {.alpha = 1, .beta = 1};
    float values[ENTRIES];
    for (int i = 0; i < ENTRIES; i++) values[i] = input;
    c.input = device_copy(values, sizeof values);
    c.d = device_copy(values, sizeof values);
    SUCCEEDS(cublasLtMatmulDescInit(&c.desc, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    for (int i = 0; i < 4; i++)
        SUCCEEDS(cublasLtMatrixLayoutInit(&c.layouts[i], CUDA_R_32F, ORDER, ORDER, ORDER));
    return c;
}

static int run(plain_call *c, const float *c_matrix) {
    return cublasLtMatmul(LT, &c->desc, &c->alpha, c->input, &c->layouts[0], c->input,
                          &c->layouts[1], &c->beta, c_matrix, &c->layouts[2], c->d, &c->layouts[3],
                          NULL, NULL, 0, NULL);
}

static void assert_d_holds(const plain_call *c, float expected) {
    float values[ENTRIES];
    fetch_bytes(values, c->d, sizeof values);
    for (int i = 0; i < ENTRIES; i++) assert_true(values[i] == expected);
}

TEST(bad_layouts_are_named) {
    static const struct {
        int layout, attribute, bytes, status;
        int64_t value;
        const char *words;
    } rows[] = {
        {3, CUBLASLT_MATRIX_LAYOUT_LD, 8, INVALID, 15,
         "Ddesc's ld is 15, but must be at least its rows, which are 16"},
        {0, CUBLASLT_MATRIX_LAYOUT_LD, 8, INVALID, -16, "Adesc's ld is -16, but must be 0 or more"},
        {0, CUBLASLT_MATRIX_LAYOUT_ORDER, 4, INVALID, -1, "Adesc's order is -1"},
        {0, CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, 4, INVALID, 3, "Adesc's batch mode is 3"},
        {1, CUBLASLT_GROUPED_MATRIX_LAYOUT_LD_ARRAY, 8, INVALID, 256,
         "Bdesc is grouped, so Ddesc must be too"},
        {3, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 4, INVALID, -1, "Ddesc's batch count is -1"},
        {1, CUBLASLT_MATRIX_LAYOUT_ROWS, 8, INVALID, 15,
         "op(B) is 15 x 16, but the other layouts make it 16 x 16"},
        {2, CUBLASLT_MATRIX_LAYOUT_COLS, 8, INVALID, -1, "Cdesc's cols is -1"},
        {3, CUBLASLT_MATRIX_LAYOUT_LD, 8, INVALID, INT64_MAX, "over 2^50 elements"},
        {0, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 4, INVALID, 0,
         "Adesc's batch count is 0, but the output's is 1"},
        {2, CUBLASLT_MATRIX_LAYOUT_ORDER, 4, INVALID, CUBLASLT_ORDER_ROW,
         "D is C, so they must have the same type and layout"},
        {2, CUBLASLT_MATRIX_LAYOUT_ORDER, 4, INVALID, CUBLASLT_ORDER_COL32,
         "D is C, so they must have the same type and layout"},
        {0, CUBLASLT_MATRIX_LAYOUT_TYPE, 4, NOT_SUPPORTED, 31, "a type that no routine takes"},
        {0, CUBLASLT_MATRIX_LAYOUT_TYPE, 4, NOT_SUPPORTED, CUDA_R_4F_E2M1, "do not go together"},
        {3, CUBLASLT_MATRIX_LAYOUT_TYPE, 4, NOT_SUPPORTED, CUDA_R_64F, "do not go together"},
        {3, CUBLASLT_MATRIX_LAYOUT_TYPE, 4, INVALID, 500, "no cudaDataType"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        plain_call c = make_call(2);
        SUCCEEDS(cublasLtMatrixLayoutSetAttribute(&c.layouts[rows[i].layout], rows[i].attribute,
                                                  &rows[i].value, rows[i].bytes));
        FAILS(run(&c, c.d), rows[i].status, rows[i].words);
        assert_d_holds(&c, 2);
    }
}

TEST(bad_descriptors_are_named) {
    static const struct {
        int attribute, value, status;
        const char *words;
    } rows[] = {
        {CUBLASLT_MATMUL_DESC_EPILOGUE, 3, INVALID, "EPILOGUE is 3"},
        {CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_BIAS, INVALID, "BIAS_POINTER is NULL"},
        {CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_GELU_AUX, INVALID,
         "EPILOGUE_AUX_LD is 0"},
        {CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, 90, INVALID, "no cublasComputeType_t"},
        {CUBLASLT_MATMUL_DESC_SCALE_TYPE, CUDA_R_64F, NOT_SUPPORTED, "scale type R_64F"},
        {CUBLASLT_MATMUL_DESC_TRANSA, 7, INVALID, "TRANSA is 7"},
        {CUBLASLT_MATMUL_DESC_TRANSB, 0x10000, INVALID, "TRANSB is 32767"},
        {CUBLASLT_MATMUL_DESC_POINTER_MODE, 5, INVALID, "POINTER_MODE is 5"},
        {CUBLASLT_MATMUL_DESC_TRANSC, CUBLAS_OP_T, NOT_SUPPORTED, "TRANSC is 1"},
        {CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0, NOT_SUPPORTED,
         "block scaling"},
        {CUBLASLT_MATMUL_DESC_B_SCALE_MODE, 7, NOT_SUPPORTED, "B_SCALE_MODE is 7"},
        {CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0,
         NOT_SUPPORTED, "needs FP8 or FP4"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        plain_call c = make_call(2);
        SET_MATMUL(&c.desc, rows[i].attribute, int32_t, rows[i].value);
        FAILS(run(&c, c.d), rows[i].status, rows[i].words);
        assert_d_holds(&c, 2);
    }
    plain_call c = make_call(2);
    REFUSED(run(&c, NULL), "C is NULL");
    REFUSED(cublasLtMatmul(LT, NULL, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
            "descriptor is NULL");
    REFUSED(cublasLtMatmul(LT, &c.desc, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0), "Adesc is NULL");
}

TEST(zero_scalars_hide_nans_and_the_handles_modes_play_no_part) {
    plain_call c = make_call(NAN);
    c.alpha = c.beta = 0;
    SET_MATMUL(&c.desc, CUBLASLT_MATMUL_DESC_EPILOGUE, int32_t, CUBLASLT_EPILOGUE_RELU_BIAS);
    SET_MATMUL(&c.desc, CUBLASLT_MATMUL_DESC_BIAS_POINTER, float *, make_call(5).input);
    SUCCEEDS(cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE));
    SUCCEEDS(run(&c, c.d));
    assert_d_holds(&c, 5);
}

static void set_sizes(cublasLtMatrixLayout_t layout, int rows, int cols, int leading) {
    SUCCEEDS(cublasLtMatrixLayoutInit(layout, CUDA_R_32F, rows, cols, leading));
}

/* PyTorch passes an ld of 1 for a transposed row. */
TEST(one_column_takes_any_leading_dimension) {
    for (int leading = -1; leading <= 1; leading++) {
        plain_call c = make_call(2);
        c.beta = 0;
        set_sizes(&c.layouts[0], ENTRIES, 1, leading);
        set_sizes(&c.layouts[1], 1, 1, leading);
        set_sizes(&c.layouts[2], ENTRIES, 1, leading);
        set_sizes(&c.layouts[3], ENTRIES, 1, leading);
        SUCCEEDS(run(&c, NULL));
        assert_d_holds(&c, 4);
    }
}

TEST(c_with_no_leading_dimension_is_a_bias) {
    static const float bias[ORDER] = {1, 2, 3, [ORDER - 1] = 9};
    for (int by_rows = 0; by_rows < 2; by_rows++) {
        plain_call c = make_call(2);
        set_sizes(&c.layouts[2], ORDER, ORDER, 0);
        SET_LAYOUT(&c.layouts[2], CUBLASLT_MATRIX_LAYOUT_ORDER, int32_t, by_rows);
        SUCCEEDS(run(&c, device_copy(bias, sizeof bias)));
        float d[ENTRIES];
        fetch_bytes(d, c.d, sizeof d);
        for (int i = 0; i < ENTRIES; i++)
            assert_true(d[i] == 4 * ORDER + bias[by_rows ? i / ORDER : i % ORDER]);
    }
}

TEST(the_scale_of_c_applies_to_a_wide_c) {
    enum { DEPTH = 128, E4M3_ONE = 0x38 };
    char bytes[ORDER * DEPTH];
    plain_call c = make_call(1);
    c.input = device_copy(memset(bytes, E4M3_ONE, sizeof bytes), sizeof bytes);
    for (int i = 0; i < 2; i++)
        SUCCEEDS(cublasLtMatrixLayoutInit(&c.layouts[i], CUDA_R_8F_E4M3, DEPTH, ORDER, DEPTH));
    SET_MATMUL(&c.desc, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, CUBLAS_OP_T);
    SET_MATMUL(&c.desc, CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, float *, make_call(10).input);
    SUCCEEDS(run(&c, c.d));
    assert_d_holds(&c, 138);
}

static int logged_calls;
static bool has_run_fp8;

static void note_fp8_kernels(int level, const char *function, const char *line) {
    (void)level;
    logged_calls += strcmp(function, "cublasLtMatmul") == 0;
    has_run_fp8 |= strstr(line, "_fp8") != NULL;
}

/* 16 * 16 + 127 / 2^12 needs 21 bits, and FP8's tensor cores keep 13. */
TEST(pedantic_fp8_is_summed_in_fp32) {
    enum { DEPTH = 128, E4M3_SIXTEEN = 0x58, E4M3_SIXTY_FOURTH = 0x08, COMPUTATIONS = 2 };
    char bytes[ORDER * DEPTH];
    for (int e = 0; e < ORDER * DEPTH; e++) bytes[e] = e % DEPTH ? E4M3_SIXTY_FOURTH : E4M3_SIXTEEN;
    plain_call c = make_call(0);
    c.input = device_copy(bytes, sizeof bytes);
    for (int i = 0; i < 2; i++)
        SUCCEEDS(cublasLtMatrixLayoutInit(&c.layouts[i], CUDA_R_8F_E4M3, DEPTH, ORDER, DEPTH));
    SUCCEEDS(cublasLtMatmulDescInit(&c.desc, CUBLAS_COMPUTE_32F_PEDANTIC, CUDA_R_32F));
    SET_MATMUL(&c.desc, CUBLASLT_MATMUL_DESC_TRANSA, int32_t, CUBLAS_OP_T);
    SUCCEEDS(cublasLtLoggerSetCallback(note_fp8_kernels) || cublasLtLoggerSetMask(COMPUTATIONS));
    int status = run(&c, c.d);
    SUCCEEDS(cublasLtLoggerSetCallback(NULL) || cublasLtLoggerSetMask(0) || status);
    assert_true(logged_calls == 1 && !has_run_fp8);
    assert_d_holds(&c, 256 + 127 * 0x1p-12F);
}

TEST(the_relu_mask_is_set_at_zero) {
    plain_call c = make_call(0);
    uint8_t mask[ENTRIES / 8] = {0}, *on_device = device_copy(mask, sizeof mask);
    SET_MATMUL(&c.desc, CUBLASLT_MATMUL_DESC_EPILOGUE, int32_t, CUBLASLT_EPILOGUE_RELU_AUX);
    SET_MATMUL(&c.desc, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, uint8_t *, on_device);
    SET_MATMUL(&c.desc, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, int64_t, ORDER);
    SUCCEEDS(run(&c, c.d));
    fetch_bytes(mask, on_device, sizeof mask);
    for (size_t i = 0; i < sizeof mask; i++) assert_int_equal(mask[i], 0xFF);
}

int test_corners(void) {
    RUN_TESTS(TIDY_TEST(one_column_takes_any_leading_dimension),
              TIDY_TEST(c_with_no_leading_dimension_is_a_bias),
              TIDY_TEST(the_scale_of_c_applies_to_a_wide_c),
              TIDY_TEST(pedantic_fp8_is_summed_in_fp32), TIDY_TEST(the_relu_mask_is_set_at_zero),
              TIDY_TEST(bad_layouts_are_named), TIDY_TEST(bad_descriptors_are_named),
              TIDY_TEST(zero_scalars_hide_nans_and_the_handles_modes_play_no_part));
}
