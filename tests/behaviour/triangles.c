/* Triangles whose zeros are left out: in trmm, tiles sum different ranges of k. */
#include "behaviour.h"
#include "cli/random.h"
#include "cuda/plan/cost/steering.h"
#include "kernels.h"
#include "values.h"

#include <stdlib.h>

typedef struct {
    cudaDataType type;
    bool left, lower, transposes;
    int order, lines;
} triangle_trial;

/* Small integers, none of them zero. */
static value drawn(cudaDataType type, uint64_t seed) {
    uint64_t bits = scrambled(seed);
    return rounded(type, __builtin_complex((double)(bits % 4) * 2 - 3, (double)(bits / 4 % 3) - 1));
}

static void multiply(const triangle_trial *t, const void *a, const void *b, void *c) {
    int m = t->left ? t->order : t->lines, n = t->left ? t->lines : t->order;
    _Alignas(value) char one[sizeof(value)];
    encode(t->type, 1, one);
#define TRMM(routine)                                                                              \
    routine(handle, t->left ? LEFT : CUBLAS_SIDE_RIGHT, t->lower ? LOWER : CUBLAS_FILL_MODE_UPPER, \
            t->transposes ? T : N, NON_UNIT, m, n, (const void *)one, a, t->order, b, m, c, m)
    SUCCEEDS(t->type == CUDA_R_32F   ? TRMM(cublasStrmm_v2)
             : t->type == CUDA_R_64F ? TRMM(cublasDtrmm_v2)
             : t->type == CUDA_C_32F ? TRMM(cublasCtrmm_v2)
                                     : TRMM(cublasZtrmm_v2));
#undef TRMM
}

/* A's entry (i, j) is u(i) u(j), so each line of C is u times the running sums of u B. */
static void try_triangle(triangle_trial t) {
    size_t size = (size_t)facts_of(t.type)->size, order = (size_t)t.order, lines = (size_t)t.lines;
    size_t along = t.left ? 1 : lines, across = t.left ? order : 1, bytes = order * lines * size;
    char *a = malloc(order * order * size), *b = malloc(bytes), *c = malloc(bytes);
    for (size_t j = 0; j < order; j++)
        for (size_t i = 0; i < order; i++)
            encode(t.type, (t.lower ? i >= j : i <= j) ? drawn(t.type, i) * drawn(t.type, j) : NAN,
                   a + (i + j * order) * size);
    for (size_t e = 0; e < order * lines; e++) encode(t.type, drawn(t.type, ~e), b + e * size);
    void *results = device_bytes(bytes);
    multiply(&t, device_copy(a, order * order * size), device_copy(b, bytes), results);
    fetch_bytes(c, results, bytes);

    bool sums_earlier = (t.left == t.lower) != t.transposes;
    for (size_t line = 0; line < lines; line++) {
        value sum = 0;
        for (size_t step = 0; step < order; step++) {
            size_t i = sums_earlier ? step : order - 1 - step;
            size_t place = (i * along + line * across) * size;
            sum += drawn(t.type, i) * decode(t.type, b + place);
            if (decode(t.type, c + place) != drawn(t.type, i) * sum)
                fail_msg("entry %zu of line %zu is wrong, at order %zu", i, line, order);
        }
    }
    free(a);
    free(b);
    free(c);
}

/* One strip leaves the zeros to the tiles. With few SMs, there are several waves of them. */
static void try_every_form(cudaDataType type, int least_order, const char *kernel) {
    for (uint64_t seed = 0; seed < (target == ON_GPU ? 32 : 8); seed++) {
        generator g = {seed};
        int most = least_order * (target == ON_GPU ? 4 : 1) + 100;
        SUCCEEDS(cublasSetSmCountTarget(handle, (int)draw_between(&g, 3, 6)));
        watch_kernels();
        ballast_steer(&(steering){.family = "strips", .variant = 1});
        try_triangle((triangle_trial){type, seed & 1, seed & 2, seed & 4,
                                      (int)draw_between(&g, least_order, most),
                                      (int)draw_between(&g, least_order / 2, most)});
        ballast_steer(NULL);
        assert_kernel_ran(kernel);
        tidy_up(NULL);
    }
    SUCCEEDS(cublasSetSmCountTarget(handle, 0));
}

TEST(triangles_on_planes_are_exact) {
    SKIP_UNLESS(has_wgmma(), "it needs Hopper's kernels");
    try_every_form(CUDA_R_32F, 600, "planes_wgmma");
    try_every_form(CUDA_C_32F, 300, "planes_wgmma");
}

TEST(triangles_on_fp64_tensor_cores_are_exact) {
    SKIP_UNLESS(has_fast_fp64(), "it needs tensor cores for FP64");
    try_every_form(CUDA_R_64F, 200, "mma_f64");
    try_every_form(CUDA_C_64F, 120, "mma_c64");
}

TEST(triangles_with_only_a_diagonal_keep_an_inf_in_its_place) {
    for (int lower = 0; lower < 2; lower++) {
        float *x = ON_DEVICE(float, 2, INFINITY, 6, 8);
        SUCCEEDS(cublasStbsv_v2(handle, lower ? LOWER : CUBLAS_FILL_MODE_UPPER, N, NON_UNIT, 4, 0,
                                filled(4, 2), 1, x, 1));
        EXPECT(x, 1, INFINITY, 3, 4);
    }
}

int test_triangles(void) {
    RUN_TESTS(TIDY_TEST(triangles_with_only_a_diagonal_keep_an_inf_in_its_place),
              TIDY_TEST(triangles_on_planes_are_exact),
              TIDY_TEST(triangles_on_fp64_tensor_cores_are_exact));
}
