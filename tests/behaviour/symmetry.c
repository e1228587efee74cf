/* A matrix times its own transpose has equal halves, bit for bit, and the right values. */
#include "behaviour.h"
#include "cli/random.h"
#include "values.h"

#include <cublasXt.h>
#include <cublas_v2.h>
#include <stdlib.h>

typedef struct {
    cudaDataType type;
    int n, k, batch;
    cublasOperation_t of_a, of_b;
    double alpha, beta;
    bool allows_tf32;
    cublasXtHandle_t xt; /* or NULL */
} gram_case;

static bool is_hermitian(const gram_case *c) {
    return c->of_a == CUBLAS_OP_C || c->of_b == CUBLAS_OP_C;
}

static value entry_at(const gram_case *c, const char *array, int64_t index) {
    return decode(c->type, array + index * facts_of(c->type)->size);
}

/* Of op(A), and of the C that goes in. */
static value factor_at(const gram_case *c, const char *a, int64_t entry, int64_t i, int64_t k) {
    value x = entry_at(c, a, entry * c->n * c->k + (c->of_a == N ? i + k * c->n : k + i * c->k));
    return c->of_a == CUBLAS_OP_C ? conj(x) : x;
}
static value old_entry(const gram_case *c, int64_t i, int64_t j) {
    return rounded(c->type, 1 / (double)(1 + (i + j) % 11));
}

static void multiply(const gram_case *c, const void *a, void *result) {
    cudaDataType wide = facts_of(c->type)->arithmetic;
    _Alignas(16) char alpha[16], beta[16];
    encode(wide, c->alpha, alpha);
    encode(wide, c->beta, beta);
    int n = c->n, leading = c->of_a == N ? n : c->k;
    cublasComputeType_t compute = facts_of(wide)->real == CUDA_R_64F ? CUBLAS_COMPUTE_64F
                                  : c->allows_tf32                   ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                     : CUBLAS_COMPUTE_32F;
    if (c->xt)
        SUCCEEDS(cublasXtCgemm(c->xt, c->of_a, c->of_b, n, n, c->k, (cuComplex *)alpha, a, leading,
                               a, leading, (cuComplex *)beta, result, n));
    else
        SUCCEEDS(cublasGemmStridedBatchedEx(handle, c->of_a, c->of_b, n, n, c->k, alpha, a, c->type,
                                            leading, (int64_t)n * c->k, a, c->type, leading,
                                            (int64_t)n * c->k, beta, result, c->type, n,
                                            (int64_t)n * n, c->batch, compute, -1));
}

static void check_value(const gram_case *c, const char *a, const char *result, generator *g) {
    int64_t n = c->n, entry = draw_between(g, 0, c->batch - 1);
    int64_t i = draw_between(g, 0, n - 1), j = draw_between(g, 0, n - 1);
    value sum = 0;
    for (int64_t k = 0; k < c->k; k++) {
        value other = factor_at(c, a, entry, j, k);
        sum += factor_at(c, a, entry, i, k) * (is_hermitian(c) ? conj(other) : other);
    }
    value right = c->alpha * sum + c->beta * old_entry(c, i, j);
    double roundoff = c->allows_tf32 ? 0x1p-8 : facts_of(c->type)->roundoff;
    assert_true(cabs(entry_at(c, result, (entry * n + j) * n + i) - right) <=
                (16 + sqrt(c->k)) * roundoff * (c->k + 1));
}

static void check_halves(const gram_case *c, const char *result) {
    for (int64_t n = c->n, column = 0; column < n * c->batch; column++)
        for (int64_t j = column % n, i = j; i < n; i++) {
            value lower = entry_at(c, result, column * n + i);
            value upper = entry_at(c, result, (column - j + i) * n + j);
            if (lower != (is_hermitian(c) ? conj(upper) : upper))
                fail_msg("%s, n = %d, k = %d, batch %d, ops %d and %d, beta %g: (%d, %d) differs",
                         facts_of(c->type)->name, c->n, c->k, c->batch, c->of_a, c->of_b, c->beta,
                         (int)i, (int)j);
        }
}

static void check_gram(const gram_case *c, generator *g) {
    int64_t size = facts_of(c->type)->size, n = c->n;
    int64_t inputs = n * c->k * c->batch, outputs = n * n * c->batch;
    char *a = malloc((size_t)(inputs * size)), *result = malloc((size_t)(outputs * size));
    for (int64_t i = 0; i < inputs; i++) {
        double re = 2 * draw_fraction(g) - 1;
        encode(c->type, re + I * (2 * draw_fraction(g) - 1), a + i * size);
    }
    for (int64_t i = 0; i < outputs; i++)
        encode(c->type, c->beta == 0 ? NAN : old_entry(c, i % n, i / n % n), result + i * size);
    void *on_device = device_copy(result, (size_t)(outputs * size));
    multiply(c, device_copy(a, (size_t)(inputs * size)), on_device);
    fetch_bytes(result, on_device, (size_t)(outputs * size));
    check_halves(c, result);
    for (int i = 0; i < 8; i++) check_value(c, a, result, g);
    free(a);
    free(result);
    tidy_up(NULL);
}

