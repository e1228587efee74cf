/* Uses of the extensions that the numerical suite does not draw. */
#include "behaviour.h"
#include "cli/random.h"
#include "kernels.h"

#include <cublas_v2.h>
#include <stdlib.h>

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

typedef struct {
    uint8_t *host, *device;
    bool is_transposed;
    int leading;
    size_t bytes;
} byte_matrix;

static byte_matrix draw_bytes(generator *g, int rows, int cols) {
    byte_matrix m = {.is_transposed = one_in(g, 2)};
    m.leading = (m.is_transposed ? cols : rows) + (int)draw_between(g, 1, 3);
    m.bytes = (size_t)m.leading * (size_t)(m.is_transposed ? rows : cols) + 1;
    m.host = malloc(m.bytes);
    for (size_t e = 0; e < m.bytes; e++) m.host[e] = (uint8_t)draw_bits(g);
    m.device = device_copy(m.host, m.bytes);
    return m;
}

static uint8_t *byte_at(const byte_matrix *m, int i, int j) {
    return &m->host[m->is_transposed ? j + i * m->leading : i + j * m->leading];
}

/* The shift leaves most results between 0 and 255. */
static void try_byte_product(generator g, int m, int n, int k) {
    byte_matrix a = draw_bytes(&g, m, k), b = draw_bytes(&g, k, n), c = draw_bytes(&g, m, n);
    int a_zero = (int)draw_between(&g, 110, 145), b_zero = (int)draw_between(&g, 110, 145);
    int shift = k > 1000 ? 17 : 12, c_bias = 40 << shift;
    SUCCEEDS(cublasUint8gemmBias(handle, a.is_transposed, b.is_transposed, c.is_transposed, m, n, k,
                                 a.device, a_zero, a.leading, b.device, b_zero, b.leading, c.device,
                                 c_bias, c.leading, 3, shift));
    for (int e = 0; e < m * n; e++) {
        int64_t sum = c_bias;
        for (int l = 0; l < k; l++)
            sum += (int64_t)(*byte_at(&a, e % m, l) - a_zero) * (*byte_at(&b, l, e / m) - b_zero);
        *byte_at(&c, e % m, e / m) =
            (uint8_t)clamp((3 * sum + (1 << (shift - 1))) >> shift, 0, 255);
    }
    uint8_t *found = malloc(c.bytes);
    fetch_bytes(found, c.device, c.bytes);
    assert_memory_equal(found, c.host, c.bytes);
    free(found);
    free(a.host);
    free(b.host);
    free(c.host);
}

TEST(byte_products_of_any_layout_are_exact) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        generator g = {~seed};
        int m = (int)draw_between(&g, 1, 150), n = (int)draw_between(&g, 1, 150);
        int k = seed ? (int)draw_between(&g, 1, 200) : 0;
        watch_kernels();
        try_byte_product(g, m, n, k);
        usable_capability() >= 70 ? assert_kernel_ran("quantised")
                                  : assert_kernel_never_ran("quantised");
    }
    watch_kernels();
    try_byte_product((generator){1}, 5, 9, 20000);
    assert_kernel_never_ran("quantised");
}

int test_extensions(void) {
    RUN_TESTS(TIDY_TEST(groups_have_their_own_shapes_and_scalars),
              TIDY_TEST(geam_and_dgmm_work_in_place), TIDY_TEST(geam_takes_no_beta_for_zero),
              TIDY_TEST(byte_products_of_any_layout_are_exact),
              TIDY_TEST(byte_products_round_and_saturate_as_cublas_does));
}
