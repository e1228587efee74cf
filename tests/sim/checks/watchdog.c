/* The budget against the simulator's watchdog, which times the work that kernels really do. */
#include "program.h"

static const double HUGE_BUDGET_MS = 1e6, TINY_BUDGET_MS = 1e-6;

typedef struct {
    cu_device device;
    cudaDataType type;
    int n;
    double watchdog_ms; /* under half of what the product takes at the datasheet's rate */
} large_product;

static double a_value(int row, int col) { return (row + 3 * col) % 7 - 3; }
static double b_value(int row, int col) { return (2 * row + col) % 5 - 2; }

static double get(cudaDataType type, const void *values, int index) {
    return type == CUDA_R_32F ? ((const float *)values)[index] : ((const double *)values)[index];
}

static void *make_matrix(const large_product *p, double (*value)(int, int)) {
    void *values;
    SUCCEEDS(cuMemAlloc_v2(&values, sizeof(double) * p->n * p->n));
    for (int i = 0; value && i < p->n * p->n; i++)
        if (p->type == CUDA_R_32F)
            ((float *)values)[i] = (float)value(i % p->n, i / p->n);
        else
            ((double *)values)[i] = value(i % p->n, i / p->n);
    return values;
}

/* C depends only on its row modulo 7 and its column modulo 5. */
static void assert_is_the_product(const large_product *p, const void *c) {
    double sums[7][5] = {0};
    for (int i = 0; i < 7 * 5; i++)
        for (int k = 0; k < p->n; k++) sums[i % 7][i / 7] += a_value(i % 7, k) * b_value(k, i / 7);
    for (int i = 0; i < p->n * p->n; i++)
        assert_true(get(p->type, c, i) == sums[i % p->n % 7][i / p->n % 5]);
}

/* Returns what the program's next synchronisation does. */
static cu_result multiply(const large_product *p, double budget_ms) {
    cu_context context = make_context(p->device);
    cublasHandle_t handle = make_handle();
    void *a = make_matrix(p, a_value), *b = make_matrix(p, b_value), *c = make_matrix(p, NULL);
    int n = p->n;
    sim_seen = (sim_record){0};
    SUCCEEDS(ballast_set_launch_budget_ms(budget_ms));
    if (p->type == CUDA_R_32F)
        cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(float){1}, a, n, b, n, &(float){0},
                    c, n);
    else
        cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(double){1}, a, n, b, n,
                    &(double){0}, c, n);
    cu_result result = cuCtxSynchronize();
    if (result == CU_SUCCESS) assert_is_the_product(p, c);
    cublasDestroy(handle);
    SUCCEEDS(cuCtxDestroy_v2(context));
    return result;
}

static void trips_the_watchdog_unless_sliced(void **state) {
    const large_product *p = *state;
    sim_controls usual = sim;
    sim.watchdog_s = p->watchdog_ms / 1e3;
    sim.quiet = true;
    assert_int_equal(multiply(p, HUGE_BUDGET_MS), CU_LAUNCH_TIMEOUT);
    SUCCEEDS(multiply(p, p->watchdog_ms));
    print_message("%d launches, the longest %.2f ms, under a watchdog of %.2f ms\n",
                  (int)sim_seen.launches, 1e3 * sim_seen.longest_launch_s, p->watchdog_ms);
    /* Windows would time unflushed launches as one. */
    assert_true(sim_seen.flushes >= sim_seen.launches - 1);
    sim = usual;
}

static double longest_launch_ms(const workload *work, const operands *o, double budget_ms) {
    cublasHandle_t handle = make_handle();
    sim_seen.longest_launch_s = 0;
    SUCCEEDS(ballast_set_launch_budget_ms(budget_ms));
    complete(work, handle, o);
    SUCCEEDS(cublasDestroy(handle));
    return 1e3 * sim_seen.longest_launch_s;
}

static void meets_any_budget_with_the_same_bits(void **state) {
    enum { FIVE_SM_DEVICE = 1, ORDER = 200 };
    cu_context context = make_context(FIVE_SM_DEVICE);
    operands o = make_operands(ORDER, 0);
    double whole_ms = longest_launch_ms(*state, &o, HUGE_BUDGET_MS);
    snapshot unsliced = make_snapshot(&o);
    double least_ms = longest_launch_ms(*state, &o, TINY_BUDGET_MS);
    assert_matches(&o, unsliced, SAME_BITS);
    if (least_ms < whole_ms) {
        double budget_ms = (least_ms + whole_ms) / 2;
        assert_true(longest_launch_ms(*state, &o, budget_ms) <= budget_ms);
        assert_matches(&o, unsliced, SAME_BITS);
    }
    free_snapshot(unsliced);
    SUCCEEDS(cuCtxDestroy_v2(context));
}

#define PRODUCT(name, ...)                                                                   \
    {                                                                                        \
        name, trips_the_watchdog_unless_sliced, NULL, NULL, &(large_product) { __VA_ARGS__ } \
    }

int main(void) {
    const struct CMUnitTest products[] = {
        PRODUCT("sgemm on Turing", 0, CUDA_R_32F, 1280, 0.75),
        PRODUCT("dgemm on Turing", 0, CUDA_R_64F, 896, 8),
        PRODUCT("sgemm on Maxwell", 1, CUDA_R_32F, 1024, 0.7),
        PRODUCT("dgemm on Maxwell", 1, CUDA_R_64F, 640, 5),
    };
    return cmocka_run_group_tests(products, NULL, NULL) +
           TEST_EACH_WORKLOAD(meets_any_budget_with_the_same_bits);
}
