/* Plans for kernels/gemm/small_mnk/direct_dense.cu. */
#include "gemm/small_mnk/direct_dense.h"
#include "cuda/plan/gemm/direct.h"

DIRECT_DENSE_KERNELS(DECLARE_KERNEL)

enum { WIDE = 1, FEWER_LANES = 2, TURNED = 4, VARIANTS = 8 };

typedef struct {
    int64_t cols, ahead;
    int lanes, sides; /* for each of the one or two sides of the diagonal that an entry sums */
    int64_t terms;    /* of a thread */
    double groups;
    bool follows_columns, b_has_runs;
} dense_layout;

bool suits_direct_dense(const product_op *op) {
    bool may_be_half = op->compute == F32;
    const matrix *c = &op->c;
    return is_dense(&op->a) && is_dense(&op->b) && op->a.type == op->b.type &&
           (op->a.type == op->compute || (may_be_half && is_half(op))) &&
           (c->type == op->compute || (may_be_half && (c->type == F16 || c->type == BF16))) &&
           !c->row_growth && (c->structure != HERMITIAN || c->first_row == c->first_col) &&
           (double)c->rows * (double)c->cols * (double)op->batch <= INT32_MAX / 2;
}

/* As in the transpose of a gemv that follows columns. */
static bool is_row_by_halves(const product_op *op) {
    return op->c.rows == 1 && op->c.cols >= DENSE_WIDE_COLS && op->b.col_stride == 1 && is_half(op);
}

static dense_layout layout_of(const gpu *gpu, const gemm *g, int variant) {
    const product_op *op = &g->op;
    dense_layout l = {.cols = variant & WIDE ? DENSE_WIDE_COLS : 1,
                      .lanes = 1,
                      .sides = g->one_pass == ADDS_MIRROR_IMAGE ? 2 : 1};
    bool follows_b = variant & WIDE && is_row_by_halves(op);
    l.b_has_runs = follows_b && (op->c.cols | op->b.row_stride) % DENSE_WIDE_COLS == 0;
    l.ahead = l.b_has_runs ? DENSE_RUNS_AHEAD : DENSE_AHEAD(element_size(op->compute), l.cols);
    l.groups = (double)(op->c.rows * divide_up(op->c.cols, l.cols) * op->batch);
    /* Spare threads shorten each sum. Where A is used once, its loads must fill their sectors. */
    bool is_by_columns = follows_b || (op->a.row_stride == 1 && op->c.rows > 1);
    bool follows_rows = !is_by_columns && op->c.cols <= l.cols;
    double spare = (follows_rows ? INT32_MAX / 2 : gpu->sms * THREADS_TO_FILL_SM) / l.groups;
    int64_t most =
        is_by_columns ? DENSE_THREADS * smaller(element_size(op->a.type), 8) / SECTOR_BYTES : WARP;
    while (2.0 * l.lanes * l.sides <= fmin((double)most, spare) && l.lanes * l.ahead < op->a.cols)
        l.lanes *= 2;
    if (variant & FEWER_LANES) l.lanes = l.lanes > 1 ? (int)divide_up(l.lanes, 4) : 0;
    l.terms = l.lanes ? divide_up(op->a.cols, l.lanes) : INT32_MAX;
    l.follows_columns = is_by_columns && l.lanes * l.sides > 1;
    return l;
}

double lines_touched(double size, double first, int64_t first_stride, double second,
                     int64_t second_stride) {
    bool is_first_near = llabs(first_stride) <= llabs(second_stride);
    double near = (double)llabs(is_first_near ? first_stride : second_stride) * size;
    double far = (double)llabs(is_first_near ? second_stride : first_stride) * size;
    double run = ceil((is_first_near ? first : second) * fmin(1, near / LINE_BYTES));
    return run * ceil((is_first_near ? second : first) * fmin(1, far / LINE_BYTES));
}

static counts counts_of(const gpu *gpu, const product_op *op, const dense_layout *l) {
    double all_lanes = l->lanes * l->sides, cols = (double)l->cols, m = (double)op->c.rows;
    sm_share own =
        share_of(gpu, l->groups * all_lanes / DENSE_THREADS, direct_product.blocks_per_sm);
    double warps = own.blocks * DENSE_THREADS / WARP, turns = (double)divide_up(l->terms, l->ahead);
    double steps = warps * (double)l->terms, size = (double)element_size(op->a.type);
    double b_loads = l->b_has_runs ? 1 : cols;
    double instructions = 150 + (30 + 8 * log2(all_lanes)) * cols +
                          turns * (double)l->ahead * (7 + 2 * cols + 3 * b_loads);
    /* A warp has `groups`, in so many rows, groups of columns and entries of the batch. */
    double groups = l->follows_columns ? fmin(WARP, DENSE_THREADS / all_lanes) : WARP / all_lanes;
    double lanes = WARP / groups, rows = fmin(groups, m), across = ceil(groups / m);
    double entries = ceil(across / (double)divide_up(op->c.cols, l->cols));
    double a_lines = entries * lines_touched(size, rows, op->a.row_stride, lanes, op->a.col_stride);
    double b_lines = entries * lines_touched(size, across / entries, l->cols * op->b.col_stride,
                                             lanes, op->b.row_stride);
    double per_sector = (double)LINE_BYTES / SECTOR_BYTES;
    double sectors =
        entries *
        (lines_touched(per_sector * size, rows, op->a.row_stride, lanes, op->a.col_stride) +
         b_loads * lines_touched(per_sector * size, across / entries, l->cols * op->b.col_stride,
                                 lanes, op->b.row_stride));
    double c_size = (double)element_size(op->c.type), stored = fmin(cols, (double)op->c.cols);
    double c_sectors = entries * lines_touched(per_sector * c_size, rows, op->c.row_stride,
                                               across / entries, l->cols * op->c.col_stride);
    /* Where threads walk along lines of their own, L1 may drop those before their next turn. */
    double lines = a_lines + b_loads * b_lines;
    double held = fmin(warps, (double)direct_product.blocks_per_sm * DENSE_THREADS / WARP) * lines *
                  LINE_BYTES;
    double dropped = dropped_from_l1(gpu, held);
    int fetches = (op->a.indirect || op->b.indirect);
    return (counts){
        CLASS_DIRECT_DENSE, .plain_unit = unit_for(op->compute),
        .of = {[PLAIN_OPERATIONS] = steps * WARP * cols * real_terms(op),
               [INSTRUCTIONS] = warps * instructions,
               [LOADED_BYTES] = steps * (rows + across * cols) * lanes * size,
               [L2_BYTES] = dropped * gpu->sms * warps * (turns - 1) * lines * LINE_BYTES,
               [READ_BYTES] = input_bytes(op),
               [REQUESTS] = steps * lines + warps * cols * across,
               [SKEWED_REQUESTS] = steps * sectors,
               [STORE_REQUESTS] = warps * stored * c_sectors * (known_to_be(op->beta, 0) ? 1 : 3),
               [SERIAL_INSTRUCTIONS] = own.waves * instructions,
               [ROUND_TRIPS] = own.waves * (turns + fetches),
               [RESULTS] = own.blocks * DENSE_THREADS / all_lanes * cols,
               [WARPS] = warps,
               [WAVES] = own.waves}};
}

