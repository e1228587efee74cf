#include "cuda/plan/gemm/common/split_k.h"

#include "cuda/plan/gemm/common/epilogue.h"

static double bytes_per_split(const product_op *op) {
    return (double)op->c.rows * (double)op->c.cols * (double)op->batch *
           (double)element_size(op->compute);
}

int64_t splits_that_fit(const planner *planner, const product_op *op, int64_t wanted) {
    /* One block sums an entry's splits, and must end within the budget. */
    enum { MOST_SPLITS = 32768 };
    return clamp((int64_t)((double)scratch_left(planner->scratch) / bytes_per_split(op)), 1,
                 clamp(wanted, 1, MOST_SPLITS));
}

matrix_structure half_to_sum(const planner *planner, const product_op *op) {
    if (!b_mirrors_a(op) || splits_that_fit(planner, op, 2) < 2) return GENERAL;
    return gram_structure(op);
}

bool needs_partials(const gemm *g, split_k how) {
    const product_op *op = &g->op;
    bool c_holds_sums = op->c.type == op->compute && !g->fused;
    return how.splits > 1 || how.structure != GENERAL || (!c_holds_sums && rounds_of(op, how) > 1);
}

int64_t partials_bytes(const gemm *g, split_k how) {
    double bytes = needs_partials(g, how) ? bytes_per_split(&g->op) * (double)how.splits : 0;
    return round_up((int64_t)fmin(bytes, 0x1p60), SCRATCH_ALIGNMENT);
}

int64_t rounds_of(const product_op *op, split_k how) {
    int64_t most = how.splits * round_down(how.most_k, how.k_unit);
    return op->a.cols <= most ? 1 : divide_up(op->a.cols, most);
}

int64_t split_length(const product_op *op, split_k how) {
    return round_up(divide_up(larger(1, op->a.cols), how.splits * rounds_of(op, how)), how.k_unit);
}

/* A pass reads an entry's splits one after another. */
enum { MOST_PASS_SPLITS = 192 };

/* reduce_splits has only BLAS's epilogue, and is slow to convert many entries. */
static bool ends_with_pass(const gemm *g, split_k how) {
    enum { MANY_ENTRIES = 1 << 17 };
    const product_op *op = &g->op;
    return g->fused || (op->compute == F32 && op->c.type != F32 && is_dense(&op->c) &&
                        how.structure == GENERAL && how.splits <= MOST_PASS_SPLITS &&
                        bytes_per_split(op) >= MANY_ENTRIES * sizeof(float));
}

bool add_split_k(chooser *chooser, const planner *planner, const gemm *g, split_k how,
                 counts *all) {
    const product_op *op = &g->op;
    if (g->fused && how.splits > MOST_PASS_SPLITS) return false;
    if (partials_bytes(g, how) > scratch_left(planner->scratch)) {
        if (how.splits == 1) ask_for_cut(chooser, cut_of_output(g));
        return false;
    }
    bool is_apart = needs_partials(g, how);
    double rounds = (double)rounds_of(op, how), stored = is_dense(&op->c) ? 1 : 0.5;
    double results =
        is_apart ? (double)partials_bytes(g, how) : stored * bytes_in(&op->c, op->batch);
    double reads = is_apart ? 0 : results_read(g), writes = is_apart ? 1 : results_written(g);
    all->of[LAUNCHES] = rounds;
    all->of[WRITTEN_BYTES] = (rounds - 1 + writes) * results;
    all->of[READ_BYTES] += (rounds - 1 + reads) * results;
    all->of[C_RESULTS] = reads * all->of[RESULTS];
    all->of[C_WAVES] = reads * all->of[WAVES];
    all->of[INDIRECT_WARPS] = op->c.indirect * all->of[WARPS];
    add_launch(chooser, all);
    if (is_complex(op->compute) && how.structure == GENERAL) add_asymmetry(chooser);
    if (!is_apart) return true;
    counts sum = ends_with_pass(g, how) ? pass_counts(planner->gpu, g, how.splits)
                                        : reduce_splits_counts(planner->gpu, op, how);
    add_launch(chooser, &sum);
    return true;
}

void offer_split_k(chooser *chooser, const planner *planner, const product_op *op, split_k how,
                   counts *all, int variant) {
    gemm g = plain_gemm(*op);
    /* Its rows may be the columns of the product that would be cut. */
    if (partials_bytes(&g, how) <= scratch_left(planner->scratch) &&
        add_split_k(chooser, planner, &g, how, all))
        offer(chooser, variant);
}

void plan_split_k(planner *planner, const gemm *g, split_k how, round_emitter *emit_round,
                  const void *layout) {
    const product_op *op = &g->op;
    int64_t held = planner->scratch->used;
    split_product sum = {.splits = how.splits, .k_size = split_length(op, how)};
    if (needs_partials(g, how)) {
        sum.partials = scratch_matrix(planner->scratch, op->compute, op->c.rows, op->c.cols,
                                      op->batch * how.splits);
        if (how.structure != GENERAL) sum.partials = mirrored(sum.partials, LOWER, how.structure);
    }
    int64_t first = 0;
    do {
        sum.op = k_range(op, first, sum.splits * sum.k_size);
        sum.accumulate = first > 0;
        emit_round(planner, &sum, layout);
        first += sum.splits * sum.k_size;
    } while (first < op->a.cols && !planner->stopped);
    sum.op = *op;
    if (sum.partials.address)
        ends_with_pass(g, how) ? emit_pass_over_partials(planner, g, &sum)
                               : emit_reduce_splits(planner, &sum);
    planner->scratch->used = held;
}
