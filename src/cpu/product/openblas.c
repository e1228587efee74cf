#include "cpu/product/openblas.h"

#include "core/os/os.h"

#include <limits.h>
#include <semaphore.h>
#include <stdio.h>

enum { COLUMN_MAJOR = 102, NO_TRANSPOSE = 111, TRANSPOSE, CONJUGATE_TRANSPOSE, CONJUGATE };

#define GEMM(name, Scalar)                                                                   \
    void (*name)(int, int, int, int, int, int, Scalar, const void *, int, const void *, int, \
                 Scalar, void *, int)
static struct {
    GEMM(f32, float);
    GEMM(f64, double);
    GEMM(c32, const void *);
    GEMM(c64, const void *);
    char problem[256];
} openblas;

/* OpenBLAS crashes when more threads are in it than it has buffers, and its handler for a fork
 * hangs if any is. So callers take one of a few places, and a fork takes them all. */
enum { PLACES = 32 };
static sem_t places;
static os_lock queue = OS_LOCK_INIT;

static void take_place(void) {
    while (sem_wait(&places) != 0) continue;
}

static void take_all_places(void) {
    os_acquire(&queue);
    for (int i = 0; i < PLACES; i++) take_place();
}

static void give_all_places(void) {
    for (int i = 0; i < PLACES; i++) sem_post(&places);
    os_release(&queue);
}

static void open_openblas(void) {
    void *library = os_open_library(OS_OPENBLAS);
    sem_init(&places, 0, PLACES);
    os_around_fork(take_all_places, give_all_places);
    if (!library || !os_find_function(library, "cblas_sgemm", (void *)&openblas.f32) ||
        !os_find_function(library, "cblas_dgemm", (void *)&openblas.f64) ||
        !os_find_function(library, "cblas_cgemm", (void *)&openblas.c32) ||
        !os_find_function(library, "cblas_zgemm", (void *)&openblas.c64))
        snprintf(openblas.problem, sizeof openblas.problem, "%s", os_library_error());
}

bool needs_openblas(call *call) {
    static os_once opened = OS_ONCE_INIT;
    os_run_once(&opened, open_openblas);
    if (openblas.problem[0])
        call_fail(call, NOT_INITIALIZED,
                  "the CPU back end needs OpenBLAS (%s); install libopenblas0", openblas.problem);
    return !openblas.problem[0];
}

gemm_operand as_gemm_operand(matrix m, char *base, element_type compute) {
    bool turned = m.rows > 1 && m.row_stride != 1;
    if (turned) m = transposed(m);
    int64_t leading = m.cols > 1 ? m.col_stride : m.rows;
    if (m.type != compute || !is_dense(&m) || (m.rows > 1 && m.row_stride != 1) ||
        leading < m.rows || larger(leading, m.cols) > INT_MAX)
        return (gemm_operand){0};
    int transpose = m.conjugated ? (turned ? CONJUGATE_TRANSPOSE : CONJUGATE)
                                 : (turned ? TRANSPOSE : NO_TRANSPOSE);
    return (gemm_operand){entry_address(&m, base, 0, 0), transpose, (int)leading};
}

bool can_take_result(gemm_operand c) { return c.transpose == NO_TRANSPOSE; }

void openblas_gemm(element_type type, int64_t m, int64_t n, int64_t k, number alpha, gemm_operand a,
                   gemm_operand b, number beta, gemm_operand c) {
    float narrow_alpha[] = {(float)alpha.re, (float)alpha.im};
    float narrow_beta[] = {(float)beta.re, (float)beta.im};
#define MULTIPLY(function, alpha, beta)                                                      \
    function(COLUMN_MAJOR, a.transpose, b.transpose, (int)m, (int)n, (int)k, alpha, a.first, \
             a.leading, b.first, b.leading, beta, c.first, c.leading)
    os_acquire(&queue);
    take_place();
    os_release(&queue);
    switch (type) {
    case F32: MULTIPLY(openblas.f32, narrow_alpha[0], narrow_beta[0]); break;
    case F64: MULTIPLY(openblas.f64, alpha.re, beta.re); break;
    case C32: MULTIPLY(openblas.c32, narrow_alpha, narrow_beta); break;
    default: MULTIPLY(openblas.c64, &alpha, &beta); break;
    }
    sem_post(&places);
}
