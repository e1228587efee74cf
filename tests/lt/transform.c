#include "lt.h"

static void run_trial(uint64_t seed) {
    static const cudaDataType real_types[] = {
        CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_8I, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2};
    generator g = {seed};
    bool is_complex = one_in(&g, 5);
    int64_t m = draw_size(&g, 90), n = draw_size(&g, 90), batch = draw_between(&g, 1, 3);
    cudaDataType scale = is_complex ? CUDA_C_32F : CUDA_R_32F;
    cublasOperation_t ops[] = {(cublasOperation_t)draw_between(&g, 0, 2),
                               (cublasOperation_t)draw_between(&g, 0, 2), CUBLAS_OP_N};
    int mode = (int)draw_between(&g, 0, 2);
    stored x[3], factors[2];
    for (int i = 0; i < 3; i++)
        x[i] = draw_stored(
            &g, is_complex ? CUDA_C_32F : real_types[draw_bits(&g) % COUNT_OF(real_types)],
            ops[i] ? n : m, ops[i] ? m : n, batch, true);
    for (int i = 0; i < 2; i++) factors[i] = draw_stored(&g, scale, mode == 2 ? m : 1, 1, 1, false);
    spoil(&x[2]);

    cublasLtMatrixTransformDesc_t desc;
    SUCCEEDS(cublasLtMatrixTransformDescCreate(&desc, scale));
    SUCCEEDS(cublasLtMatrixTransformDescSetAttribute(desc, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA,
                                                     &ops[0], 4));
    SUCCEEDS(cublasLtMatrixTransformDescSetAttribute(desc, CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB,
                                                     &ops[1], 4));
    SUCCEEDS(cublasLtMatrixTransformDescSetAttribute(
        desc, CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE, &mode, 4));
    SUCCEEDS(cublasLtMatrixTransform(LT, desc, mode ? factors[0].on_device : factors[0].before,
                                     x[0].argument, &x[0].layout,
                                     mode ? factors[1].on_device : factors[1].before, x[1].argument,
                                     &x[1].layout, x[2].argument, &x[2].layout, NULL));
    SUCCEEDS(cublasLtMatrixTransformDescDestroy(desc));

    assert_true(fetch_stored(&x[2]));
    for (int64_t e = 0; e < batch * m * n; e++) {
        int64_t i = e % m, j = e / m % n, entry = e / (m * n);
        wide terms[2];
        for (int t = 0; t < 2; t++)
            terms[t] = times(entry_under(&factors[t], 0, 0, i, 0),
                             entry_under(&x[t], ops[t], entry, i, j));
        if (!could_be(x[2].type, entry_in(&x[2], x[2].after, entry, i, j), terms[0] + terms[1],
                      0x1p-21 * (magnitude(terms[0]) + magnitude(terms[1]))))
            fail_msg("seed %d is wrong at (%d, %d)", (int)seed, (int)i, (int)j);
    }
    for (int i = 0; i < 3; i++) free_stored(&x[i]);
    free_stored(&factors[0]);
    free_stored(&factors[1]);
    tidy_up(NULL);
}

TEST(transforms_agree_with_the_oracle) {
    for (uint64_t seed = 0; seed < 200; seed++) run_trial(seed);
}

static void convert(const void *from, cudaDataType from_type, void *to, cudaDataType to_type,
                    int count) {
    cublasLtMatrixTransformDescOpaque_t desc;
    cublasLtMatrixLayoutOpaque_t in, out;
    size_t bytes = (size_t)count * (size_t)facts_of(to_type)->size;
    void *result = device_bytes(bytes);
    SUCCEEDS(cublasLtMatrixTransformDescInit(&desc, CUDA_R_32F));
    SUCCEEDS(cublasLtMatrixLayoutInit(&in, from_type, count, 1, count));
    SUCCEEDS(cublasLtMatrixLayoutInit(&out, to_type, count, 1, count));
    SUCCEEDS(cublasLtMatrixTransform(
        LT, &desc, &(float){1},
        device_copy(from, (size_t)count * (size_t)facts_of(from_type)->size), &in, &(float){0},
        NULL, NULL, result, &out, NULL));
    fetch_bytes(to, result, bytes);
}

TEST(each_fp8_value_widens_exactly) {
    char codes[256];
    float values[256];
    for (int i = 0; i < 256; i++) codes[i] = (char)i;
    for (cudaDataType type = CUDA_R_8F_E4M3; type <= CUDA_R_8F_E5M2; type++) {
        convert(codes, type, values, CUDA_R_32F, 256);
        for (int i = 0; i < 256; i++) {
            double right = creal(decode(type, &codes[i]));
            assert_true(isnan(right)
                            ? isnan(values[i])
                            : values[i] == right && !signbit(values[i]) == !signbit(right));
        }
    }
}

TEST(one_byte_outputs_round_to_even_and_saturate) {
    const float values[] = {1,   1.0625F, 1.1875F,  448,      1e9F, -INFINITY,
                            NAN, 0x1p-9F, 0x1p-10F, 0x3p-10F, 2.5F, -3.5F};
    enum { COUNT = COUNT_OF(values) };
    uint8_t got[COUNT];
    convert(values, CUDA_R_32F, got, CUDA_R_8F_E4M3, COUNT);
    assert_memory_equal(
        got, ((uint8_t[]){0x38, 0x38, 0x3A, 0x7E, 0x7E, 0xFE, 0x7F, 1, 0, 2, 0x42, 0xC6}), COUNT);
    convert(values, CUDA_R_32F, got, CUDA_R_8F_E5M2, COUNT);
    assert_memory_equal(
        got, ((uint8_t[]){0x3C, 0x3C, 0x3D, 0x5F, 0x7B, 0xFB, 0x7F, 0x18, 0x14, 0x1A, 0x41, 0xC3}),
        COUNT);
    convert(values, CUDA_R_32F, got, CUDA_R_8I, COUNT);
    assert_memory_equal(got, ((int8_t[]){1, 1, 1, 127, 127, -128, 0, 0, 0, 0, 2, -4}), COUNT);
    memset(got, 1, sizeof got);
    convert(values, CUDA_C_32F, got, CUDA_C_8I, COUNT / 2);
    assert_memory_equal(got, ((int8_t[]){1, 1, 1, 127, 127, -128, 0, 0, 0, 0, 2, -4}), COUNT);
}

int test_transform(void) {
    RUN_TESTS(TIDY_TEST(transforms_agree_with_the_oracle), TIDY_TEST(each_fp8_value_widens_exactly),
              TIDY_TEST(one_byte_outputs_round_to_even_and_saturate));
}
