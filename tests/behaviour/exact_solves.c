/* Each kernel that factors or solves a whole system, on matrices whose arithmetic is exact. */
#include "behaviour.h"
#include "cli/random.h"
#include "kernels.h"
#include "values.h"

#include <stdlib.h>

enum { HIGHEST = 128, BATCH = 3 };

static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};

/* Every entry of the batch is the same. Matrices are by columns, with no gaps. */
static struct {
    cudaDataType type;
    int n, pivots[BATCH * HIGHEST];
    value factors[HIGHEST * HIGHEST], a[HIGHEST * HIGHEST];
} lu;

static bool is_complex_type(void) { return facts_of(lu.type)->real != lu.type; }

static value draw_unit(generator *g) {
    double re = (double)draw_between(g, -1, 1), im = (double)draw_between(g, -1, 1);
    return re + (is_complex_type() ? im * I : 0);
}

/* L's entries are smaller than 1, so pivoting must find the rows that were exchanged. */
static void draw_system(cudaDataType type, int n, generator *g) {
    lu.type = type;
    lu.n = n;
    for (int e = 0; e < n * n; e++) {
        value pivot = one_in(g, 2) ? 2 : -1;
        if (is_complex_type() && one_in(g, 2)) pivot *= I;
        lu.factors[e] = e % n == e / n ? pivot : draw_unit(g) / (e % n > e / n ? 4 : 1);
    }
    for (int e = 0; e < n * n; e++) {
        int i = e % n, j = e / n;
        lu.a[e] = i <= j ? lu.factors[e] : 0;
        for (int k = 0; k < i && k <= j; k++)
            lu.a[e] += lu.factors[i + k * n] * lu.factors[k + j * n];
    }
    for (int k = n - 1; k >= 0; k--) {
        int other = (int)draw_between(g, k, n - 1);
        for (int entry = 0; entry < BATCH; entry++) lu.pivots[entry * n + k] = other + 1;
        for (int j = 0; j < n; j++) {
            value displaced = lu.a[k + j * n];
            lu.a[k + j * n] = lu.a[other + j * n];
            lu.a[other + j * n] = displaced;
        }
    }
}

typedef struct {
    char *entries[BATCH];
    void *addresses;
    size_t count;
} device_batch;

static device_batch batch_of(const value *values, int count) {
    size_t size = (size_t)facts_of(lu.type)->size;
    device_batch b = {.count = (size_t)count};
    char *host = malloc(b.count * size);
    for (size_t e = 0; e < b.count; e++) encode(lu.type, values[e], host + e * size);
    for (int entry = 0; entry < BATCH; entry++)
        b.entries[entry] = device_copy(host, b.count * size);
    b.addresses = device_copy((void *)b.entries, sizeof b.entries);
    free(host);
    return b;
}

static void expect_batch(const device_batch *b, const value *wanted, double tolerance) {
    size_t size = (size_t)facts_of(lu.type)->size;
    char *host = malloc(b->count * size);
    for (int entry = 0; entry < BATCH; entry++) {
        fetch_bytes(host, b->entries[entry], b->count * size);
        for (size_t e = 0; e < b->count; e++) {
            value got = decode(lu.type, host + e * size);
            if (!(cabs(got - wanted[e]) <= tolerance * cabs(wanted[e])))
                fail_msg("%s, order %d: entry %zu is %a, not %a", facts_of(lu.type)->name, lu.n, e,
                         creal(got), creal(wanted[e]));
        }
    }
    free(host);
}

static void factor_with(const char *kernel) {
    int n = lu.n, found[COUNT_OF(lu.pivots)] = {0}, *pivots = device_copy(found, sizeof found);
    int *info = ON_DEVICE(int, -1, -1, -1);
    device_batch a = batch_of(lu.a, n * n);
    watch_kernels();
    SUCCEEDS(BY_TYPE(lu.type, getrfBatched, n, a.addresses, n, pivots, info, BATCH));
    assert_kernel_ran(kernel);
    expect_batch(&a, lu.factors, 0);
    fetch_bytes(found, pivots, sizeof found);
    assert_memory_equal(found, lu.pivots, (size_t)n * BATCH * sizeof *found);
    assert_int_equal(int_at(info + BATCH - 1), 0);
}