/* Neighbouring threads take rows, so a wide C may be better off as its transpose. */
static bool may_turn(const gemm *g) {
    return g->op.c.cols > g->op.c.rows && is_dense(&g->op.c) && !g->one_pass;
}

/* A column of halves gains by it only as a wide row. */
static bool may_turn_wide(const gemm *g) {
    if (g->op.c.cols > 1 || !is_dense(&g->op.c) || g->one_pass) return false;
    product_op turned = transposed_product(&g->op);
    return is_row_by_halves(&turned);
}

static gemm oriented(const gemm *g, int variant) {
    return variant & TURNED ? plain_gemm(transposed_product(&g->op)) : *g;
}

/* Tiles gain nothing where each entry of A is used once. */
static int64_t most_terms(const product_op *op, const dense_layout *l) {
    return MOST_TERMS_PER_THREAD * (op->c.cols == 1 ? l->ahead : 1);
}

void offer_direct_dense(chooser *chooser, const planner *planner, const gemm *g) {
    bool turns = may_turn(g);
    for (int variant = 0; variant < (turns || may_turn_wide(g) ? VARIANTS : TURNED); variant++) {
        if (!turns && (variant & (TURNED | WIDE)) == TURNED) continue;
        gemm own = oriented(g, variant);
        if (variant & WIDE && (own.op.c.cols == 1 || g->one_pass)) continue;
        dense_layout l = layout_of(planner->gpu, &own, variant);
        if (l.terms > most_terms(&own.op, &l)) continue;
        counts c = counts_of(planner->gpu, &own.op, &l);
        offer_split_k(chooser, planner, &g->op, whole_sum(&g->op), &c, variant);
    }
}

static dense_matrix walked(const matrix *m) {
    dense_matrix dense = dense_matrix_of(m);
    if (m->indirect) dense.batch_stride = 0;
    dense.col_stride += m->col_growth * m->first_col * element_size(m->type);
    return dense;
}

void plan_direct_dense(planner *planner, const gemm *g, int variant) {
    gemm own = oriented(g, variant);
    const product_op *op = &own.op;
    dense_layout l = layout_of(planner->gpu, &own, variant);
    int64_t lanes = (int64_t)l.lanes * l.sides;
    direct_dense_params p = {.rows = fast_divisor_of(op->c.rows),
                             .col_groups = fast_divisor_of(divide_up(op->c.cols, l.cols)),
                             .groups = (uint32_t)l.groups,
                             .cols = (int32_t)op->c.cols,
                             .k = (int32_t)op->a.cols,
                             .stored = stored_diagonals_of(&op->c),
                             .c_growth = op->c.col_growth,
                             .lanes_log2 = (uint8_t)__builtin_ctzll((uint64_t)lanes),
                             .follows_columns = l.follows_columns,
                             .is_hermitian = op->c.structure == HERMITIAN,
                             .adds_image = l.sides > 1,
                             .b_has_runs = l.b_has_runs,
                             .a = walked(&op->a),
                             .b = walked(&op->b),
                             .c = walked(&op->c),
                             .alpha = op->alpha,
                             .beta = op->beta};
    double terms = (double)(l.terms + 1), cols = (double)l.cols;
    double term_bytes = bytes_per_load(&op->a) + bytes_per_load(&op->b) + (1 + cols) * SECTOR_BYTES;
    emit(planner,
         &(step){.kernel = variant & WIDE ? &direct_product_wide : &direct_product,
                 .type = op->compute,
                 .params = &p,
                 .items = divide_up(p.groups * lanes, DENSE_THREADS),
                 .cost = {.flops = DENSE_THREADS * terms * cols * multiply_add_flops(op->compute),
                          .unit = unit_for(op->compute),
                          .bytes = DENSE_THREADS *
                                   (terms * term_bytes + 2 * cols * bytes_per_load(&op->c)),
                          .waits = fmin(terms, MOST_TERMS_PER_THREAD + 1)},
                 .needs_even_spread = op->c.cols == 1 && is_long_stream(planner->gpu, op),
                 .shared_bytes = l.follows_columns
                                     ? (int)(DENSE_THREADS * l.cols * element_size(op->compute))
                                     : 0});
}
