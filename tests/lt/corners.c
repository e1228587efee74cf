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
    c.input = device_copy(values, sizeof values), c.d = device_copy(values, sizeof values);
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
        {0, CUBLASLT_MATRIX_LAYOUT_LD, 8, INVALID, 15,
         "Adesc's ld is 15, but must be at least its rows, which are 16"},
        {1, CUBLASLT_MATRIX_LAYOUT_ROWS, 8, INVALID, 15,
         "op(B) is 15 x 16, but the other layouts make it 16 x 16"},
        {2, CUBLASLT_MATRIX_LAYOUT_COLS, 8, INVALID, -1, "Cdesc's cols is -1"},
        {3, CUBLASLT_MATRIX_LAYOUT_LD, 8, INVALID, INT64_MAX, "over 2^50 elements"},
        {0, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 4, INVALID, 2,
         "Adesc's batch count is 2, but the output's is 1"},
        {2, CUBLASLT_MATRIX_LAYOUT_ORDER, 4, INVALID, CUBLASLT_ORDER_ROW,
         "D is C, so they must have the same type and layout"},
        {0, CUBLASLT_MATRIX_LAYOUT_ORDER, 4, NOT_SUPPORTED, CUBLASLT_ORDER_COL32, "tiled orders"},
        {1, CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET, 8, NOT_SUPPORTED, 1024, "plane offset"},
        {0, CUBLASLT_MATRIX_LAYOUT_TYPE, 4, NOT_SUPPORTED, 33, "no FP4"},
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
        {CUBLASLT_MATMUL_DESC_SCALE_TYPE, CUDA_R_64F, NOT_SUPPORTED, "scale type 1"},
        {CUBLASLT_MATMUL_DESC_TRANSC, CUBLAS_OP_T, NOT_SUPPORTED, "TRANSC is 1"},
        {CUBLASLT_MATMUL_DESC_A_SCALE_MODE, CUBLASLT_MATMUL_MATRIX_SCALE_VEC32_UE8M0, NOT_SUPPORTED,
         "block scaling"}};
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

int test_corners(void) {
    RUN_TESTS(TIDY_TEST(bad_layouts_are_named), TIDY_TEST(bad_descriptors_are_named),
              TIDY_TEST(zero_scalars_hide_nans_and_the_handles_modes_play_no_part));
}
