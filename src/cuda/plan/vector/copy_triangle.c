/* Plans for kernels/vector/copy_triangle.cu. */
#include "vector/copy_triangle.h"
#include "cuda/plan/operations.h"

COPY_TRIANGLE_KERNELS(DECLARE_KERNEL)

enum { FAR = 1 << 28 };

static bool fits(const matrix *m, element_type type) {
    return m->type == type && !m->indirect && !m->row_growth &&
           larger(m->first_row + m->rows, m->first_col + m->cols) < FAR &&
           larger(llabs(m->row_stride), llabs(m->col_stride)) < FAR;
}

static stored_band band_in(const matrix *m) {
    int64_t diagonal = m->first_col - m->first_row;
    return (stored_band){entry_address(m, m->address, 0, 0),
                         (int32_t)m->row_stride,
                         (int32_t)(m->col_stride + m->col_growth * m->first_col),
                         m->col_growth,
                         (int32_t)smaller(diagonal + m->below, INT32_MAX),
                         (int32_t)larger(diagonal - m->above, INT32_MIN)};
}

bool plan_copy_triangle(planner *planner, const map_op *op) {
    const matrix *x = &op->x, *z = &op->z;
    if (op->kind != MAP_COPY || op->batch > 1 || (is_dense(x) && is_dense(z)) ||
        !fits(x, op->compute) || !fits(z, op->compute))
        return false;
    int64_t cols = TRIANGLE_COLS(element_size(op->compute));
    int64_t row_blocks = divide_up(z->rows, TRIANGLE_THREADS);
    int64_t items = row_blocks * divide_up(z->cols, cols);
    if (items > INT32_MAX) return false;
    copy_triangle_params p = {band_in(x),
                              band_in(z),
                              fast_divisor_of(row_blocks),
                              (int32_t)z->rows,
                              (int32_t)z->cols,
                              (int32_t)(x->first_col - x->first_row),
                              (uint8_t)x->structure,
                              x->conjugated,
                              x->unit_diagonal};
    emit(planner, &(step){.kernel = &copy_triangle,
                          .type = op->compute,
                          .params = &p,
                          .items = items,
                          .cost = {.bytes = (double)(TRIANGLE_THREADS * cols) *
                                            (SECTOR_BYTES + bytes_per_load(x) + bytes_per_load(z)),
                                   .waits = 1}});
    return true;
}
