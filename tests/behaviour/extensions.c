/* Uses of the extensions that the numerical suite does not draw. */
#include "behaviour.h"

#include <cublas_v2.h>

TEST(groups_have_their_own_shapes_and_scalars) {
    float *c[] = {FLOATS(1), FLOATS(1, 1), FLOATS(2, 2)};
    const float **a = ON_DEVICE(const float *, FLOATS(1, 2, 3), FLOATS(1, 2), FLOATS(3, 4));
    const float **b = ON_DEVICE(const float *, FLOATS(1, 10, 100), FLOATS(5), FLOATS(6));
    int lda[] = {3, 2};
    for (int round = 0; round < 2; round++, lda[1] = 1)
        assert_int_equal(cublasSgemmGroupedBatched(
                             handle, (cublasOperation_t[]){T, N}, (cublasOperation_t[]){N, T},
                             (int[]){1, 2}, (int[]){1, 1}, (int[]){3, 1}, (float[]){1, 2}, a, lda,
                             b, (int[]){3, 1}, (float[]){1000, -1},
                             device_copy((void *)c, sizeof c), (int[]){1, 2}, 2, (int[]){1, 2}),
                         round ? CUBLAS_STATUS_INVALID_VALUE : 0);
    EXPECT(c[0], 1321);
    EXPECT(c[1], 9, 19);
    EXPECT(c[2], 34, 46);
}

TEST(geam_and_dgmm_work_in_place) {
    float *c = FLOATS(1, 2, 3, 4);
    SUCCEEDS(cublasSgeam(handle, N, T, 2, 2, HOST(10), c, 2, HOST(1), FLOATS(5, 6, 7, 8), 2, c, 2));
    EXPECT(c, 15, 27, 36, 48);
    SUCCEEDS(cublasSdgmm(handle, CUBLAS_SIDE_RIGHT, 2, 2, c, 2, FLOATS(1, -1), 1, c, 2));
    EXPECT(c, 15, 27, -36, -48);
}

TEST(geam_takes_no_beta_for_zero) {
    float *c = filled(4, 9);
    SUCCEEDS(cublasSgeam(handle, T, N, 2, 2, HOST(1), FLOATS(1, 2, 3, 4), 2, NULL, NULL, 2, c, 2));
    EXPECT(c, 1, 3, 2, 4);
}

TEST(byte_products_round_and_saturate_as_cublas_does) {
    /* A, A_bias, B_bias, C_bias, C_mult and C_shift, with B = 7; then C. */
    static const int rows[][7] = {
        {10, 0, 0, 0, 1, 0, 70},   {10, 2, 0, 0, 1, 0, 56},    {10, 0, 3, 0, 1, 0, 40},
        {10, 0, 0, 5, 3, 1, 113},  {10, 0, 0, 0, 1, 2, 18},    {10, 0, 0, -1, 1, 2, 17},
        {100, 0, 0, 0, 1, 0, 255}, {10, -20, 0, 0, 1, 0, 210}, {10, 20, 0, 0, 1, 0, 0}};
    uint8_t *c = device_bytes(4), found[4];
    for (const int(*r)[7] = rows; r < rows + COUNT_OF(rows); r++) {
        SUCCEEDS(cublasUint8gemmBias(handle, N, N, N, 1, 1, 1, ON_DEVICE(uint8_t, (*r)[0]), (*r)[1],
                                     1, ON_DEVICE(uint8_t, 7), (*r)[2], 1, c, (*r)[3], 1, (*r)[4],
                                     (*r)[5]));
        fetch_bytes(found, c, 1);
        assert_int_equal(found[0], (*r)[6]);
    }
    SUCCEEDS(cublasUint8gemmBias(handle, T, N, T, 2, 2, 3, ON_DEVICE(uint8_t, 1, 2, 3, 99, 4, 5, 6),
                                 0, 4, ON_DEVICE(uint8_t, 1, 0, 0, 0, 1, 1), 0, 3, c, 0, 2, 1, 0));
    fetch_bytes(found, c, 4);
    assert_memory_equal(found, ((uint8_t[]){1, 5, 4, 11}), 4);
}

int test_extensions(void) {
    RUN_TESTS(TIDY_TEST(groups_have_their_own_shapes_and_scalars),
              TIDY_TEST(geam_and_dgmm_work_in_place), TIDY_TEST(geam_takes_no_beta_for_zero),
              TIDY_TEST(byte_products_round_and_saturate_as_cublas_does));
}
