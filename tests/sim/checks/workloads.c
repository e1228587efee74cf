#include "lt_workloads.h"

static const float alpha = 2, beta = -1;

#define N CUBLAS_OP_N
#define T CUBLAS_OP_T
#define LOWER CUBLAS_FILL_MODE_LOWER
#define LEFT CUBLAS_SIDE_LEFT
#define NON_UNIT CUBLAS_DIAG_NON_UNIT

/* A matrix and its leading dimension; or its first row, as a vector and its increment. */
#define IN(m) o->m.at, o->m.ld
#define EACH(m) o->tables->m, o->m.ld
#define READ_EACH(m) (const float *const *)EACH(m)
#define STRIDED(m) IN(m), (long long)o->n * o->m.ld

static WORKLOAD(gemm) {
    return cublasSgemm(h, N, T, o->n, o->n, o->n, &alpha, IN(a), IN(b), &beta, IN(c));
}

static WORKLOAD(gemm_batched) {
    return cublasSgemmBatched(h, T, N, o->n, o->n, o->n, &alpha, READ_EACH(a), READ_EACH(b), &beta,
                              EACH(c), BATCH);
}

static WORKLOAD(gemm_tiny) {
    return cublasSgemmStridedBatched(h, N, N, 3, 3, 3, &alpha, STRIDED(a), STRIDED(b), &beta,
                                     STRIDED(c), BATCH);
}

static WORKLOAD(gemm_long) {
    return cublasSgemm(h, T, N, TALL_COLS, TALL_COLS, o->x.rows, &alpha, IN(x), IN(y), &beta,
                       IN(c));
}

static WORKLOAD(gemm_tall) {
    return cublasSgemm(h, N, N, o->x.rows, TALL_COLS, TALL_COLS, &alpha, IN(x), IN(b), &beta,
                       IN(y));
}

static WORKLOAD(gemm_thin) {
    return cublasSgemm(h, T, N, o->n, TALL_COLS, o->n, &alpha, IN(a), IN(x), &beta, IN(c));
}

static WORKLOAD(gemm_many) {
    return cublasSgemmStridedBatched(h, N, T, 8, 8, 8, &alpha, o->x.at, 8, 64, o->x.at, 8, 0, &beta,
                                     o->y.at, 8, 64, o->x.rows / 64);
}

static WORKLOAD(syrk) {
    return cublasSsyrk(h, LOWER, N, o->n, o->a.cols, &alpha, IN(a), &beta, IN(c));
}

static WORKLOAD(symm) {
    return cublasSsymm(h, LEFT, LOWER, o->n, o->b.cols, &alpha, IN(a), IN(b), &beta, IN(c));
}

static WORKLOAD(trmm_in_place) {
    return cublasStrmm(h, LEFT, LOWER, N, NON_UNIT, o->n, o->n, &alpha, IN(a), IN(b), IN(b));
}

static WORKLOAD(trsm) {
    return cublasStrsm(h, LEFT, LOWER, N, NON_UNIT, o->n, o->b.cols, &alpha, IN(a), IN(b));
}

static WORKLOAD(getrf) {
    return cublasSgetrfBatched(h, o->n, EACH(b), o->tables->pivots, o->tables->info, BATCH);
}

static WORKLOAD(getrs) {
    int info;
    return cublasSgetrsBatched(h, N, o->n, o->n, READ_EACH(a), o->tables->pivots, EACH(b), &info,
                               BATCH);
}

static WORKLOAD(getri) {
    return cublasSgetriBatched(h, o->n, READ_EACH(a), o->tables->pivots, EACH(c), o->tables->info,
                               BATCH);
}

static WORKLOAD(matinv) {
    return cublasSmatinvBatched(h, o->n, READ_EACH(a), EACH(c), o->tables->info, BATCH);
}

static WORKLOAD(geqrf) {
    int info;
    return cublasSgeqrfBatched(h, o->n, o->n, EACH(a), o->tables->tau, &info, BATCH);
}

static WORKLOAD(gels) {
    int info;
    return cublasSgelsBatched(h, N, o->n, o->n / 2, 3, EACH(a), EACH(b), &info, o->tables->info,
                              BATCH);
}

static WORKLOAD(gemv) {
    return cublasSgemv(h, N, o->n, o->a.cols, &alpha, IN(a), IN(b), &beta, IN(c));
}

static WORKLOAD(gemv_long) {
    return cublasSgemv(h, T, o->x.rows, TALL_COLS, &alpha, IN(x), o->y.at, 1, &beta, IN(c));
}

static WORKLOAD(symv) { return cublasSsymv(h, LOWER, o->n, &alpha, IN(a), IN(b), &beta, IN(c)); }

