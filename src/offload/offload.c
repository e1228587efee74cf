/* Decides on each host call, and runs those that it takes as cublasXt would. */
#include "core/settings.h"
#include "core/watch/summary.h"
#include "offload/cost.h"
#include "routines/watch/watch.h"
#include "xt/routines.h"
#include "xt/xt.h"

#include <stdlib.h>

static os_lock lock = OS_LOCK_INIT;
static xt_handle *xt;
static _Atomic long owner; /* CUDA does not survive a fork */
static atomic_bool has_given_up;
static double seconds_forgone;

/* One BLAS routine may call another, and the CPU back end calls a BLAS. */
static _Thread_local bool is_inside;

static offload_policy policy(void) { return current_settings().host_blas; }

int ballast_host_small_size(void) {
    enum { NEVER_WORTH_IT = 200 };
    if (policy() == OFFLOAD_OFF) return INT32_MAX;
    return policy() == OFFLOAD_ALWAYS || current_settings().log >= LOG_SUMMARY ? 0 : NEVER_WORTH_IT;
}

static int local_rank(void) {
    static const char *const variables[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                            "MV2_COMM_WORLD_LOCAL_RANK", "SLURM_LOCALID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *text = getenv(variables[i]);
        if (text) return (int)(strtoul(text, NULL, 10) & INT32_MAX);
    }
    return 0;
}

static bool start(void) {
    call call;
    call_begin_unbound(&call, "host BLAS");
    owner = os_process_id();
    ballast_xt_create(&call, &(arguments){.result = {"handle", .address = (void *)&xt}});
    int gpus = 0;
    if (xt && xt->handle.backend == &tiled_backend && driver.cuDeviceGetCount(&gpus) == CU_SUCCESS)
        select_gpus(&call, xt, 1, &(int){local_rank() % (int)larger(1, gpus)});
    has_given_up = call.status != SUCCESS || (gpus == 0 && policy() != OFFLOAD_ALWAYS);
    return !has_given_up;
}

/* CUDA is started only once the calls so far would have paid for that. */
static bool gpu_wins(const host_call *c, const host_shape *shape, double most_saved) {
    if (policy() == OFFLOAD_ALWAYS) return xt || start();
    seconds_forgone += most_saved;
    if (!xt && (seconds_forgone < GPU_START_SECONDS || !start())) return false;
    const device *d = xt->gpus[0].handle->device;
    return seconds_saved(shape, c->type, os_processor_count(), &d->gpu) > 0;
}

static arguments arguments_of(const host_call *c) {
    static const int types[] = {TYPE_R_32F, TYPE_R_64F, TYPE_C_32F, TYPE_C_64F};
    value_argument type = {.value = types[c->type]}, real = {.value = types[real_type(c->type)]};
    bool is_update = is_rank_update(c), is_hermitian = is_update && c->structure == HERMITIAN;
#define IF(condition, name) ((condition) ? (name) : NULL)
    return (arguments){
        .side = {IF(c->side, "side"), c->side, true},
        .uplo = {IF(c->uplo, "uplo"), c->uplo, true},
        .transa = {IF(c->transa, c->transb ? "transa" : "trans"), c->transa, true},
        .transb = {IF(c->transb, "transb"), c->transb, true},
        .diag = {IF(c->diag, "diag"), c->diag, true},
        .m = {IF(!is_update, "m"), c->m, false},
        .n = {"n", c->n, false},
        .k = {IF(!c->side, "k"), c->k, false},
        .alpha = {"alpha", c->alpha, .type = is_hermitian && c->routine == HOST_SYRK ? real : type},
        .beta = {IF(c->beta, "beta"), c->beta, .type = is_hermitian ? real : type},
        .a = {"A", c->a, type, .step = {"lda", c->lda, false}},
        .b = {IF(c->b, "B"), c->b, type, .step = {"ldb", c->ldb, false}},
        .c = {IF(c->routine != HOST_TRSM, "C"), c->c, type, .step = {"ldc", c->ldc, false}},
        .structure = c->structure};
#undef IF
}

/* A BLAS routine has no status, so a result that is lost must not look like one. */
static void spoil_output(const host_call *c, extent e) {
    for (int64_t j = 0; j < e.cols; j++)
        for (int64_t i = 0; i < e.rows; i++)
            if (!is_rank_update(c) || (c->uplo == 'L' ? i >= j : i <= j))
                write_element(c->type, (char *)c->c + (j * c->ldc + i) * element_size(c->type),
                              (number){NAN, NAN});
}

/* False if the program's BLAS can still do it. */
static bool run(const host_call *c, const host_shape *shape) {
    static routine *const routines[] = {ballast_gemm,  ballast_symm, ballast_syrk,
                                        ballast_syr2k, ballast_trmm, ballast_trsm};
    arguments args = arguments_of(c);
    call call;
    call_begin(&call, (caller){c->xt_name, &xt->handle});
    calls_are_watched() ? run_watched(&call, routines[c->routine], &args)
                        : routines[c->routine](&call, &args);
    if (call.status == SUCCESS) return true;
    if (call.status != ALLOC_FAILED) has_given_up = true;
    bool is_lost = call.has_started_work && reads_output(c);
    call_warn(&call,
              is_lost ? "that was the program's %s, whose result is lost and is set to NaN"
                      : "that was the program's %s, which its own BLAS now does",
              c->name);
    if (is_lost) spoil_output(c, shape->c);
    return is_lost;
}

bool ballast_offload(host_call *given) {
    number alpha;
    host_call c = by_columns(*given, &alpha);
    /* The program's BLAS reports bad arguments in its own way, and may not return. */
    if (is_inside || !is_valid_work(&c)) return false;
    is_inside = true;
    host_shape shape = shape_of(&c);
    bool always = policy() == OFFLOAD_ALWAYS, is_done = false;
    /* Counting the processors is a system call, which most calls are too short for. */
    double most_saved = seconds_saved(&shape, c.type, 1, NULL);
    if (most_saved > 0) most_saved = seconds_saved(&shape, c.type, os_processor_count(), NULL);
    if ((always || most_saved > 0) && (!owner || owner == os_process_id())) {
        os_acquire(&lock);
        is_done = !has_given_up && gpu_wins(&c, &shape, most_saved) && run(&c, &shape);
        os_release(&lock);
    }
    if (is_done)
        is_inside = false;
    else
        given->forwarded_at = os_seconds();
    return is_done;
}

void ballast_forwarded(const host_call *given) {
    if (given->forwarded_at == 0) return;
    is_inside = false;
    if (current_settings().log < LOG_SUMMARY) return;
    number alpha;
    host_call c = by_columns(*given, &alpha);
    host_shape s = shape_of(&c);
    inspection seen = {.seconds = os_seconds() - given->forwarded_at, .array_count = 2};
    seen.arrays[0] =
        (seen_array){"A", column_major(c.type, NULL, s.a.rows, s.a.cols, 0), .needed = true};
    seen.arrays[1] =
        (seen_array){"C", column_major(c.type, NULL, s.c.rows, s.c.cols, 0), .needed = true};
    char name[48];
    snprintf(name, sizeof name, "the program's own %s", c.name);
    add_to_summary(name, &seen);
}
