/* Batches of small products, in every type and at every distance from an aligned chunk. */
#include "behaviour.h"
#include "cli/random.h"
#include "cuda/plan/cost/steering.h"
#include "kernels.h"
#include "values.h"

#include <stdalign.h>
#include <stdlib.h>

enum { MOST_ENTRIES = 300, PLAIN_FORMS = 3, FORMS = 5 };

/* An odd stride gives the entries each of the alignments. The last ends with its allocation. */
typedef struct {
    cudaDataType type;
    cublasOperation_t op;
    int entries, leading, stride, count;
    value *values;
    char *on_device;
} batch;

typedef struct {
    int entries;
    int gap; /* between runs */
    bool is_aligned;
} spacing;

static batch draw_batch(generator *g, cudaDataType type, cublasOperation_t op, int rows, int cols,
                        spacing how, bool is_unread) {
    int gap = how.gap;
    int run = op == N ? rows : cols, runs = rows + cols - run, size = facts_of(type)->size;
    int span = (run + gap) * runs - gap;
    batch x = {.type = type,
               .op = op,
               .entries = how.entries,
               .leading = run + gap,
               .stride = how.is_aligned ? (int)round_up(span, 8) : span | 1};
    x.count = (x.entries - 1) * x.stride + span;
    x.values = malloc(x.count * sizeof *x.values);
    char *bytes = malloc((size_t)x.count * size);
    for (int e = 0; e < x.count; e++) {
        double re = (double)draw_between(g, -1, 1), im = (double)draw_between(g, -1, 1);
        bool is_entry = e % x.stride < span && e % x.stride % x.leading < run;
        x.values[e] = is_entry && !is_unread ? rounded(type, re + I * im) : NAN;
        encode(type, x.values[e], bytes + (size_t)e * size);
    }
    x.on_device = device_copy(bytes, (size_t)x.count * size);
    free(bytes);
    return x;
}

static value *entry_in(const batch *x, int entry, int i, int j) {
    return &x->values[entry * x->stride + (x->op == N ? i + j * x->leading : j + i * x->leading)];
}

static value operand_at(const batch *x, int entry, int i, int j) {
    return x->op == CUBLAS_OP_C ? conj(*entry_in(x, entry, i, j)) : *entry_in(x, entry, i, j);
}

static void *addresses_of(const batch *x) {
    char *addresses[MOST_ENTRIES];
    for (int entry = 0; entry < x->entries; entry++)
        addresses[entry] = x->on_device + (size_t)entry * x->stride * facts_of(x->type)->size;
    return device_copy(addresses, x->entries * sizeof *addresses);
}

static void expect_batch(const batch *x, uint64_t seed) {
    int size = facts_of(x->type)->size;
    char *bytes = malloc((size_t)x->count * size);
    fetch_bytes(bytes, x->on_device, (size_t)x->count * size);
    for (int e = 0; e < x->count; e++) {
        value found = decode(x->type, bytes + (size_t)e * size);
        if (isnan(creal(x->values[e])) ? !isnan(creal(found)) : found != x->values[e])
            fail_msg("seed %d: element %d of %s", (int)seed, e, facts_of(x->type)->name);
    }
    free(bytes);
}

typedef struct {
    cudaDataType type;
    int m, n, k;
    spacing how;
    bool is_indirect, has_gaps_in_c, may_transpose_a;
    steering way;
    const char *kernel;
} batch_case;