static WORKLOAD(gbmv) {
    return cublasSgbmv(h, N, o->a.cols, o->a.cols, 2, 3, &alpha, IN(a), IN(b), &beta, IN(c));
}

static WORKLOAD(trmv) { return cublasStrmv(h, LOWER, T, NON_UNIT, o->n, IN(a), IN(b)); }
static WORKLOAD(trsv) { return cublasStrsv(h, LOWER, N, NON_UNIT, o->n, IN(a), IN(b)); }
static WORKLOAD(ger) { return cublasSger(h, o->n, o->c.cols, &alpha, IN(a), IN(b), IN(c)); }
static WORKLOAD(geam) {
    return cublasSgeam(h, N, T, o->n, o->n, &alpha, IN(a), &beta, IN(b), IN(c));
}
static WORKLOAD(axpy) { return cublasSaxpy(h, o->x.rows, &alpha, o->x.at, 1, o->y.at, 1); }
static WORKLOAD(swap) { return cublasSswap(h, o->a.cols, IN(a), o->b.at, -o->b.ld); }

static WORKLOAD(dot_to_host) {
    float sum;
    cublasStatus_t status = cublasSdot(h, o->x.rows, o->x.at, 1, o->y.at, 1, &sum);
    if (!status) *o->results.at = sum;
    return status;
}

static WORKLOAD(iamax_to_host) {
    int index;
    cublasStatus_t status = cublasIsamax(h, o->a.cols - 1, o->a.at + o->a.ld, o->a.ld, &index);
    if (!status) *o->results.at = (float)index;
    return status;
}

static WORKLOAD(nrm2_on_device) {
    SUCCEEDS(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE));
    cublasStatus_t status = cublasSnrm2(h, o->x.rows, o->x.at, 1, o->results.at);
    SUCCEEDS(cublasSetPointerMode(h, CUBLAS_POINTER_MODE_HOST));
    return status;
}

static WORKLOAD(set_matrix) {
    (void)h;
    static const float host[3][3] = {{11, 12, 13}, {14, 15, 16}, {17, 18, 19}};
    return cublasSetMatrix(2, 3, sizeof(float), host, 3, o->c.at, o->c.ld);
}

#define ASYNCHRONOUS(name) {#name, name, false}
#define WAITING(name) {#name, name, true}

static const workload workloads[] = {
    ASYNCHRONOUS(gemm),        ASYNCHRONOUS(gemm_batched),
    ASYNCHRONOUS(gemm_tiny),   ASYNCHRONOUS(gemm_long),
    ASYNCHRONOUS(gemm_tall),   ASYNCHRONOUS(syrk),
    ASYNCHRONOUS(symm),        ASYNCHRONOUS(trmm_in_place),
    ASYNCHRONOUS(trsm),        ASYNCHRONOUS(getrf),
    ASYNCHRONOUS(getrs),       ASYNCHRONOUS(getri),
    ASYNCHRONOUS(matinv),      ASYNCHRONOUS(geqrf),
    ASYNCHRONOUS(gels),        ASYNCHRONOUS(gemv),
    ASYNCHRONOUS(gemv_long),   ASYNCHRONOUS(symv),
    ASYNCHRONOUS(gbmv),        ASYNCHRONOUS(trmv),
    ASYNCHRONOUS(trsv),        ASYNCHRONOUS(ger),
    ASYNCHRONOUS(geam),        ASYNCHRONOUS(axpy),
    ASYNCHRONOUS(swap),        ASYNCHRONOUS(nrm2_on_device),
    ASYNCHRONOUS(gemm_thin),   ASYNCHRONOUS(gemm_many),
    WAITING(dot_to_host),      WAITING(iamax_to_host),
    WAITING(set_matrix),       ASYNCHRONOUS(lt_plain),
    ASYNCHRONOUS(lt_epilogue), ASYNCHRONOUS(lt_bias_gradient),
    ASYNCHRONOUS(lt_float8),   ASYNCHRONOUS(lt_transform),
};

enum { COUNT = sizeof workloads / sizeof *workloads };

const workload *workload_named(const char *name) {
    for (int i = 0; i < COUNT; i++)
        if (strcmp(workloads[i].name, name) == 0) return &workloads[i];
    return NULL;
}

int test_each_workload(const char *group, CMUnitTestFunction test) {
    struct CMUnitTest tests[COUNT];
    for (int i = 0; i < COUNT; i++)
        tests[i] = (struct CMUnitTest){workloads[i].name, test, NULL, NULL, (void *)&workloads[i]};
    print_message("%s\n", group);
    return cmocka_run_group_tests_name(group, tests, NULL, NULL);
}
