/* Plans for kernels/vector/reduce.cu. */
#include "vector/reduce.h"
#include "cuda/plan/counters.h"
#include "cuda/plan/operations.h"

REDUCE_KERNELS(DECLARE_KERNEL)

/* A second turn takes one block no longer than joining two blocks' tallies would. */
enum { MOST_WAVES = 8, LONE_TURNS = 2, TURNS_IN_WAVE = 16, MOST_TURNS = 1024 };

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

static reduced_vector reduced(const matrix *v) {
    return (reduced_vector){v->address ? entry_address(v, v->address, 0, 0) : NULL, v->row_stride};
}

bool plan_reduce(planner *planner, const reduce_op *op) {
    const kernel *kernel = op->kind == DOT         ? &reduce_dot
                           : op->kind == NORM      ? &reduce_norm
                           : finds_index(op->kind) ? &reduce_index
                                                   : &reduce_sum;
    int64_t turn = (int64_t)REDUCE_THREADS * REDUCE_BYTES_PER_THREAD / element_size(op->compute);
    int64_t turns = divide_up(op->x.rows, turn);
    int64_t wave = (int64_t)planner->gpu->sms * kernel->blocks_per_sm;
    int64_t waves = smaller(divide_up(turns, wave * TURNS_IN_WAVE), MOST_WAVES);
    int64_t most_turns = smaller(repeats_per_item(planner->gpu, turns_cost(op, 1)), MOST_TURNS);
    int64_t own_turns =
        smaller(turns <= LONE_TURNS ? turns : divide_up(turns, waves * wave), most_turns);
    int64_t parts = smaller(divide_up(turns, own_turns), MOST_WAVES * wave);

    reduce_params p = {.x = reduced(&op->x),
                       .y = reduced(&op->y),
                       .end = op->x.rows,
                       .length = (int32_t)(own_turns * turn),
                       .kind = (uint8_t)op->kind,
                       .type = (uint8_t)op->x.type,
                       .result_type = (uint8_t)op->result_type,
                       .conjugates_x = op->x.conjugated,
                       .result = op->result};
    if (parts > 1) p.tallies = scratch_take(planner->scratch, parts * (int64_t)sizeof(tally));
    step round = {.kernel = kernel,
                  .type = op->compute,
                  .params = &p,
                  .items = parts,
                  .cost = turns_cost(op, own_turns),
                  .shared_bytes = REDUCE_THREADS / WARP * sizeof(tally),
                  .needs_even_spread = own_turns > 1};
    for (int64_t covered = parts * p.length; p.first < p.end && !planner->stopped;
         p.first += covered) {
        if (parts > 1 && p.first + covered >= p.end) p.counted = plan_arrivals(planner, parts);
        emit(planner, &round);
    }
    return true;
}
