/* A case as calls of the cuBLAS interface. Triangles are lower and on the left. */
#include "cli/measure/library.h"
#include "core/os/os.h"

#include <cublas_parameters.h>
#include <cublas_types.h>

static void check(const library *l, int status) {
    const char *(*explain)(void);
    os_find_function(l->file, "ballast_last_error", (void *)&explain);
    if (status) give_up("%s (status %d)", explain ? explain() : "cuBLAS refuses the call", status);
}

#define CALL_AS(format, routine, parameters, ...)                                                 \
    check(l, ((cublasStatus_t(*) parameters)typed_function(l, format, "SDCZ"[w->type], routine))( \
                 l->handle, __VA_ARGS__))
#define CALL(parameters, ...) CALL_AS("cublas%c%s_v2", name, parameters, __VA_ARGS__)
#define SET(name, parameters, ...) \
    check(&l, ((cublasStatus_t(*) parameters)function_in(file, #name))(__VA_ARGS__))

static int leading(const array *x, int op) {
    return (int)(op ? x->view.row_stride : x->view.col_stride);
}

static const char *name_for(const bench_case *w) {
    static const char *const complex_names[ROUTINE_COUNT] = {[GER] = "geru", [DOT] = "dotu"};
    return is_complex(w->type) && complex_names[w->routine] ? complex_names[w->routine]
                                                            : routine_name(w->routine);
}

static void call_reduction(const library *l, const bench_case *w, void *x, void *result) {
    static const char *const prefixes[] = {"S", "D", "Sc", "Dz"};
    char name[32];
    if (w->routine == AMAX)
        snprintf(name, sizeof name, "cublasI%camax_v2", "sdcz"[w->type]);
    else
        snprintf(name, sizeof name, "cublas%s%s_v2", prefixes[w->type % COUNT_OF(prefixes)],
                 routine_name(w->routine));
    check(l, ((cublasStatus_t(*) BALLAST_NORM(void, void, int))function_in(l->file, name))(
                 l->handle, (int)w->n, x, 1, result));
}

static void call(const library *l, const problem *p) {
    const bench_case *w = &p->what;
    const char *name = name_for(w);
    const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    const cublasSideMode_t left = CUBLAS_SIDE_LEFT;
    const cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT;
    typed_scalar unit = scalar_for(p, (number){1, 0}), none = scalar_for(p, (number){0, 0});
    typed_scalar factor = scalar_for(
        p, w->routine == AXPY || w->routine == SCAL ? entry_before(&p->b, 0, 0) : (number){0, 0});
    void *one = &unit, *zero = &none, *a = p->a.view.address, *b = p->b.view.address,
         *c = p->c.view.address;
    int m = (int)w->m, n = (int)w->n, k = (int)w->k, op = w->transa, lda = leading(&p->a, op);
    int batch = (int)larger(1, w->batch);
    if (w->type > C64) {
        cudaDataType type = w->type == F16 ? CUDA_R_16F : CUDA_R_16BF;
        check(l, ((cublasStatus_t(*) BALLAST_GEMM_EX(int))function_in(l->file, "cublasGemmEx"))(
                     l->handle, op, w->transb, m, n, k, &(float){1}, a, type, lda, b, type,
                     leading(&p->b, w->transb), &(float){0}, c, type, m, CUBLAS_COMPUTE_32F,
                     CUBLAS_GEMM_DEFAULT));
        return;
    }
    switch (w->routine) {
    case GEMM:
        if (w->batch)
            CALL_AS("cublas%c%sStridedBatched", name, BALLAST_GEMM_STRIDED(void, int), op,
                    w->transb, m, n, k, one, a, lda, p->a.view.batch_stride, b,
                    leading(&p->b, w->transb), p->b.view.batch_stride, zero, c, m,
                    p->c.view.batch_stride, batch);
        else
            CALL(BALLAST_GEMM(void, int), op, w->transb, m, n, k, one, a, lda, b,
                 leading(&p->b, w->transb), zero, c, m);
        break;
    case SYRK:
        CALL(BALLAST_SYRK(void, void, int), lower, op != 0, n, k, one, a, lda, zero, c, n);
        break;
    case SYMM: CALL(BALLAST_SYMM(void, int), left, lower, m, n, one, a, m, b, m, zero, c, m); break;
    case TRMM:
        CALL(BALLAST_TRMM(void, int), left, lower, op, diag, m, n, one, a, m, b, m, c, m);
        break;
    case TRSM: CALL(BALLAST_TRSM(void, int), left, lower, op, diag, m, n, one, a, m, c, m); break;
    case INVERSE:
        CALL_AS("cublas%c%sBatched", "getrf", BALLAST_GETRF(void), n, p->pointers, n, p->pivots,
                p->info, batch);
        CALL_AS("cublas%c%sBatched", "getri", BALLAST_GETRI(void), n, (const void **)p->pointers, n,
                p->pivots, p->pointers + batch, n, p->info, batch);
        break;
    case GEMV: CALL(BALLAST_GEMV(void, int), op, m, n, one, a, m, b, 1, zero, c, 1); break;
    case GBMV:
        CALL(BALLAST_GBMV(void, int), op, n, n, k, k, one, a, 2 * k + 1, b, 1, zero, c, 1);
        break;
    case SYMV: CALL(BALLAST_SYMV(void, int), lower, n, one, a, n, b, 1, zero, c, 1); break;
    case SPMV: CALL(BALLAST_SPMV(void, int), lower, n, one, a, b, 1, zero, c, 1); break;
    case TRMV:
    case TRSV: CALL(BALLAST_TRMV(void, int), lower, op, diag, n, a, n, c, 1); break;
    case GER: CALL(BALLAST_GER(void, int), m, n, one, a, 1, b, 1, c, m); break;
    case SYR: CALL(BALLAST_SYR(void, void, int), lower, n, one, a, 1, c, n); break;
    case AXPY: CALL(BALLAST_AXPY(void, int), n, &factor, a, 1, c, 1); break;
    case SCAL: CALL(BALLAST_SCAL(void, void, int), n, &factor, c, 1); break;
    case COPY: CALL(BALLAST_COPY(void, int), n, a, 1, c, 1); break;
    case SWAP: CALL(BALLAST_SWAP(void, int), n, a, 1, c, 1); break;
    case DOT: CALL(BALLAST_DOT_PRODUCT(void, int), n, a, 1, b, 1, c); break;
    default: call_reduction(l, w, a, c);
    }
}

static void destroy(const library *l) {
    check(l, ((cublasStatus_t(*)(void *))function_in(l->file, "cublasDestroy_v2"))(l->handle));
}

library open_cublas(void *file, const problem *p) {
    library l = {.file = file, .witness = "cublasCreate_v2", .call = call, .close = destroy};
    SET(cublasCreate_v2, (void **), &l.handle);
    SET(cublasSetStream_v2, (void *, void *), l.handle, work_stream);
    SET(cublasSetPointerMode_v2, (void *, int), l.handle, p->what.routine >= DOT);
    if (p->what.options & CAPTURED)
        SET(cublasSetWorkspace_v2, (void *, void *, size_t), l.handle, take_memory(32 * MIB),
            32 * MIB);
    return l;
}
