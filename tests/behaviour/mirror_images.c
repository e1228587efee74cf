/* Sums of a matrix and a mirror image, at sizes of several tiles. */
#include "behaviour.h"
#include "cli/random.h"
#include "cuda/plan/cost/steering.h"
#include "kernels.h"
#include "values.h"

#include <stdlib.h>

static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};

/* Entry (i, j) of a matrix of small integers. */
static value entry(cudaDataType type, int matrix, int i, int j) {
    uint64_t bits = scrambled((uint64_t)matrix << 40 | (uint64_t)i << 20 | (uint64_t)j);
    return rounded(type, __builtin_complex((double)(bits % 7) - 3, (double)(bits / 7 % 5) - 2));
}

static void *on_device(cudaDataType type, int matrix, int rows, int cols) {
    size_t size = (size_t)facts_of(type)->size, count = (size_t)rows * (size_t)cols;
    char *bytes = malloc(count * size);
    for (int e = 0; e < rows * cols; e++)
        encode(type, entry(type, matrix, e % rows, e / rows), bytes + (size_t)e * size);
    void *copy = device_copy(bytes, count * size);
    free(bytes);
    return copy;
}

typedef struct {
    cudaDataType type;
    int rows, cols, k;
    value alpha, beta;
    cublasOperation_t ops[2];
    bool is_lower, is_hermitian;
} mirror_trial;

static void expect_entries(const mirror_trial *t, const void *c,
                           value (*wanted)(const mirror_trial *, int, int)) {
    size_t size = (size_t)facts_of(t->type)->size, count = (size_t)t->rows * (size_t)t->cols;
    char *found = malloc(count * size);
    fetch_bytes(found, c, count * size);
    for (int e = 0; e < t->rows * t->cols; e++)
        if (decode(t->type, found + (size_t)e * size) != wanted(t, e % t->rows, e / t->rows))
            fail_msg("entry (%d, %d) of %s is wrong", e % t->rows, e / t->rows,
                     facts_of(t->type)->name);
    free(found);
}

typedef struct {
    _Alignas(value) char alpha[sizeof(value)];
    _Alignas(value) char beta[sizeof(value)];
} scalars;

static scalars scalars_of(const mirror_trial *t) {
    scalars s;
    encode(t->type, t->alpha, s.alpha);
    encode(t->type, t->beta, s.beta);
    return s;
}

static value geam_term(const mirror_trial *t, int matrix, int i, int j) {
    if (t->ops[matrix] == N) return entry(t->type, matrix, i, j);
    return t->ops[matrix] == T ? entry(t->type, matrix, j, i) : conj(entry(t->type, matrix, j, i));
}

static value geam_entry(const mirror_trial *t, int i, int j) {
    return t->alpha * geam_term(t, 0, i, j) + t->beta * geam_term(t, 1, i, j);
}

static void try_geam(const mirror_trial *t) {
    int leading[2];
    void *inputs[2], *c = on_device(t->type, 2, t->rows, t->cols);
    for (int x = 0; x < 2; x++) {
        leading[x] = t->ops[x] == N ? t->rows : t->cols;
        inputs[x] = on_device(t->type, x, leading[x], t->rows + t->cols - leading[x]);
    }
    scalars s = scalars_of(t);
#define GEAM(routine)                                                                   \
    routine(handle, t->ops[0], t->ops[1], t->rows, t->cols, (void *)s.alpha, inputs[0], \
            leading[0], (void *)s.beta, inputs[1], leading[1], c, t->rows)
    SUCCEEDS(t->type == CUDA_R_32F   ? GEAM(cublasSgeam)
             : t->type == CUDA_R_64F ? GEAM(cublasDgeam)
             : t->type == CUDA_C_32F ? GEAM(cublasCgeam)
                                     : GEAM(cublasZgeam));
#undef GEAM
    expect_entries(t, c, geam_entry);
}

TEST(mirror_images_in_geam_are_exact) {
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    for (uint64_t seed = 4; seed < 36; seed++) {
        generator g = {seed};
        cudaDataType type = types[seed % 4];
        watch_kernels();
        try_geam(&(mirror_trial){type, (int)draw_between(&g, 190, 230),
                                 (int)draw_between(&g, 190, 230), 0, entry(type, 3, 0, (int)seed),
                                 entry(type, 3, 1, (int)seed), .ops = {seed / 4 % 3, seed / 12}});
        assert_kernel_ran("combine_tiles");
        tidy_up(NULL);
    }
}

static value syr2k_entry(const mirror_trial *t, int i, int j) {
    value old = entry(t->type, 2, i, j), sums[2] = {0};
    if (t->is_lower ? i < j : i > j) return old;
    for (int x = 0; x < 2; x++)
        for (int k = 0; k < t->k; k++)
            sums[x] += entry(t->type, 0, x ? j : i, k) *
                       (t->is_hermitian ? conj(entry(t->type, 1, x ? i : j, k))
                                        : entry(t->type, 1, x ? i : j, k));
    if (!t->is_hermitian) return t->alpha * (sums[0] + sums[1]) + t->beta * old;
    return t->alpha * sums[0] + conj(t->alpha * sums[1]) + t->beta * (i == j ? creal(old) : old);
}

static void try_syr2k(const mirror_trial *t) {
    int n = t->rows;
    void *a = on_device(t->type, 0, n, t->k), *b = on_device(t->type, 1, n, t->k);
    void *c = on_device(t->type, 2, n, n);
    scalars s = scalars_of(t);
#define SYR2K(routine)                                                                            \
    routine(handle, t->is_lower ? LOWER : CUBLAS_FILL_MODE_UPPER, N, n, t->k, (void *)s.alpha, a, \
            n, b, n, (void *)s.beta, c, n)
    SUCCEEDS(t->type == CUDA_R_32F   ? SYR2K(cublasSsyr2k_v2)
             : t->type == CUDA_R_64F ? SYR2K(cublasDsyr2k_v2)
             : t->type == CUDA_C_32F
                 ? t->is_hermitian ? SYR2K(cublasCher2k_v2) : SYR2K(cublasCsyr2k_v2)
             : t->is_hermitian ? SYR2K(cublasZher2k_v2)
                               : SYR2K(cublasZsyr2k_v2));
#undef SYR2K
    expect_entries(t, c, syr2k_entry);
}

TEST(mirror_images_of_a_whole_product_give_syr2k) {
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    for (uint64_t seed = 0; seed < 32; seed++) {
        generator g = {seed};
        cudaDataType type = types[seed % 4];
        int n = (int)draw_between(&g, 60, 110);
        watch_kernels();
        ballast_steer(&(steering){.family = "mirrored"});
        try_syr2k(&(mirror_trial){type, n, n, 5, rounded(type, __builtin_complex(2.0, -1.0)),
                                  seed & 4 ? 3 : 0, .is_lower = seed & 8,
                                  .is_hermitian = seed & 16});
        ballast_steer(NULL);
        assert_kernel_ran("combine_tiles");
        tidy_up(NULL);
    }
}

int test_mirror_images(void) {
    RUN_TESTS(TIDY_TEST(mirror_images_in_geam_are_exact),
              TIDY_TEST(mirror_images_of_a_whole_product_give_syr2k));
}
