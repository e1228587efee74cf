#include "cuda/plan/gemm/common/last_split.h"

#include "cuda/plan/counters.h"

/* Past this, a launch that spreads the partials over the SMs is quicker. */
enum { MOST_TRIPS = 3 };

static int64_t trips_to_add(const product_op *op, int64_t splits, split_group group) {
    int entries = (int)smaller(group.entries, op->c.rows * op->c.cols);
    return divide_up(splits, (int64_t)lanes_to_add_splits(group.threads, entries) *
                                 SPLITS_IN_FLIGHT(element_size(op->compute)));
}

static bool last_block_can_add(const product_op *op, int64_t splits, split_group group,
                               int64_t spare_scratch) {
    return splits > 1 && group.entries <= group.threads && spare_scratch >= ARRIVALS_BYTES &&
           divide_up(op->c.rows * op->c.cols, group.entries) * op->batch <= COUNTERS_IN_SET &&
           trips_to_add(op, splits, group) <= MOST_TRIPS;
}

bool ends_in_one_launch(const planner *planner, const product_op *op, split_k how,
                        split_group group) {
    return how.splits > 1 && rounds_of(op, how) == 1 &&
           last_block_can_add(op, how.splits, group,
                              scratch_left(planner->scratch) -
                                  partials_bytes(&(gemm){.op = *op}, how));
}

void offer_grouped_splits(chooser *chooser, const planner *planner, const product_op *op,
                          split_k how, split_group group, counts *all, int variant) {
    enum { TRIPS_TO_ARRIVE = 2 };
    if (ends_in_one_launch(planner, op, how, group)) {
        double trips = (double)(TRIPS_TO_ARRIVE + trips_to_add(op, how.splits, group));
        add_launch(chooser, &(counts){CLASS_LAST_SPLIT, .of[ROUND_TRIPS] = trips});
        how = whole_sum(op);
    }
    offer_split_k(chooser, planner, op, how, all, variant);
}

arrivals plan_last_split(planner *planner, const split_product *sum, split_group group) {
    return last_block_can_add(&sum->op, sum->splits, group, scratch_left(planner->scratch))
               ? plan_arrivals(planner, sum->splits)
               : (arrivals){0};
}

void plan_grouped_splits(planner *planner, const product_op *op, split_k how, split_group group,
                         round_emitter *emit_round, const void *layout, arrivals *counted) {
    *counted = (arrivals){0};
    if (!ends_in_one_launch(planner, op, how, group)) {
        plan_split_k(planner, &(gemm){.op = *op}, how, emit_round, layout);
        return;
    }
    split_product sum = {*op, .splits = how.splits, .k_size = split_length(op, how)};
    sum.partials = scratch_matrix(planner->scratch, op->compute, op->c.rows, op->c.cols,
                                  op->batch * how.splits);
    *counted = plan_arrivals(planner, how.splits);
    emit_round(planner, &sum, layout);
}