static gram_case draw_case(generator *g, cudaDataType type, int n, int k) {
    gram_case c = {type, n, k, 1, N, N, .alpha = one_in(g, 2) ? 1 : 0.7};
    *(one_in(g, 2) ? &c.of_a : &c.of_b) =
        has_imaginary_part(type) && !one_in(g, 3) ? CUBLAS_OP_C : T;
    c.beta = one_in(g, 2) ? 0 : 0.3;
    c.allows_tf32 = type == CUDA_R_32F && one_in(g, 3);
    return c;
}

static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F,
                                     CUDA_C_64F, CUDA_R_16F, CUDA_R_16BF};

TEST(gram_matrices_of_any_shape_are_symmetric) {
    int64_t most_terms = target == ON_GPU ? 1 << 28 : 1 << 21;
    for (uint64_t seed = 0; seed < 300; seed++) {
        generator g = {seed};
        int64_t n = draw_size(&g, target == ON_GPU ? 900 : 300);
        int64_t k = draw_size(&g, clamp(most_terms / (n * n), 2, 30000));
        gram_case c = draw_case(&g, types[seed % COUNT_OF(types)], (int)n, (int)k);
        if (one_in(&g, 4))
            c.batch = (int)draw_size(&g, clamp(most_terms / 16 / (n * (n + 16) * k), 1, 500));
        check_gram(&c, &g);
    }
}

/* Emulated FP32, and FP64 with a last wave of its own. */
TEST(gram_matrices_that_fill_a_gpu_are_symmetric) {
    SKIP_UNLESS(target == ON_GPU, "only a GPU is quick enough");
    static const gram_case cases[] = {{CUDA_R_32F, 1024, 1024, 1, T, N, 1, .beta = 0},
                                      {CUDA_R_32F, 3000, 700, 1, N, T, 0.7, .beta = 0.3},
                                      {CUDA_C_32F, 1500, 1100, 1, CUBLAS_OP_C, N, 1, .beta = 0},
                                      {CUDA_R_64F, 6200, 1500, 1, T, N, 1, .beta = 0},
                                      {CUDA_R_16BF, 2049, 2049, 1, T, N, 1, .beta = 0}};
    generator g = {1};
    for (size_t i = 0; i < COUNT_OF(cases); i++) check_gram(&cases[i], &g);
}

TEST(gram_matrices_in_tiles_are_symmetric) {
    cublasXtHandle_t xt;
    int side = target == ON_GPU ? 1024 : 40;
    SUCCEEDS(cublasXtCreate(&xt));
    SUCCEEDS(cublasXtDeviceSelect(xt, 1, (int[]){0}));
    SUCCEEDS(cublasXtSetBlockDim(xt, side));
    for (uint64_t seed = 0; seed < 4; seed++) {
        generator g = {seed};
        gram_case c = draw_case(&g, CUDA_C_32F, 2 * side + 9, side + 5);
        c.xt = xt;
        check_gram(&c, &g);
    }
    SUCCEEDS(cublasXtDestroy(xt));
}

/* With one term, B's transpose has a leading dimension of 1. */
TEST(gram_matrices_of_one_vector_are_symmetric_without_a_transpose) {
    enum { ORDER = 30 };
    gram_case c = {CUDA_C_64F, ORDER, 1, 1, N, N, .alpha = 1};
    generator g = {1};
    double x[2 * ORDER], result[2 * ORDER * ORDER];
    for (int e = 0; e < 2 * ORDER; e++) x[e] = sin(draw_fraction(&g));
    void *vector = device_copy(x, sizeof x), *square = device_bytes(sizeof result);
    SUCCEEDS(cublasZgemm(handle, N, N, ORDER, ORDER, 1, &(cuDoubleComplex){1, 0}, vector, ORDER,
                         vector, 1, &(cuDoubleComplex){0, 0}, square, ORDER));
    fetch_bytes(result, square, sizeof result);
    check_halves(&c, (const char *)result);
}

int test_symmetry(void) {
    RUN_TESTS(TIDY_TEST(gram_matrices_of_one_vector_are_symmetric_without_a_transpose),
              TIDY_TEST(gram_matrices_of_any_shape_are_symmetric),
              TIDY_TEST(gram_matrices_that_fill_a_gpu_are_symmetric),
              TIDY_TEST(gram_matrices_in_tiles_are_symmetric));
}
