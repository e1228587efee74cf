/* Plans for kernels/vector/reduce.cu. */
#include "vector/reduce.h"
#include "cuda/plan/operations.h"

REDUCE_KERNELS(DECLARE_KERNEL)

enum { MOST_WAVES = 8, FEWEST_TURNS = 2, MOST_TURNS = 1024 };

static item_cost turns_cost(const reduce_op *op, int64_t turns) {
    int64_t entries = turns * REDUCE_THREADS * REDUCE_BYTES_PER_THREAD / element_size(op->compute);
    double bytes = bytes_per_load(&op->x) + (op->kind == DOT ? bytes_per_load(&op->y) : 0);
    double wide_flops = (double)(6 * turns * REDUCE_THREADS);
    bool wide = unit_for(op->compute) == UNIT_FP64;
    return (item_cost){.flops = wide_flops + (wide ? 16 * (double)entries : 0),
                       .unit = UNIT_FP64,
                       .bytes = (double)entries * bytes,
                       .waits = (double)turns + 1,
                       .conversions = op->x.type == op->compute ? 0 : 2 * (double)entries};
}

bool plan_reduce(planner *planner, const reduce_op *op) {
    const kernel *kernel = op->kind == NORM        ? &reduce_norm
                           : finds_index(op->kind) ? &reduce_index
                                                   : &reduce_sum;
    int64_t turn = (int64_t)REDUCE_THREADS * REDUCE_BYTES_PER_THREAD / element_size(op->compute);
    int64_t turns = divide_up(op->x.rows, turn);
    int64_t most_parts = (int64_t)MOST_WAVES * planner->gpu->sms * kernel->blocks_per_sm;
    int64_t most_turns = smaller(repeats_per_item(planner->gpu, turns_cost(op, 1)), MOST_TURNS);
    int64_t own_turns = smaller(larger(divide_up(turns, most_parts), FEWEST_TURNS), most_turns);

    reduce_params p = {.op = *op, .length = own_turns * turn};
    p.parts = smaller(divide_up(turns, own_turns), most_parts);
    if (p.parts > 1) p.tallies = scratch_take(planner->scratch, p.parts * (int64_t)sizeof(tally));
    step next = {.kernel = kernel,
                 .type = op->compute,
                 .params = &p,
                 .items = p.parts,
                 .cost = turns_cost(op, own_turns),
                 .shared_bytes = REDUCE_THREADS / WARP * sizeof(tally)};
    for (; p.first < op->x.rows && !planner->stopped; p.first += p.parts * p.length)
        emit(planner, &next);
    if (p.parts > 1) {
        next.kernel = &join_tallies;
        next.items = 1;
        next.cost = (item_cost){.flops = 6 * (double)(p.parts + REDUCE_THREADS),
                                .unit = UNIT_FP64,
                                .bytes = (double)p.parts * sizeof(tally),
                                .waits = (double)divide_up(p.parts, REDUCE_THREADS) + 2};
        emit(planner, &next);
    }
    return true;
}