static void try_batch(batch_case x, uint64_t seed) {
    generator g = {~seed};
    cudaDataType type = x.type;
    int m = x.m, n = x.n, k = x.k;
    spacing how = x.how;
    double alpha = (double)draw_between(&g, -1, 2), beta = (double)draw_between(&g, 0, 2);
    batch a =
        draw_batch(&g, type, x.may_transpose_a ? (cublasOperation_t)draw_between(&g, 0, 2) : N, m,
                   k, how, !alpha);
    batch b = draw_batch(&g, type, (cublasOperation_t)draw_between(&g, 0, 2), k, n, how, !alpha);
    if (!x.has_gaps_in_c) how.gap = 0;
    batch c = draw_batch(&g, type, N, m, n, how, !beta);
    if (!x.has_gaps_in_c && one_in(&g, 4)) a.stride = 0;
    alignas(16) char factors[2][16];
    cudaDataType scalar_type = facts_of(type)->size == 2 ? CUDA_R_32F : type;
    encode(scalar_type, alpha, factors[0]);
    encode(scalar_type, beta, factors[1]);
    /* The host would see a zero alpha, and launch no product. */
    char *on_device = device_copy(factors, sizeof factors), *of_beta = on_device + sizeof *factors;
    cublasComputeType_t compute =
        facts_of(type)->real == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    SUCCEEDS(cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE));
    SUCCEEDS(cublasSetSmCountTarget(handle, 1));
    ballast_steer(&x.way);
    watch_kernels();
    SUCCEEDS(x.is_indirect
                 ? cublasGemmBatchedEx(handle, a.op, b.op, m, n, k, on_device, addresses_of(&a),
                                       type, a.leading, addresses_of(&b), type, b.leading, of_beta,
                                       addresses_of(&c), type, c.leading, c.entries, compute,
                                       CUBLAS_GEMM_DEFAULT)
                 : cublasGemmStridedBatchedEx(
                       handle, a.op, b.op, m, n, k, on_device, a.on_device, type, a.leading,
                       a.stride, b.on_device, type, b.leading, b.stride, of_beta, c.on_device, type,
                       c.leading, c.stride, c.entries, compute, CUBLAS_GEMM_DEFAULT));
    ballast_steer(NULL);
    SUCCEEDS(cublasSetSmCountTarget(handle, 0));
    assert_kernel_ran(x.kernel);
    for (int e = 0; e < c.entries * m * n; e++) {
        int entry = e / m / n, i = e % m, j = e / m % n;
        value sum = beta ? beta * *entry_in(&c, entry, i, j) : 0;
        for (int p = 0; p < k && alpha; p++)
            sum += alpha * operand_at(&a, entry, i, p) * operand_at(&b, entry, p, j);
        *entry_in(&c, entry, i, j) = sum;
    }
    expect_batch(&c, seed);
    free(a.values);
    free(b.values);
    free(c.values);
    tidy_up(NULL);
}

static batch_case tensor_core_case(cudaDataType type, int form, uint64_t seed) {
    generator g = {seed};
    bool is_padded = form >= PLAIN_FORMS, is_indirect = one_in(&g, 2);
    int size = facts_of(type)->size, unit = is_padded ? 16 / size : 1, sides[3];
    int longest = size == 16 ? 28 : size == 2 ? 64 : 48;
    for (int i = 0; i < 3; i++)
        sides[i] = (int)round_up(draw_between(&g, is_padded ? 64 / size : 3, longest), unit);
    spacing how = {.entries =
                       (int)larger(9, divide_up(4 * KIB, (int64_t)sides[2] * sides[1] * size))};
    how.gap = one_in(&g, 2) * unit;
    how.is_aligned = (is_padded && !is_indirect) || one_in(&g, 2);
    return (batch_case){type,
                        sides[0],
                        sides[1],
                        sides[2],
                        how,
                        is_indirect,
                        is_padded,
                        true,
                        {.family = "batched_mma", .variant = form},
                        is_padded ? "batched_mma_padded" : "batched_mma"};
}

TEST(small_batches_on_tensor_cores_are_exact) {
    static const cudaDataType types[] = {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F,
                                         CUDA_R_64F, CUDA_C_32F,  CUDA_C_64F};
    SKIP_UNLESS(usable_capability() >= 80, "it needs Ampere or a later GPU");
    uint64_t count = has_fast_fp64() ? COUNT_OF(types) : 2, rounds = target == ON_GPU ? 150 : 50;
    for (uint64_t seed = 0; seed < rounds * count; seed++)
        try_batch(tensor_core_case(types[seed % count], (int)(seed / count % FORMS), seed), seed);
}

/* Rows come four to a load where the count of rows, the gap and an entry's address all allow it. */
TEST(small_batches_of_halves_times_vectors_are_exact) {
    enum { TURNED_AND_WIDE = 5 };
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    for (uint64_t seed = 0; seed < 96; seed++) {
        generator g = {seed};
        batch_case x = {seed % 2 ? CUDA_R_16F : CUDA_R_16BF, .n = 1,
                        .way = {.family = "direct", .variant = TURNED_AND_WIDE},
                        .kernel = "direct_product_wide"};
        x.m = (int)round_up(draw_between(&g, 4, 90), one_in(&g, 4) ? 1 : 4);
        x.k = (int)draw_between(&g, 2, 90);
        x.how = (spacing){9, (const int[]){0, 0, 4, 1}[seed / 2 % 4], one_in(&g, 2)};
        x.is_indirect = one_in(&g, 2);
        try_batch(x, seed);
    }
}

int test_small_batches(void) {
    RUN_TESTS(TIDY_TEST(small_batches_on_tensor_cores_are_exact),
              TIDY_TEST(small_batches_of_halves_times_vectors_are_exact));
}
