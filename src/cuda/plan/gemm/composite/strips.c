/* A triangle times a matrix, in strips of rows that leave out most of the zeros. The zeros that
 * remain may spread a NaN, which kernels/gemm/common/mend.cu undoes. A variant is the number of
 * strips. */
#include "core/ops/solvers.h"
#include "cuda/plan/gemm/family.h"
#include "gemm/common/mend.h"

MEND_KERNELS(DECLARE_KERNEL)

enum { ROW_UNIT = 64, THINNEST_STRIP = 192, MOST_PRICED = 8 };

static item_cost mend_cost(const product_op *op, int64_t k) {
    double entries = WARP * MEND_COLS, depth = (double)k;
    return (item_cost){.flops = entries * depth * multiply_add_flops(op->compute),
                       .unit = unit_for(op->compute),
                       .bytes = ((WARP + MEND_COLS) * depth + 3 * entries) *
                                (double)element_size(op->compute),
                       .waits = depth / 4 + 2};
}

static int64_t deepest_mend(const gpu *gpu, const product_op *op) {
    return ROW_UNIT * repeats_per_item(gpu, mend_cost(op, ROW_UNIT));
}

static void emit_mend(planner *planner, const product_op *op) {
    mend_params p = {*op, divide_up(op->c.rows, WARP)};
    emit(planner, &(step){.kernel = &mend_triangle,
                          .type = op->compute,
                          .params = &p,
                          .items = p.row_tiles * divide_up(op->c.cols, MEND_COLS),
                          .cost = mend_cost(op, op->a.cols)});
}

static int64_t height_for(const product_op *op, int64_t strips) {
    return round_up(divide_up(op->c.rows, strips), ROW_UNIT);
}

/* The rows from `row`, and of k only the range from `first` to `end` that they store. */
static product_op strip_of(const product_op *op, int64_t row, int64_t height, int64_t first,
                           int64_t end, scalar beta) {
    product_op rows = output_block(op, row, 0, height, op->c.cols);
    int64_t diagonal = rows.a.first_row - rows.a.first_col;
    first = clamp(larger(first, diagonal - op->a.below), 0, op->a.cols);
    end = clamp(smaller(end, diagonal + rows.c.rows + op->a.above), first, op->a.cols);
    return k_range_from(&rows, first, end - first, beta);
}

/* Kernels write columns fastest. */
static gemm part_of(const gemm *g, const product_op *part) {
    return (gemm){.op = is_dense(&g->op.a) ? transposed_product(part) : *part, .is_part = true};
}

static void offer_strips(chooser *chooser, const planner *planner, const gemm *g) {
    static const int64_t counts_tried[] = {1, 2, 3, 4, 6, MOST_PRICED};
    if (!must_skip_zeros(g)) return;
    product_op op = with_structure_in_a(&g->op);
    int64_t fewest = divide_up(op.c.rows, deepest_mend(planner->gpu, &op));
    for (size_t i = 0; i < COUNT_OF(counts_tried); i++) {
        int64_t strips = fewest * counts_tried[i], height = height_for(&op, strips);
        if (i > 0 && (height < THINNEST_STRIP || strips > MOST_PRICED)) break;
        int64_t between_priced = height * divide_up(strips, MOST_PRICED);
        for (int64_t row = 0; row < op.c.rows; row += between_priced) {
            product_op strip = strip_of(&op, row, height, 0, op.a.cols, op.beta);
            gemm part = part_of(g, &strip);
            add_product(chooser, planner, &part);
        }
        add_launch(chooser, &(counts){CLASS_PASS, .of[LAUNCHES] = 1});
        offer(chooser, (int)strips);
    }
}

static void plan_part(planner *planner, const gemm *g, product_op strip) {
    gemm part = part_of(g, &strip);
    plan_gemm(planner, &part);
}

/* Where whole rows are too long to mend, the square on the diagonal comes first, by itself. */
static void plan_deep_strip(planner *planner, const gemm *g, const product_op *op, int64_t row,
                            int64_t height) {
    int64_t start = op->a.first_row + row - op->a.first_col;
    int64_t end = start + smaller(height, op->c.rows - row);
    product_op square = strip_of(op, row, height, start, end, op->beta);
    product_op rest = is_lower(&op->a) ? strip_of(op, row, height, 0, start, constant(1))
                                       : strip_of(op, row, height, end, op->a.cols, constant(1));
    plan_part(planner, g, square);
    emit_mend(planner, &square);
    if (rest.a.cols > 0) plan_part(planner, g, rest);
}

static void plan_strips(planner *planner, const gemm *g, int strips) {
    product_op op = with_structure_in_a(&g->op);
    int64_t height = height_for(&op, strips);
    bool is_deep = op.a.cols > deepest_mend(planner->gpu, &op);
    for (int64_t row = 0; row < op.c.rows && !planner->stopped; row += height)
        is_deep ? plan_deep_strip(planner, g, &op, row, height)
                : plan_part(planner, g, strip_of(&op, row, height, 0, op.a.cols, op.beta));
    if (!is_deep) emit_mend(planner, &op);
}

const gemm_family strips_family = {"strips", offer_strips, plan_strips, .skips_zeros = true};
