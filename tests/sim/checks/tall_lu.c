/* The first columns of LU factorisations that are too large to finish here, through the engine. */
#include "cli/random.h"
#include "expect.h"
#include "routines/factor.h"
#include "sim.h"

#include <stdlib.h>

enum { COLS = 5, BATCH = 2 };

static void factor_work(call *call, const void *op) { factor(call, op); }

static void *on_device(size_t bytes) {
    void *memory;
    SUCCEEDS(cuMemAlloc_v2(&memory, bytes));
    return memory;
}

static void assert_are_factors(const double *lu, const int32_t *pivots, double *a, int64_t rows) {
    for (int64_t j = 0; j < COLS; j++) {
        double *column = a + j * rows;
        for (int64_t k = 0; k < COLS; k++) {
            double held = column[k];
            column[k] = column[pivots[k] - 1];
            column[pivots[k] - 1] = held;
        }
        for (int64_t i = 0; i < rows; i++) {
            for (int64_t k = 0; k <= smaller(i, j); k++)
                column[i] -= (k == i ? 1 : lu[i + k * rows]) * lu[k + j * rows];
            assert_true(fabs(column[i]) < 1e-14 && (i <= j || fabs(lu[i + j * rows]) <= 1));
        }
    }
}

TEST(every_height_of_panel_is_factored) {
    static const int64_t heights[] = {2000, 4000, 8000, 9000, 60000, 900000};
    call call;
    call_begin_unbound(&call, __func__);
    handle *handle = handle_open(&call);
    generator g = {1};
    for (size_t h = 0; h < COUNT_OF(heights); h++) {
        int64_t rows = heights[h], each = rows * COLS;
        double *a = malloc(sizeof *a * BATCH * each), *lu = on_device(sizeof *a * BATCH * each);
        int32_t *pivots = on_device(sizeof *pivots * BATCH * (COLS + 1));
        for (int64_t i = 0; i < BATCH * each; i++) a[i] = lu[i] = draw_fraction(&g) - 0.5;
        factor_op op = {.kind = FACTOR_LU,
                        .a = column_major(F64, lu, rows, COLS, rows),
                        .count = COLS,
                        .batch = BATCH,
                        .pivots = column_major(I32, pivots, COLS, 1, COLS),
                        .info = pivots + (ptrdiff_t)BATCH * COLS};
        op.a.batch_stride = each;
        op.pivots.batch_stride = COLS;
        call_begin(&call, (caller){__func__, handle});
        call_run(&call, factor_work, &op);
        SUCCEEDS(call.status || cuCtxSynchronize() || op.info[0] || op.info[1]);
        for (int64_t e = 0; e < BATCH; e++)
            assert_are_factors(lu + e * each, pivots + e * COLS, a + e * each, rows);
        free(a);
    }
    handle_close(handle);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_height_of_panel_is_factored)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
