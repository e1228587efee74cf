/* Plans for kernels/gemm/small_mnk/batched_mma.cu. A variant is one of its forms. */
#include "gemm/small_mnk/batched_mma.h"
#include "cuda/plan/gemm/common/chunk_loader.h"
#include "cuda/plan/gemm/common/tensor_operands.h"

#define FORM(name, across, is_padded) \
    {{"batched_mma", #name, BATCHED_MMA_THREADS, 1}, across, is_padded},
static const struct {
    kernel kernel;
    int across;
    bool is_padded;
} forms[] = {BATCHED_MMA_FORMS(FORM)};
#undef FORM

enum { MOST_WARPS = BATCHED_MMA_THREADS / WARP, LONE_WARPS = 4, LONGEST_SIDE = 256 };

typedef struct {
    whole_matrix whole;
    int bytes, moved; /* in shared memory; from global memory */
    double cycles;    /* of a warp's read or write */
} placement;

typedef struct {
    product_op op;
    bool is_padded;
    placement a, b, c;
    int entry_bytes, teams;
    int64_t steps, down, across, subtiles_down, subtiles;
} batch_layout;

/* A shorter launch is quicker with a kernel that has less to set up. */
static bool suits(const gpu *gpu, const product_op *op) {
    enum { FEWEST_BYTES_OF_SM = 4 * KIB };
    const matrix *c = &op->c;
    return input_bytes(op) >= (double)gpu->sms * FEWEST_BYTES_OF_SM && op->batch <= INT32_MAX &&
           larger(larger(c->rows, c->cols), op->a.cols) <= LONGEST_SIDE && has_subtiles(gpu, op) &&
           has_chunked_inputs(op) && op->a.indirect == c->indirect &&
           op->b.indirect == c->indirect && c->type == op->a.type && is_dense(c) &&
           c->row_stride == 1;
}

static int64_t span_of_entries(const matrix *m) {
    return (m->rows - 1) * m->row_stride + (m->cols - 1) * m->col_stride + 1;
}

/* The gaps between its runs come along. */
static bool is_compact(const matrix *m) {
    return larger(m->row_stride, m->col_stride) <= LONGEST_SIDE &&
           span_of_entries(m) <= 2 * m->rows * m->cols;
}

static bool is_shared(const matrix *m) { return !m->indirect && m->batch_stride == 0; }

/* Shorter runs than these meet few banks twice, and are slow to copy apart. */
static bool can_be_padded(const matrix *m) {
    enum { SHORTEST_RUN = 64 };
    matrix runs = runs_by_rows(m) ? transposed(*m) : *m;
    int64_t size = element_size(m->type);
    return runs.rows * size >= SHORTEST_RUN && runs.cols > 1 && runs.col_stride >= runs.rows &&
           runs.col_stride <= INT32_MAX / LONGEST_SIDE / size &&
           (runs.rows | runs.col_stride) * size % CHUNK_BYTES == 0 && !is_shared(m) &&
           (m->indirect || runs_start_with_chunks(m));
}

static bool can_stage(const product_op *op, bool is_padded) {
    return is_padded ? can_be_padded(&op->a) && can_be_padded(&op->b) && can_be_padded(&op->c)
                     : is_compact(&op->a) && is_compact(&op->b) && op->c.col_stride == op->c.rows;
}

/* The cycles that shared memory takes to serve a warp, whose lanes are in 8 lines and 4 places. */
static double fragment_cycles(const whole_matrix *m, int64_t lines, int places_apart) {
    int shift = __builtin_ctzll((uint64_t)larger(element_size(m->global.type), 4));
    int banks = LINE_BYTES >> shift, met[WARP] = {0}, most = 0;
    for (int place = 0; place < 4; place++)
        for (int line = 0, last = -1; line < smaller(lines, banks / 4); line++) {
            int word = (line * m->row_pitch + place * places_apart * m->col_pitch) >> shift;
            if (word != last) most = (int)larger(most, ++met[word & (banks - 1)]);
            last = word;
        }
    return (double)most * WARP / banks;
}

static placement placed_as_it_lies(const matrix *m, int places_apart) {
    int size = (int)element_size(m->type), span = (int)span_of_entries(m) * size;
    whole_matrix x = {dense_matrix_of(m), (int)m->row_stride * size, (int)m->col_stride * size,
                      .span = span, .is_shared = is_shared(m)};
    return (placement){x, (int)round_up(span + CHUNK_BYTES - size, CHUNK_BYTES), span,
                       fragment_cycles(&x, m->rows, places_apart)};
}

static placement placed_with_padding(const matrix *m, int places_apart) {
    enum { MOST_PADDING = 4 * CHUNK_BYTES };
    bool by_rows = runs_by_rows(m);
    matrix runs = by_rows ? transposed(*m) : *m;
    int size = (int)element_size(m->type), run = (int)runs.rows * size, count = (int)runs.cols;
    whole_matrix x = {dense_matrix_of(m),
                      size,
                      size,
                      .chunks = (uint32_t)(count * run / CHUNK_BYTES),
                      .stride = (uint32_t)(runs.col_stride * size),
                      .run_chunks = fast_divisor_of(larger(run / CHUNK_BYTES, 1))};
    placement best = {.cycles = INFINITY};
    for (int pitch = run; pitch <= run + MOST_PADDING && best.cycles > fmax(size, 4) / 4;
         pitch += CHUNK_BYTES) {
        *(by_rows ? &x.row_pitch : &x.col_pitch) = pitch;
        x.pitch = (uint32_t)pitch;
        double cycles = fragment_cycles(&x, m->rows, places_apart);
        if (cycles < best.cycles) best = (placement){x, count * pitch, count * run, cycles};
    }
    return best;
}

static batch_layout entry_layout(const product_op *op, bool is_padded) {
    placement (*placed)(const matrix *, int) = is_padded ? placed_with_padding : placed_as_it_lies;
    matrix b = transposed(op->b);
    int neighbours = is_half(op) ? 2 : 1;
    batch_layout l = {*op,
                      is_padded,
                      placed(&op->a, neighbours),
                      placed(&b, neighbours),
                      placed(&op->c, 2),
                      .steps = divide_up(op->a.cols, SUBTILE_STEP(element_size(op->a.type),
                                                                  is_complex(op->compute)))};
    l.b.whole.place = l.a.bytes;
    l.c.whole.place = l.a.bytes + l.b.bytes;
    l.entry_bytes = l.c.whole.place + l.c.bytes;
    return l;
}

static void cut_subtiles(batch_layout *l, int64_t across) {
    l->down = BATCHED_MMA_DOWN(element_size(l->op.a.type), across);
    l->across = across;
    l->subtiles_down = divide_up(l->op.c.rows, 16 * l->down);
    l->subtiles = l->subtiles_down * divide_up(l->op.c.cols, 8 * across);
    l->teams =
        l->subtiles > 1 ? 1 : (int)clamp(16 * KIB / larger(l->entry_bytes, 1), 1, LONE_WARPS);
}

static double terms_of(const batch_layout *l) {
    return (double)(l->subtiles * l->down * l->across * l->steps) * 16 * 8 *
           SUBTILE_STEP(element_size(l->op.a.type), is_complex(l->op.compute)) * real_terms(&l->op);
}

/* Padded runs that turn out not to be aligned wait for each chunk. */
static item_cost cost_of(const batch_layout *l) {
    double chunks = l->is_padded && l->op.c.indirect ? (double)l->entry_bytes / CHUNK_BYTES : 0;
    int64_t runs = l->is_padded ? l->op.c.rows + 2 * (l->op.c.cols + l->op.a.cols) : WARP;
    return (item_cost){2 * l->teams * terms_of(l), is_half(&l->op) ? UNIT_MMA_F16 : UNIT_MMA_F64,
                       (double)(l->teams * (l->entry_bytes + l->c.moved + runs * LINE_BYTES)),
                       .waits = 6 + chunks / (double)(l->subtiles * WARP)};
}

/* Of a mean subtile. Groups of 8 lines that lie past the edge meet no bank twice. */
static double shared_cycles_of(const batch_layout *l, double k, double passes) {
    double down = (double)divide_up(l->op.c.rows, 8) / (double)l->subtiles_down;
    double across = (double)(divide_up(l->op.c.cols, 8) * l->subtiles_down) / (double)l->subtiles;
    double of_step =
        (double)(2 * l->down + l->across) + down * (l->a.cycles - 1) + across * (l->b.cycles - 1);
    return k / 4 * of_step + 2 * passes * down * across * l->c.cycles;
}

static int64_t resident_of(const gpu *gpu, const batch_layout *l) {
    int64_t warps = (int64_t)BATCHED_MMA_BLOCKS(is_complex(l->op.compute)) * MOST_WARPS;
    return resident_blocks(gpu, warps / (l->teams * l->subtiles),
                           (int64_t)l->teams * l->entry_bytes);
}

static counts counts_of(const gpu *gpu, const batch_layout *l) {
    const product_op *op = &l->op;
    int64_t size = element_size(op->a.type), resident = resident_of(gpu, l);
    sm_share own = share_of(gpu, (double)divide_up(op->batch, l->teams), resident);
    double entries = own.blocks * l->teams, passes = known_to_be(op->beta, 0) ? 1 : 2;
    double k = (double)l->steps * SUBTILE_STEP(size, is_complex(op->compute));
    /* Whole steps of padded 16-bit operands are read in groups, for about half the work. */
    if (l->is_padded && is_half(op))
        k -= (double)round_down(op->a.cols, SUBTILE_STEP(2, false)) / 2;
    double a_loads = k * (double)l->down / 2, b_loads = k * (double)l->across / 4;
    double results = (double)(4 * l->down * l->across);
    double moved = l->a.moved + l->b.moved + passes * l->c.moved;
    double subtiles = entries * (double)l->subtiles;
    double instructions = 300 + moved / (double)l->subtiles / 48 + 3 * (a_loads + b_loads) +
                          results * 5 * passes * (is_complex(op->compute) ? 2 : 1);
    double shared_cycles = shared_cycles_of(l, k, passes);
    return (counts){is_half(op) ? CLASS_BATCHED_MMA_HALF : CLASS_BATCHED_MMA,
                    is_half(op) ? UNIT_MMA_F16 : UNIT_MMA_F64,
                    .of = {[TENSOR_OPERATIONS] = entries * terms_of(l),
                           /* FP32 is widened as it is read. */
                           [PLAIN_OPERATIONS] = !is_half(op) && unit_for(op->compute) == UNIT_FP32
                                                    ? subtiles * (a_loads + b_loads + results) *
                                                          (double)size * 2 * WARP
                                                    : 0,
                           [INSTRUCTIONS] = subtiles * instructions,
                           [SHARED_BYTES] = subtiles * shared_cycles * LINE_BYTES + entries * moved,
                           [LOADED_BYTES] = entries * moved,
                           [READ_BYTES] = input_bytes(op) * (l->a.moved + l->b.moved) /
                                          (bytes_in(&op->a, 1) + bytes_in(&op->b, 1)),
                           [SERIAL_INSTRUCTIONS] = own.waves * instructions,
                           [ROUND_TRIPS] = own.waves * (1 + op->c.indirect),
                           [RESULTS] = subtiles * results * WARP,
                           /* A wave's blocks load, and then multiply, at much the same time. */
                           [LAST_RESULTS] = subtiles / own.waves * shared_cycles * WARP,
                           [REQUESTS] = l->is_padded ? entries * moved / LINE_BYTES : 0,
                           [WARPS] = subtiles,
                           [WAVES] = own.waves}};
}

/* The kernel follows C's columns. */
static product_op by_columns(const product_op *op) {
    return has_c_by_rows(op) ? transposed_product(op) : *op;
}

static void offer_batched_mma(chooser *chooser, const planner *planner, const gemm *g) {
    const gpu *gpu = planner->gpu;
    if (g->op.batch == 1) return;
    product_op op = by_columns(&g->op);
    if (!suits(gpu, &op)) return;
    for (int is_padded = 0; is_padded < 2; is_padded++) {
        if (!can_stage(&op, is_padded)) continue;
        batch_layout l = entry_layout(&op, is_padded);
        /* An SM needs room for a second entry, or it never loads while it multiplies. */
        if (resident_blocks(gpu, 2, l.entry_bytes) < 2) continue;
        for (int form = 0; form < (int)COUNT_OF(forms); form++) {
            cut_subtiles(&l, forms[form].across);
            if (forms[form].is_padded != is_padded || l.subtiles > MOST_WARPS ||
                item_seconds(gpu, cost_of(&l)) > LONGEST_ITEM_S)
                continue;
            counts c = counts_of(gpu, &l);
            offer_split_k(chooser, planner, &op, whole_sum(&op), &c, form);
        }
    }
}

static void plan_batched_mma(planner *planner, const gemm *g, int form) {
    product_op op = by_columns(&g->op);
    batch_layout l = entry_layout(&op, forms[form].is_padded);
    cut_subtiles(&l, forms[form].across);
    batched_mma_params p = {.batch = (uint32_t)op.batch,
                            .team_threads = (uint32_t)l.subtiles * WARP,
                            .teams = l.teams,
                            .entry_bytes = l.entry_bytes,
                            .rows = (int)op.c.rows,
                            .cols = (int)op.c.cols,
                            .k = (int)op.a.cols,
                            .subtiles_down = fast_divisor_of(l.subtiles_down),
                            .a = l.a.whole,
                            .b = l.b.whole,
                            .c = l.c.whole,
                            .alpha = op.alpha,
                            .beta = op.beta};
    step launch = {.kernel = &forms[form].kernel,
                   .type = op.compute,
                   .label = is_half(&op) ? element_name(op.a.type) : NULL,
                   .params = &p,
                   .items = divide_up(op.batch, l.teams),
                   .cost = cost_of(&l),
                   .shared_bytes = l.teams * l.entry_bytes,
                   .threads = l.teams * (int)p.team_threads};
    if (2 * launch.items > planner->gpu->sms)
        limit_to_share(planner->gpu, &launch, (int)resident_of(planner->gpu, &l));
    emit(planner, &launch);
}

const gemm_family batched_mma_family = {"batched_mma", offer_batched_mma, plan_batched_mma,
                                        .fuses = false};
