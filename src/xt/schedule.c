/* One scheme for every level 3 routine: a tile of C stays on a GPU while tiles of A and B pass by.
 * Lanes take whole tiles of C; or with a triangular A, which orders its rows, whole columns of
 * tiles. */
#include "routines/gram.h"
#include "routines/solve.h"
#include "xt/xt.h"

#include <string.h>

typedef struct {
    call *call;
    product_op op, cpu_share;
    bool solves, is_triangular;
    int64_t side, depth, tile_rows, tile_cols, units;
    int lanes; /* of all the GPUs, which take turns in the numbering */
    atomic_int next_lane;
    _Atomic int64_t next_unit;
    atomic_bool has_failed, has_written;
} tiling;

static void cut(tiling *t, int64_t side) {
    const product_op *op = &t->op;
    int64_t longer = larger(1, smaller(side, larger(op->c.rows, op->c.cols)));
    /* A small C takes deep tiles of A and B, unless they must line up with a diagonal. */
    t->side = side;
    t->depth = is_dense(&op->a) && is_dense(&op->b) ? side * (side / longer) : side;
    t->tile_rows = divide_up(op->c.rows, side);
    t->tile_cols = divide_up(op->c.cols, side);
    t->units = t->is_triangular ? t->tile_cols : t->tile_rows * t->tile_cols;
    t->lanes = (int)smaller(t->units, (int64_t)LANES * xt_of(t->call)->gpu_count);
}

static int64_t slot_bytes_of(const tiling *t) {
    int64_t rows = smaller(t->side, t->op.c.rows), cols = smaller(t->side, t->op.c.cols);
    int64_t depth = smaller(t->depth, t->op.a.cols);
    return slot_bytes_for(t->op.c.type, larger(rows * cols, larger(rows, cols) * depth));
}

static int lanes_on(const tiling *t, int gpu) {
    return (int)divide_up(t->lanes - gpu, xt_of(t->call)->gpu_count);
}

/* Half of a GPU's free memory is left for the products' scratch, and for the program. */
static void prepare(tiling *t) {
    enum { LARGEST_SIDE = 4096, SMALLEST_EFFICIENT_SIDE = 1024, SMALLEST_SIDE = 32 };
    xt_handle *xt = xt_of(t->call);
    int64_t room[MOST_GPUS] = {0}, least_room = INT64_MAX;
    for (int i = 0; i < xt->gpu_count; i++) {
        room[i] = free_bytes_of(t->call, &xt->gpus[i]) / 2;
        least_room = smaller(least_room, room[i]);
    }
    cut(t, xt->block ? xt->block : LARGEST_SIDE);
    while (!xt->block && t->side > SMALLEST_EFFICIENT_SIDE && t->lanes < LANES * xt->gpu_count)
        cut(t, t->side / 2);
    while (t->side > SMALLEST_SIDE &&
           slot_bytes_of(t) > least_room / TILES_PER_LANE / larger(1, lanes_on(t, 0)))
        cut(t, t->side / 2);
    xt->side = t->side;
    double inputs =
        (double)(t->tile_rows + t->tile_cols) * (double)divide_up(t->op.a.cols, t->depth);
    for (int i = 0; i < xt->gpu_count && i < t->lanes && t->call->status == SUCCESS; i++) {
        int lanes = lanes_on(t, i);
        int64_t slots =
            smaller((int64_t)fmin(inputs + lanes, MOST_SLOTS), room[i] / slot_bytes_of(t));
        equip_gpu(t->call, &xt->gpus[i], lanes, (int)larger(slots, (int64_t)TILES_PER_LANE * lanes),
                  slot_bytes_of(t));
    }
}

static void product_work(call *call, const void *op) { product(call, op); }
static void solve_work(call *call, const void *op) { solve(call, op); }

static void lower_block_work(call *call, const void *op) { gram_block(call, op, GENERAL); }
static void upper_block_work(call *call, const void *op) {
    gram_block(call, op, gram_structure(op));
}

/* Where B mirrors A, tiles that face each other must have the same sums. */
static void add_term(lane *l, const tiling *t, matrix a, matrix b, scalar beta, matrix sum) {
    int64_t below = is_gram(&t->op) ? a.first_row - b.first_col : 0;
    tile left = input_tile(l, a), right = input_tile(l, b);
    call_run(&l->call,
             below > 0   ? lower_block_work
             : below < 0 ? upper_block_work
                         : product_work,
             &(product_op){t->op.alpha, beta, left.view, right.view, sum, 1, t->op.compute,
                           FULL_PRECISION, false});
    cuda_backend.settle(&l->call);
    release_tile(l, left);
    release_tile(l, right);
}