/* Double complex takes the last four in panels, of which the first is short or whole. */
TEST(exact_factors_come_from_one_block) {
    static const struct {
        int order;
        const char *kernel;
    } cases[] = {{4, "tiny_lu"},      {7, "small_lu_8"},    {13, "small_lu_16"},
                 {27, "small_lu_32"}, {50, "whole_lu_64"},  {65, "whole_lu_96"},
                 {96, "whole_lu_96"}, {99, "whole_lu_128"}, {128, "whole_lu_128"}};
    SKIP_UNLESS(has_wgmma(), "it needs Hopper's shared memory");
    generator g = {1};
    for (size_t e = 0; e < COUNT_OF(cases) * COUNT_OF(types); e++) {
        draw_system(types[e % COUNT_OF(types)], cases[e / COUNT_OF(types)].order, &g);
        factor_with(cases[e / COUNT_OF(types)].kernel);
        tidy_up(NULL);
    }
}

static void solve_with(const char *kernel, int sides, cublasOperation_t trans, generator *g) {
    static value x[HIGHEST * HIGHEST], rhs[HIGHEST * HIGHEST];
    int n = lu.n, refused, *pivots = device_copy(lu.pivots, sizeof lu.pivots);
    for (int e = 0; e < n * sides; e++) x[e] = draw_unit(g);
    for (int e = 0; e < n * sides; e++) {
        rhs[e] = 0;
        for (int k = 0, i = e % n; k < n; k++) {
            value entry = trans == N ? lu.a[i + k * n] : lu.a[k + i * n];
            rhs[e] += (trans == CUBLAS_OP_C ? conj(entry) : entry) * x[k + e / n * n];
        }
    }
    device_batch a = batch_of(lu.factors, n * n), b = batch_of(rhs, n * sides);
    watch_kernels();
    SUCCEEDS(BY_TYPE(lu.type, getrsBatched, trans, n, sides, a.addresses, n, pivots, b.addresses, n,
                     &refused, BATCH));
    assert_kernel_ran(kernel);
    expect_batch(&b, x, 0);
}

TEST(exact_solutions_come_from_one_launch) {
    static const struct {
        int order, sides;
        const char *kernel;
    } cases[] = {
        {5, 20, "small_solve"}, {16, 40, "small_solve"},        {19, 40, "small_solve"},
        {20, 1, "warp_solve"},  {32, 3, "warp_solve"},          {33, 4, "warp_solve"},
        {64, 2, "warp_solve"},  {27, 13, "quarter_warp_solve"}, {45, 7, "half_warp_solve"}};
    SKIP_UNLESS(has_wgmma(), "it needs Hopper's shared memory");
    generator g = {2};
    for (size_t e = 0; e < COUNT_OF(cases) * COUNT_OF(types); e++) {
        size_t which = e / COUNT_OF(types);
        draw_system(types[e % COUNT_OF(types)], cases[which].order, &g);
        for (cublasOperation_t trans = N; trans <= CUBLAS_OP_C; trans++)
            solve_with(cases[which].kernel, cases[which].sides, trans, &g);
        tidy_up(NULL);
    }
}

/* A diagonal U divides by numbers of every size, from the subnormal to the largest. */
TEST(quotients_are_near_for_any_finite_divisor) {
    enum { ORDER = 24 };
    SKIP_UNLESS(target != ON_CPU, "the CPU has a division of its own");
    generator g = {3};
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        draw_system(types[t], ORDER, &g);
        bool is_double = facts_of(lu.type)->real == CUDA_R_64F;
        int least = is_double ? -1066 : -141, most = is_double ? 1021 : 125, refused;
        value x[ORDER], rhs[ORDER];
        for (int e = 0; e < ORDER * ORDER; e++) lu.factors[e] = 0;
        for (int i = 0; i < ORDER; i++) {
            double scale = ldexp(1, least + (most - least) * i / (ORDER - 1));
            value divisor = (double)draw_between(&g, 129, 255) / 128 + draw_unit(&g) * 3 / 8;
            value dividend = (double)draw_between(&g, 129, 255) / 128;
            lu.factors[i + i * ORDER] = divisor * scale;
            rhs[i] = dividend * scale;
            x[i] = dividend / divisor;
        }
        device_batch a = batch_of(lu.factors, ORDER * ORDER), b = batch_of(rhs, ORDER);
        SUCCEEDS(BY_TYPE(lu.type, getrsBatched, N, ORDER, 1, a.addresses, ORDER, NULL, b.addresses,
                         ORDER, &refused, BATCH));
        expect_batch(&b, x, (is_double ? 0x1p-52 : 0x1p-23) * (is_complex_type() ? 3 : 1));
    }
}

int test_exact_solves(void) {
    RUN_TESTS(TIDY_TEST(exact_factors_come_from_one_block),
              TIDY_TEST(exact_solutions_come_from_one_launch),
              TIDY_TEST(quotients_are_near_for_any_finite_divisor));
}
