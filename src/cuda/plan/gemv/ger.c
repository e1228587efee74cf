/* Plans for kernels/gemv/ger.cu. */
#include "gemv/ger.h"
#include "cuda/plan/gemv/vectors.h"

GER_KERNELS(DECLARE_KERNEL)

typedef struct {
    product_op op;
    tile_grid grid;
    int64_t strip_cols, strips; /* in a tile */
    double blocks;
} ger_layout;

static int64_t turn_of(const product_op *op) {
    return GER_WARPS * GER_COLS(element_size(op->compute));
}

/* A block's turns follow one another, so a small matrix is quicker in narrow strips. But a block of
 * one turn spends as long starting, which only an idle GPU can afford. */
static ger_layout layout_of(const gpu *gpu, const gemm *g) {
    enum { WAVES_WANTED = 8, WAVES_IN_TWO_TURNS = 2 };
    ger_layout l = {has_contiguous_columns(&g->op.c) ? g->op : transposed_product(&g->op),
                    .strip_cols = GER_TILE};
    l.grid = stored_tiles(&l.op.c, GER_TILE, GER_TILE);
    double tiles = (double)l.grid.rows * (double)l.grid.cols * (double)l.op.batch;
    for (;; l.strip_cols /= 2) {
        l.strips = divide_up(smaller(GER_TILE, l.op.c.cols), l.strip_cols);
        l.blocks = tiles * (double)l.strips;
        int64_t turns = l.strip_cols / turn_of(&l.op);
        double waves = l.blocks / (gpu->sms * ger.blocks_per_sm);
        if (turns == 1 || waves >= (turns == 2 ? WAVES_IN_TWO_TURNS : WAVES_WANTED)) return l;
    }
}

static void offer_ger(chooser *chooser, const planner *planner, const gemm *g) {
    int64_t terms = g->op.a.cols * (g->one_pass ? 2 : 1);
    if (terms < 1 || terms > 2 || smaller(g->op.c.rows, g->op.c.cols) == 1) return;
    ger_layout l = layout_of(planner->gpu, g);
    const product_op *op = &l.op;
    if (!has_plain_inputs(op) || op->c.type != op->compute || !has_contiguous_columns(&op->c) ||
        l.blocks >= MOST_ITEMS)
        return;
    int64_t cols = smaller(l.strip_cols, op->c.cols);
    counts c = stream_counts(planner->gpu, CLASS_GER, &ger, op, l.blocks,
                             (double)(smaller(GER_TILE, op->c.rows) * cols),
                             (double)divide_up(cols, turn_of(op)));
    /* It scales B's entries first. */
    if (!known_to_be(op->alpha, 1)) add_asymmetry(chooser);
    offer_split_k(chooser, planner, op, whole_sum(op), &c, 0);
}

static void plan_ger(planner *planner, const gemm *g, int variant) {
    (void)variant;
    ger_layout l = layout_of(planner->gpu, g);
    const product_op *op = &l.op;
    bool has_image = g->one_pass == ADDS_MIRROR_IMAGE;
    matrix column = has_image ? mirror_image(op->b, op->c.structure) : col_block(op->a, 1, 1);
    matrix row = has_image ? mirror_image(op->a, op->c.structure) : row_block(op->b, 1, 1);
    ger_params p = {.schedule = tile_schedule_of(l.grid, l.grid.rows, l.strips),
                    .strip_cols = (int)l.strip_cols,
                    .terms = has_image ? 2 : (int)op->a.cols,
                    .conjugates_second_alpha = has_image && op->c.structure == HERMITIAN,
                    .c = op->c,
                    .alpha = op->alpha,
                    .beta = op->beta,
                    .term = {{dense_matrix_of(&op->a), dense_matrix_of(&op->b)},
                             {dense_matrix_of(&column), dense_matrix_of(&row)}}};
    emit(planner, &(step){.kernel = &ger,
                          .type = op->compute,
                          .params = &p,
                          .items = (int64_t)l.blocks,
                          .cost = entries_cost(op->compute, 2 * l.strip_cols * GER_TILE,
                                               (int64_t)2 * (GER_WARPS + 1) * GER_TILE)});
}

const gemm_family ger_family = {"ger", offer_ger, plan_ger, .one_pass_kinds = ADDS_MIRROR_IMAGE};