static void compute_tile(lane *l, tiling *t, int64_t row, int64_t col) {
    const product_op *op = &t->op;
    if (!is_stored(&op->c, row, col)) return;
    int64_t rows = smaller(t->side, op->c.rows - row), cols = smaller(t->side, op->c.cols - col);
    int64_t first = 0, end = op->a.cols;
    if (t->is_triangular && is_lower(&op->a)) end = t->solves ? row : row + rows;
    if (t->is_triangular && !is_lower(&op->a)) first = t->solves ? row + rows : row;

    matrix home = block(op->c, row, col, rows, cols);
    scalar beta = op->beta;
    tile sum = output_tile(l, home, !known_to_be(beta, 0));
    /* The diagonal's tile comes first, since only a product with no beta leaves out its zeros. */
    bool backward = t->is_triangular && !t->solves && is_lower(&op->a);
    for (int64_t done = 0; done < end - first && !t->has_failed && l->call.status == SUCCESS;
         done += t->depth) {
        int64_t at = backward ? row - done : first + done;
        int64_t depth = smaller(t->depth, end - at);
        add_term(l, t, block(op->a, row, at, rows, depth), block(op->b, at, col, depth, cols), beta,
                 sum.view);
        beta = constant(1);
    }
    if (t->solves) {
        tile diagonal = input_tile(l, block(op->a, row, row, rows, rows));
        call_run(&l->call, solve_work, &(solve_op){beta, diagonal.view, sum.view, 1});
        cuda_backend.settle(&l->call);
        release_tile(l, diagonal);
    } else if (first == end) {
        matrix none = column_major(home.type, NULL, rows, 0, rows);
        matrix none_wide = column_major(home.type, NULL, 0, cols, 1);
        call_run(&l->call, product_work,
                 &(product_op){constant(0), beta, none, none_wide, sum.view, 1, op->compute,
                               FULL_PRECISION, false});
    }
    if (!t->has_failed && l->call.status == SUCCESS) {
        t->has_written = true;
        store_tile(l, sum, home);
    }
    release_tile(l, sum);
}

static void compute_unit(lane *l, tiling *t, int64_t unit) {
    if (t->is_triangular) {
        /* A solve reads the rows that it has finished, and a product those that it has not. */
        bool downward = is_lower(&t->op.a) == t->solves;
        for (int64_t i = 0; i < t->tile_rows && !t->has_failed && l->call.status == SUCCESS; i++)
            compute_tile(l, t, (downward ? i : t->tile_rows - 1 - i) * t->side, unit * t->side);
        return;
    }
    /* In bands of two rows, so that lanes which run together want the same tiles. */
    int64_t band = unit / (2 * t->tile_cols), within = unit % (2 * t->tile_cols);
    int64_t height = smaller(2, t->tile_rows - 2 * band);
    compute_tile(l, t, (2 * band + within % height) * t->side, within / height * t->side);
}

static lane *lane_numbered(const tiling *t, int number) {
    const xt_handle *xt = xt_of(t->call);
    return &xt->gpus[number % xt->gpu_count].lanes[number / xt->gpu_count];
}

static void run_lane(tiling *t, int number) {
    lane *l = lane_numbered(t, number);
    call_begin(&l->call, (caller){t->call->from.name, l->gpu->handle});
    l->call.modes.stream = l->stream;
    if (t->call->seen) {
        l->seen = (inspection){0};
        l->call.seen = &l->seen;
    }
    for (int64_t unit = number; unit < t->units && !t->has_failed; unit = t->next_unit++) {
        compute_unit(l, t, unit);
        if (l->call.status == SUCCESS) continue;
        t->has_failed = true;
        memcpy(l->failure, last_failure(), sizeof l->failure);
    }
}

static void *run_lanes(void *shared) {
    tiling *t = shared;
    for (int number; (number = t->next_lane++) <= t->lanes;)
        number < t->lanes ? run_lane(t, number) : run_cpu_share(xt_of(t->call), &t->cpu_share);
    return NULL;
}

static void gather(call *call, const lane *l) {
    if (l->call.status != SUCCESS) call_adopt_failure(call, l->call.status, l->failure);
    for (int i = 0; call->seen && i < MOST_SEEN_KERNELS && l->seen.kernels[i].name; i++)
        note_launches(call, l->seen.kernels[i].name, l->seen.kernels[i].type,
                      l->seen.kernels[i].launches);
    if (call->seen) call->seen->probes += l->seen.probes;
}

void run_in_tiles(call *call, product_op op, bool solves) {
    xt_handle *xt = xt_of(call);
    if (!is_dense(&op.b) && op.b.structure == GENERAL) op = transposed_product(&op);
    tiling t = {call, .solves = solves};
    t.is_triangular = !is_dense(&op.a) && op.a.structure == GENERAL && op.a.cols > 0;
    t.cpu_share = take_cpu_share(call, &op);
    t.op = op;
    xt->side ? cut(&t, xt->side) : prepare(&t);
    if (call->rehearsing) return;

    t.next_unit = t.lanes;
    for (int i = 0; i < xt->gpu_count; i++) forget_tiles(&xt->gpus[i]);
    os_run_together(t.lanes + !is_empty(&t.cpu_share.c), run_lanes, &t);
    for (int i = 0; i < t.lanes; i++) gather(call, lane_numbered(&t, i));
    call->has_started_work |= t.has_written;
}
