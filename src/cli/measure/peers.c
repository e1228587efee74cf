/* The peers that do not speak cuBLAS's interface. */
#include "cli/measure/library.h"

static void check(int status) {
    if (status) give_up("cuSOLVER refuses the call (status %d)", status);
}

#define CUSOLVER_CALL(routine, parameters, ...)                                                    \
    check(((int(*) parameters)typed_function(l, "cusolverDn%c%s", "SDCZ"[p->what.type], routine))( \
        l->handle, __VA_ARGS__))

/* It has no getri, so it solves for the identity. */
static void call_cusolver(const library *l, const problem *p) {
    int n = (int)p->what.n;
    void *a = p->a.view.address, *x = p->c.view.address;
    CUSOLVER_CALL("getrf", (void *, int, int, void *, int, void *, int *, int *), n, n, a, n,
                  l->work, p->pivots, p->info);
    copy_memory(x, p->b.view.address, p->b.elements * element_size(p->what.type));
    CUSOLVER_CALL("getrs", (void *, int, int, int, void *, int, int *, void *, int, int *), 0, n, n,
                  a, n, p->pivots, x, n, p->info);
}

static void close_cusolver(const library *l) {
    check(((int (*)(void *))function_in(l->file, "cusolverDnDestroy"))(l->handle));
}

library open_cusolver(void *file, const problem *p) {
    library opened = {.file = file,
                      .witness = "cusolverDnCreate",
                      .call = call_cusolver,
                      .close = close_cusolver},
            *l = &opened;
    int n = (int)p->what.n;
    check(((int (*)(void **))function_in(file, "cusolverDnCreate"))(&l->handle));
    check(((int (*)(void *, void *))function_in(file, "cusolverDnSetStream"))(l->handle,
                                                                              work_stream));
    CUSOLVER_CALL("getrf_bufferSize", (void *, int, int, void *, int, int *), n, n,
                  p->a.view.address, n, &l->work_elements);
    l->work = take_memory((l->work_elements + 1) * element_size(p->what.type));
    return opened;
}

/* Fortran takes every argument by its address. */
#define FORTRAN(routine, parameters, ...) \
    ((void(*) parameters)typed_function(l, "%c%s_", "sdcz"[w->type], routine))(__VA_ARGS__)
#define SIX const void *, const void *, const void *, const void *, const void *, const void *

static void call_openblas(const library *l, const problem *p) {
    const bench_case *w = &p->what;
    typed_scalar one = scalar_for(p, (number){1, 0}), zero = scalar_for(p, (number){0, 0});
    void *a = p->a.view.address, *b = p->b.view.address, *c = p->c.view.address;
    int m = (int)p->c.view.rows, n = (int)w->n, k = (int)w->k;
    int lda = w->transa ? k : m, ldb = w->transb ? n : k;
    if (w->routine == GEMM) {
        FORTRAN("gemm", (SIX, SIX, int *), &"NTC"[w->transa], &"NTC"[w->transb], &m, &n, &k, &one,
                a, &lda, b, &ldb, &zero, c, &m);
    } else if (w->routine == SYRK) {
        FORTRAN("syrk", (SIX, int *, void *, void *, int *), "L", w->transa ? "T" : "N", &n, &k,
                &one, a, &lda, &zero, c, &n);
    } else {
        copy_memory(c, a, p->a.elements * element_size(w->type));
        FORTRAN("getrf", (SIX), &n, &n, c, &n, p->pivots, p->info);
        FORTRAN("getri", (SIX, int *), &n, c, &n, p->pivots, l->work, &l->work_elements, p->info);
    }
}

library open_openblas(void *file, const problem *p) {
    enum { LAPACK_BLOCK = 64 };
    case_routine r = p->what.routine;
    if ((r != GEMM && r != SYRK && r != INVERSE) || p->what.type > C64 || p->what.batch)
        give_up("on the CPU, only single gemm, syrk and inverse in s, d, c and z have a peer");
    library l = {.file = file, .witness = "sgemm_", .call = call_openblas};
    if (r == INVERSE) {
        l.work_elements = (int)p->what.n * LAPACK_BLOCK;
        l.work = take_memory(l.work_elements * element_size(p->what.type));
    }
    return l;
}
