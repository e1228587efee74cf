#include "cuda/plan/gemm/large/wgmma/pipeline.h"

#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/gemm/common/triangular_operand.h"
#include "cuda/plan/gemm/families.h"
#include "cuda/plan/gemm/large/wgmma/raster.h"
#include "cuda/plan/operations.h"

/* A cluster lies within a GPC, and GPCs have unequal, even numbers of SMs. */
int64_t resident_clusters(const gpu *gpu, int size) {
    int64_t usable = gpu->sms - gpu->sms / 10;
    if (size <= 2) return gpu->sms / size;
    return smaller(usable / size, divide_up(usable, USUAL_GPC) * (USUAL_GPC / size));
}

static ptrdiff_t bytes_from_d_to_c(const epilogue_params *e) {
    const dense_matrix *c = &e->with[EPILOGUE_C], *d = &e->with[EPILOGUE_D];
    return (ptrdiff_t)((uintptr_t)c->address - (uintptr_t)d->address) + c->offset - d->offset;
}

/* C can come through the ring if it is laid out as D is, and the host knows beta. */
static bool can_load_c(const epilogue_params *e) {
    const dense_matrix *c = &e->with[EPILOGUE_C], *d = &e->with[EPILOGUE_D];
    return e->beta != 0 && is_simple_but_for(e, 1 << EPILOGUE_C) && c->type == d->type &&
           !c->indirect && c->row_stride == d->row_stride && c->col_stride == d->col_stride &&
           c->batch_stride == d->batch_stride && bytes_from_d_to_c(e) % 16 == 0;
}

bool suits_tma_stores(const matrix *d, int64_t batch) {
    /* TMA writes 16 bytes at a time, even past a column's end. */
    return d->rows * element_size(d->type) % 16 == 0 && fits_tma(d, batch) &&
           (batch == 1 || d->batch_stride);
}

result_route route_to(const epilogue_params *e, const matrix *d, int64_t batch) {
    int size = (int)element_size(d->type);
    if (suits_tma_stores(d, batch) && (e->is_simple || can_load_c(e)))
        return (result_route){size, 0};
    if (!e->is_simple || d->row_stride != 1) return (result_route){0};
    bool has_pairs = !d->indirect && alignment_of(d) >= 4 && (d->rows | d->batch_stride) % 2 == 0;
    return (result_route){size, size == 2 && !has_pairs ? 2 : 4};
}

/* An operand's box, and its part of a stage. A box that overhangs the matrix is slow, so a lone
 * tile's is no larger than the matrix. */
typedef struct {
    int box_lines, box_runs, boxes;
    int sharers, loaded_bytes, bytes;
    bool is_stacked; /* the map's third side counts boxes, so that one load brings them all */
} operand_boxes;

static operand_boxes boxes_of(const pipeline_shape *s, const pipeline_job *job, int side) {
    const matrix *x = &job->lines[side];
    int size = (int)element_size(x->type), lines = side ? s->cols : block_rows(s);
    int sharers = side ? s->cluster_rows : s->cluster_cols, present = (int)smaller(lines, x->rows);
    if (is_k_major(x)) {
        int loaded = sharers > 1 ? lines : present;
        return (operand_boxes){
            0, loaded / sharers, 1, sharers, loaded * STAGE_K_BYTES, lines * STAGE_K_BYTES, false};
    }
    int box_lines = MN_MAJOR_BOX_LINES(side ? lines : WGMMA_ROWS, size),
        boxes = (present + box_lines - 1) / box_lines;
    return (operand_boxes){box_lines,
                           STAGE_K_BYTES / size / sharers,
                           boxes,
                           sharers,
                           boxes * box_lines * STAGE_K_BYTES,
                           (lines + box_lines - 1) / box_lines * box_lines * STAGE_K_BYTES,
                           boxes > 1 && sharers == 1 && (lines | x->rows) % box_lines == 0 &&
                               !is_batch(x, job->batch)};
}

static int loads_of(operand_boxes x) { return x.is_stacked ? 1 : x.boxes; }

/* The lines of the box that has a map of its own; 0 if none does. */
static int edge_lines(const pipeline_job *job, int side, operand_boxes x) {
    return job->has_edge_maps && !x.box_lines ? (int)(job->lines[side].rows % x.box_runs) : 0;
}

static int pieces_of(const pipeline_shape *s) {
    return s->rows / WGMMA_ROWS * ((s->cols + PIECE_COLS - 1) / PIECE_COLS);
}

/* Shares the room between the ring and the results' staging. Returns the bytes that both take. */
static int share_memory(const pipeline_shape *s, const pipeline_job *job, int room, int stage_bytes,
                        pipeline_layout *l) {
    wgmma_pipeline *p = &l->pipeline;
    wgmma_output *out = &l->output;
    bool stores = job->epilogue && job->route.size && s->layers == 1 && !out->is_direct &&
                  s->cols >= FEWEST_STORED_COLS && !(job->route.copied_bytes && s->is_swapped);
    out->copied_bytes = stores ? job->route.copied_bytes : 0;
    int piece = stores ? STORED_PIECE_ENTRIES * job->route.size : 0, pieces = pieces_of(s);
    out->staging_bytes =
        job->epilogue && !job->epilogue->is_simple ? WARPGROUP / WARP * PIECE_STAGING_BYTES : 0;
    if (stores && !job->epilogue->is_simple) {
        out->c_pieces = p->stage_bytes / (p->tile_rows / s->rows * piece);
        p->c_stages = (int)divide_up(pieces, out->c_pieces);
    }
    int slot_bytes = (int)smaller(2, pieces) * piece, pairs = (pieces + 1) / 2;
    if (stores) out->staging_bytes = slot_bytes;
    int reserved = l->is_persistent ? s->consumers * out->staging_bytes : 0;
    p->stages = (int)smaller((room - reserved) / stage_bytes, MOST_STAGES) - s->stages_results;
    if (!l->is_persistent)
        p->stages = (int)smaller(p->stages,
                                 p->tile_stages / job->stage_k_unit * (2 * job->stage_k_unit - 1) +
                                     p->c_stages);
    int spare = (room - p->stages * stage_bytes) / s->consumers;
    if (stores) out->slots = spare >= pieces * piece ? pairs : spare / slot_bytes;
    /* Two slots keep TMA busy, and with those no consumer waits for the others to leave the ring.
     */
    out->overlays_ring = !l->is_persistent && (s->consumers == 1 || out->slots < smaller(2, pairs));
    if (stores && out->overlays_ring) out->slots = pairs;
    out->slots = (int)smaller(out->slots, MOST_SLOTS);
    if (stores) out->staging_bytes = (int)smaller(2L * out->slots, pieces) * piece;
    out->reuses_slots = l->is_persistent || out->slots < pairs;
    int partials = s->layers > 1 ? p->tile_rows * p->tile_cols * (int)sizeof(float) : 0;
    int before = out->overlays_ring ? partials : p->stages * p->stage_bytes;
    out->staging = BARRIER_BYTES + before;
    return (int)larger((int64_t)p->stages * p->stage_bytes,
                       before + s->consumers * out->staging_bytes);
}

/* Whether each lane can hold the terms of its own rows: scalar factors, and a bias along them. */
static bool suits_lane_terms(const epilogue_params *e, bool is_swapped) {
    for (int which = 0; which < EPILOGUE_OPERANDS; which++) {
        const dense_matrix *m = &e->with[which];
        if (!((e->present & TERM_OPERANDS) >> which & 1)) continue;
        bool suits = which == EPILOGUE_BIAS ? (is_swapped ? m->row_stride : m->col_stride) == 0
                                            : FACTOR_OPERANDS >> which & 1 && m->type == F32 &&
                                                  m->row_stride == 0 && m->col_stride == 0;
        if (!suits || m->indirect) return false;
    }
    return is_simple_but_for(e, 0);
}

bool fit_pipeline(const gpu *gpu, const pipeline_shape *s, const pipeline_job *job,
                  pipeline_layout *l) {
    operand_boxes a = boxes_of(s, job, 0), b = boxes_of(s, job, 1);
    int slabs = slabs_of(s),
        stage_k = slabs * STAGE_K_BYTES / (int)element_size(job->lines[0].type);
    double items =
        (double)job->grid.rows * (double)job->grid.cols * (double)job->batch * (double)job->splits;
    l->items = (int64_t)fmin(items, MOST_ITEMS);
    l->clusters = resident_clusters(gpu, cluster_size(s));
    l->is_persistent = l->items > l->clusters && !s->shares_sm;
    if (items >= MOST_ITEMS / 8 || l->clusters == 0 ||
        (l->is_persistent ? s->layers > 1 : s->is_pingpong || s->stages_results))
        return false;
    wgmma_pipeline *p = &l->pipeline;
    *p = (wgmma_pipeline){
        .cluster_rows = s->cluster_rows,
        .cluster_cols = s->cluster_cols,
        .layers = s->layers,
        .tile_rows = block_rows(s),
        .tile_cols = s->cols,
        .stage_bytes = job->stage_bytes ? job->stage_bytes : slabs * (a.bytes + b.bytes),
        .loaded_bytes = slabs * (a.loaded_bytes + b.loaded_bytes),
        .second_slab = s->is_deep ? a.bytes + b.bytes : 0,
        .stage_k = stage_k,
        .tile_stages =
            (int)round_up(divide_up(job->split_k, (int64_t)stage_k * s->layers), job->stage_k_unit),
        .consumers = s->consumers,
        .waiting_producers = s->cluster_rows * s->cluster_cols,
        .is_pingpong = s->is_pingpong,
        .b.offset = a.bytes};
    bool suits_lanes = job->epilogue && suits_lane_terms(job->epilogue, s->is_swapped);
    /* A block's only tile is then written sooner than TMA would. */
    bool is_direct = suits_lanes && job->epilogue->is_simple && job->route.size && s->layers == 1 &&
                     s->cols <= (l->is_persistent ? FEWEST_STORED_COLS - 1 : PIECE_COLS);
    bool has_lane_terms = is_direct || (suits_lanes && job->epilogue->present & TERM_OPERANDS);
    bool has_terms = job->epilogue && job->epilogue->present & TERM_OPERANDS && !has_lane_terms;
    int terms =
        has_terms ? s->consumers * TERMS_PER_LINE * (s->rows + s->cols) * (int)sizeof(float) : 0;
    int scales =
        job->has_block_scales ? slabs * (p->tile_rows + p->tile_cols) * (int)sizeof(float) : 0;
    int limit = s->shares_sm ? gpu->shared_per_sm / 2 - RESERVED_SHARED : gpu->shared_per_block;
    int room = limit - BARRIER_BYTES - terms - job->extra_bytes;
    l->output = (wgmma_output){
        .is_swapped = s->is_swapped, .has_lane_terms = has_lane_terms, .is_direct = is_direct};
    int end = BARRIER_BYTES + share_memory(s, job, room, p->stage_bytes + scales, l);
    l->output.is_placed_by_tma = stores_by_tma(&l->output) && !has_terms;
    l->output.is_bare = job->epilogue && l->output.slots && !has_terms && !p->c_stages &&
                        !job->epilogue->activation && (has_lane_terms || job->epilogue->alpha == 1);
    l->scales_place = scales ? end : 0;
    l->output.terms = end + p->stages * scales + job->extra_bytes;
    l->shared_bytes = l->output.terms + terms;
    bool is_heavy = s->rows * s->cols / WARPGROUP > MOST_LIGHT_ACCUMULATORS;
    l->threads = s->consumers * WARPGROUP + (is_heavy || job->has_helpers ? WARPGROUP : WARP);
    return l->shared_bytes <= limit &&
           p->stages >= (l->is_persistent ? 3 : smaller(3, p->tile_stages));
}

static double requests_per_stage(const pipeline_shape *s, const pipeline_job *job, int side) {
    operand_boxes x = boxes_of(s, job, side);
    matrix runs = runs_of(&job->lines[side]);
    int64_t size = element_size(runs.type), tile_bytes = (side ? s->cols : block_rows(s)) * size;
    return slabs_of(s) * x.boxes * x.box_runs *
           (x.box_lines ? lines_per_run(x.box_lines * size, alignment_of(&runs) | tile_bytes)
                        : lines_per_run(STAGE_K_BYTES, alignment_of(&runs)));
}

/* TMA makes zeros for what lies past a matrix more slowly than it loads. These are the runs of them
 * in a stage of the busiest block, which has a tile on the edge once in `tiles` or more. */
static double overhang_per_stage(const pipeline_shape *s, const pipeline_job *job, int side,
                                 double tiles) {
    operand_boxes x = boxes_of(s, job, side);
    int64_t lines = job->lines[side].rows, box = x.box_lines ? x.box_lines : x.box_runs;
    int64_t tile = side ? s->cols : block_rows(s),
            past = round_up(lines % tile, box) - lines % tile;
    if (edge_lines(job, side, x)) return 0;
    if (x.is_stacked && lines % tile) past = larger(0, x.boxes * box - lines % tile);
    return slabs_of(s) * (double)past / (double)box * x.box_runs /
           fmin(tiles, (double)divide_up(lines, tile));
}

/* A small operand lies in few of L2's slices, and all blocks queue at those. */
static double requests_per_slice(const pipeline_shape *s, const pipeline_job *job, int side) {
    return requests_per_stage(s, job, side) / slices_holding(&job->lines[side], job->batch);
}

/* The bytes in a block's stage of the larger operand, if its neighbour loads others. */
static double apart_per_stage(const pipeline_shape *s, const pipeline_job *job, pipeline_raster r) {
    operand_boxes x = boxes_of(s, job, !r.is_turned);
    int64_t readers = r.is_turned ? job->grid.cols : job->grid.rows;
    bool is_parted = cluster_size(s) > x.sharers;
    /* Blocks pair off, so of an odd number one is left out. */
    double parted = is_parted ? (double)readers - 1 : x.sharers == 1 && readers > 1 && readers % 2;
    return (double)(slabs_of(s) * x.loaded_bytes) / x.sharers * parted / (double)readers;
}

typedef struct {
    double requests, ragged;
} store_counts;

/* For a block's tile of D. Plain stores fill a sector at best. */
static store_counts stores_of(const pipeline_shape *s, const pipeline_job *job,
                              const pipeline_layout *l) {
    const matrix *rows = &job->lines[s->is_swapped], *cols = &job->lines[!s->is_swapped];
    int64_t size = job->route.size ? job->route.size : element_size(rows->type);
    int64_t height = s->is_swapped ? s->cols : block_rows(s);
    double bytes = (double)(smaller(height, rows->rows) * size *
                            smaller(s->is_swapped ? block_rows(s) : s->cols, cols->rows)) /
                   s->layers;
    int64_t run = !l->output.slots         ? (s->is_swapped ? 4 : 8) * size
                  : l->output.copied_bytes ? (int64_t)WARP * l->output.copied_bytes
                  : s->is_swapped          ? STORED_BOX_COLS(s->cols) * size
                                           : LINE_BYTES;
    int64_t starts = (rows->rows | height) * size;
    double runs = bytes / (double)run, ragged = (starts | run) % SECTOR_BYTES ? runs : 0;
    return (store_counts){runs * lines_per_run(run, starts),
                          l->output.slots ? ragged * (l->pipeline.c_stages ? 3 : 1) : 0};
}

static double torn_results(const pipeline_shape *s, const pipeline_job *job) {
    const matrix *rows = &job->lines[s->is_swapped], *cols = &job->lines[!s->is_swapped];
    return torn_bytes(rows->rows, (double)cols->rows * (double)(job->batch * job->splits),
                      job->route.size ? job->route.size : element_size(rows->type),
                      s->is_swapped ? s->cols * s->cluster_cols : block_rows(s) * s->cluster_rows);
}

counts pipeline_counts(const gpu *gpu, const pipeline_shape *s, const pipeline_job *job,
                       const pipeline_layout *l, double rounds) {
    enum { TO_FIND_TILE = 200 };
    const wgmma_pipeline *p = &l->pipeline;
    operand_boxes a = boxes_of(s, job, 0), b = boxes_of(s, job, 1);
    double blocks = rounds * (double)(l->items * cluster_size(s)),
           tiles = rounds * (double)divide_up(l->items, l->clusters);
    double waves = s->shares_sm ? ceil(tiles / 2) : tiles, stages = tiles * p->tile_stages;
    double entries = p->tile_rows * p->tile_cols, slabs = slabs_of(s),
           terms = slabs * entries * STAGE_K_BYTES / 2;
    /* Zeros past the end of k cost no loads. */
    double filled = (double)job->split_k / ((double)p->tile_stages * s->layers * p->stage_k);
    double passes = job->epilogue ? epilogue_passes(job->epilogue, p->c_stages > 0) : 3;
    if (job->epilogue && job->epilogue->present & TERM_OPERANDS && l->output.has_lane_terms)
        passes--;
    double results = entries / s->layers * passes;
    if (!l->output.slots && !l->output.is_direct) results += 2 * entries / s->layers;
    if (l->output.slots) results *= job->route.size / 2.0;
    /* A tall consumer makes these more slowly, so they count for it twice. */
    double copies = l->output.copied_bytes ? entries * job->route.size / l->output.copied_bytes : 0;
    results += copies;
    store_counts stores = stores_of(s, job, l);
    double requests = 0, skewed = 0, overhang = 0, hottest = 0;
    for (int side = 0; side < 2; side++) {
        matrix runs = runs_of(&job->lines[side]);
        double own = requests_per_stage(s, job, side);
        requests += own;
        if (alignment_of(&runs) < SECTOR_BYTES) skewed += own;
        overhang += overhang_per_stage(s, job, side, tiles / rounds);
        hottest = fmax(hottest, requests_per_slice(s, job, side));
    }
    pipeline_raster raster = raster_for(gpu, s, job, l);
    double loaded_slabs = blocks * p->tile_stages * filled * slabs;
    overhang += (1 - filled) * slabs * (a.boxes * a.box_runs + b.boxes * b.box_runs);
    /* A consumer waits for TMA to empty a slot that it needs again. */
    double waits =
        l->output.slots && l->is_persistent ? fmax(1, pieces_of(s) / (2.0 * l->output.slots)) : 1;
    double drains = l->output.is_direct ? 0 : tiles * waits / (1 + s->is_pingpong);
    double exposed =
        s->is_pingpong ? 2 * rounds : waves * (3 - 2 / waits) * (1 + (s->consumers == 1));
    if (s->is_pingpong && p->c_stages) exposed += waves / passes;
    /* GELU's two special functions issue at an eighth of the rate of FP32. */
    double gelu = job->epilogue && job->epilogue->activation == GELU ? entries / s->layers : 0;
    bool is_multicast = s->cluster_rows * s->cluster_cols > 1;
    return (counts){
        .tensor_unit = UNIT_WGMMA,
        .of = {[TENSOR_OPERATIONS] = stages * terms,
               [MEAN_OPERATIONS] = blocks / gpu->sms * p->tile_stages * terms,
               [PLAIN_OPERATIONS] = tiles * gelu * 16,
               [LONE_RESULTS] = (s->is_pingpong ? rounds : waves) * gelu * 2,
               [SHARED_BYTES] = stages * (p->loaded_bytes +
                                          slabs * p->tile_rows *
                                              (1.0 + (double)s->cols / WGMMA_ROWS) * STAGE_K_BYTES),
               [LOADED_BYTES] = stages * filled * p->loaded_bytes,
               [L2_BYTES] = loaded_slabs * ((double)a.loaded_bytes / a.sharers +
                                            (double)b.loaded_bytes / b.sharers),
               [GPC_BYTES] = loaded_slabs * (a.loaded_bytes * raster.shares[0] +
                                             b.loaded_bytes * raster.shares[1]),
               [APART_BYTES] = blocks * p->tile_stages * filled * apart_per_stage(s, job, raster),
               [TORN_BYTES] = rounds * torn_results(s, job),
               [STORE_WAITS] = drains,
               [REQUESTS] = stages * requests,
               [ZERO_REQUESTS] = stages * (requests + 4 * overhang),
               [SKEWED_REQUESTS] = stages * skewed,
               [SLICE_REQUESTS] = blocks * p->tile_stages * hottest,
               [STORE_REQUESTS] = tiles * stores.requests,
               [RAGGED_STORES] = tiles * stores.ragged,
               [INSTRUCTIONS] = s->rows > WGMMA_ROWS ? tiles * copies : 0,
               [SERIAL_INSTRUCTIONS] =
                   waves *
                   (TO_FIND_TILE + p->tile_stages * (30 + 8 * slabs * (loads_of(a) + loads_of(b)) +
                                                     10 * is_multicast)),
               [ROUND_TRIPS] = waves * p->tile_stages / (double)larger(1, p->stages - 1),
               [RESULTS] = tiles * results,
               [LAST_RESULTS] = exposed * results,
               [WARPS] = (l->is_persistent ? rounds : tiles) * l->threads / WARP *
                         (l->shared_bytes > gpu->shared_per_sm / 2 ? 3 : 1),
               [WAVES] = s->is_pingpong ? rounds : waves,
               [CLUSTER_BYTES] = s->layers > 1 ? tiles * entries * sizeof(float) : 0,
               [CLUSTER_WAITS] = (l->is_persistent ? rounds : waves) *
                                 (is_multicast + 2 * (s->layers > 1) + cluster_size(s) / 8.0)}};
}

/* Most boxes come from L2, where a wave's tiles share them. */
item_cost pipeline_cost(const pipeline_shape *s, const matrix *c, int64_t stages, int steps) {
    double rows = block_rows(s), cols = s->cols, entries = rows * cols;
    stages *= slabs_of(s);
    double down = (double)(s->is_swapped ? c->cols : c->rows) / rows,
           across = (double)(s->is_swapped ? c->rows : c->cols) / cols;
    return (item_cost){
        .flops = (double)stages * entries * steps * 32,
        .unit = UNIT_WGMMA,
        .bytes = (double)stages * STAGE_K_BYTES *
                     (rows / fmax(1, fmin(across, 2.5)) + cols / fmax(1, fmin(down, 2.5))) +
                 3 * entries * fmax(SECTOR_BYTES / 2.0, bytes_per_load(c)),
        .waits = 8 + (double)stages / 4};
}

/* Weights that a few tokens pass through once, which L2 need not keep. Unaligned runs share their
 * lines with later loads, which would then come from memory again. */
static bool is_streamed(const pipeline_job *job, int side) {
    enum { FEW_LINES = 256, TIMES_LARGER = 4 };
    int64_t others = job->lines[!side].rows;
    matrix runs = runs_of(&job->lines[side]);
    return alignment_of(&runs) == LINE_BYTES && others <= FEW_LINES &&
           job->lines[side].rows >= TIMES_LARGER * others &&
           (job->batch == 1 || is_batch(&job->lines[side], job->batch));
}

static tma_feed feed_of(const pipeline_shape *s, const pipeline_job *job, int side,
                        const wgmma_pipeline *p) {
    operand_boxes x = boxes_of(s, job, side);
    bool k_major = is_k_major(&job->lines[side]);
    int box_bytes = x.box_lines * STAGE_K_BYTES, edge = edge_lines(job, side, x);
    return (tma_feed){.offset = side ? p->b.offset : 0,
                      .boxes = loads_of(x),
                      .box_bytes = box_bytes,
                      .box_lines = x.box_lines,
                      .half_bytes = k_major ? x.box_runs * STAGE_K_BYTES : box_bytes / 2,
                      .half_runs = x.box_runs,
                      .inner_step = k_major ? p->stage_k : 0,
                      .outer_step = k_major ? 0 : p->stage_k,
                      .lines = (int)job->lines[side].rows,
                      .edge_line = edge ? (int)job->lines[side].rows - edge : -1,
                      .edge_savings = edge ? slabs_of(s) * (x.box_runs - edge) * STAGE_K_BYTES : 0,
                      .stack_shift =
                          x.is_stacked ? (uint8_t)__builtin_ctz((unsigned)x.box_lines) : 0,
                      .is_streamed = is_streamed(job, side),
                      .mn_major = !k_major,
                      .is_batch = is_batch(&job->lines[side], job->batch)};
}

static uint64_t *zeroed_counters(planner *planner, int64_t count) {
    matrix counters = scratch_matrix(planner->scratch, F64, count, 1, 1);
    plan_map(planner, &(map_op){.kind = MAP_FILL, .z = counters, .batch = 1, .compute = F64});
    return counters.address;
}

/* The next launch's blocks would then take SMs as these fall free, and not a GPC at a time. That
 * costs a long launch more than it saves, if its neighbours share loads or it leaves SMs idle. */
static bool admits_next_launch(const gpu *gpu, const pipeline_shape *s, const pipeline_job *job,
                               const pipeline_layout *l, double tensor_s) {
    enum { LAUNCHES_REPAID = 6, LONG_SUM_SLABS = 48 };
    double bytes = bytes_in(&job->lines[0], job->batch) + bytes_in(&job->lines[1], job->batch);
    double seconds = fmax(tensor_s, bytes * gpu->seconds_per[READ_BYTES]);
    int64_t sharers = cluster_size(s) > 1 ? 1 : smaller(job->grid.rows, job->grid.cols);
    if (sharers > 2 && l->pipeline.tile_stages * slabs_of(s) >= LONG_SUM_SLABS) return false;
    return seconds < LAUNCHES_REPAID * gpu->seconds_per[LAUNCHES] ||
           (sharers == 1 && 8 * l->items >= 7 * l->clusters * (1 + s->shares_sm));
}

/* Only the ring holds a producer back. It can be a ring ahead of a consumer, in its next tile, and
 * have drawn the one after that. */
static bool mailboxes_suffice(const wgmma_pipeline *p, tile_skipping skipping) {
    return p->tile_stages >= p->stages &&
           (skipping == SKIPS_NO_TILE ||
            (skipping == SKIPS_IN_ONE_STAGE && p->stages + 2 <= MAILBOXES));
}

void complete_pipeline(planner *planner, const pipeline_shape *s, const pipeline_job *job,
                       pipeline_layout *l, item_cost cost) {
    enum { FEWEST_WAVES = 3, LAUNCHES_REPAID = 80 };
    const gpu *gpu = planner->gpu;
    wgmma_pipeline *p = &l->pipeline;
    pipeline_raster raster = raster_for(gpu, s, job, l);
    p->zigzags = job->triangle.place;
    p->schedule = p->zigzags
                      ? longest_first(job->triangle, job->grid)
                      : raster_in_groups(job->grid, raster.is_turned, raster.group, job->splits);
    p->cluster = fast_divisor_of(cluster_size(s));
    p->a = feed_of(s, job, 0, p);
    p->b = feed_of(s, job, 1, p);
    l->output.layers = fast_divisor_of(s->layers);
    double waves = (double)l->items / (double)l->clusters;
    double tensor_s = ceil(waves) * cost.flops / sm_flops_per_s(gpu, UNIT_WGMMA);
    bool is_long = tensor_s >= LAUNCHES_REPAID * gpu->seconds_per[LAUNCHES];
    p->admits_next_launch = admits_next_launch(gpu, s, job, l, tensor_s);
    if (l->is_persistent && waves >= FEWEST_WAVES && (is_long || isinf(hopeless_ratio)) &&
        mailboxes_suffice(p, job->skipping) && !p->zigzags &&
        scratch_left(planner->scratch) >= (l->clusters + 1) * (int64_t)sizeof *p->tickets)
        p->tickets = zeroed_counters(planner, l->clusters + 1);
}

tma_operand loaded_operand(tensor_map *map, const pipeline_shape *s, const pipeline_job *job,
                           int side) {
    const matrix *lines = &job->lines[side];
    operand_boxes x = boxes_of(s, job, side);
    int length = is_k_major(lines) ? STAGE_K_BYTES / (int)element_size(lines->type) : x.box_lines;
    tma_operand loaded = {map,    runs_of(lines), is_batch(lines, job->batch) ? job->batch : 1,
                          length, x.box_runs,     .rounds_to_tf32 = true};
    if (x.is_stacked) {
        loaded.batch = lines->rows / x.box_lines;
        loaded.runs.rows = loaded.runs.batch_stride = x.box_lines;
        loaded.more_entries = x.boxes - 1;
    }
    return loaded;
}

int edge_operand(tma_operand *to, tensor_map *map, const pipeline_shape *s, const pipeline_job *job,
                 int side) {
    int lines = edge_lines(job, side, boxes_of(s, job, side));
    if (lines == 0) return 0;
    *to = loaded_operand(map, s, job, side);
    to->box_runs = lines;
    return 1;
}

int result_operands(tma_operand *to, result_maps *maps, const pipeline_shape *s,
                    const pipeline_job *job, const pipeline_layout *l, const matrix *d) {
    int cols = STORED_BOX_COLS(s->cols);
    to[0] = (tma_operand){&maps->d,
                          *d,
                          job->batch * job->splits,
                          s->is_swapped ? cols : LINE_BYTES / (int)element_size(d->type),
                          s->is_swapped ? WGMMA_ROWS : cols,
                          .rounds_to_tf32 = false};
    if (!l->pipeline.c_stages) return stores_by_tma(&l->output);
    to[1] = to[0];
    to[1].map = &maps->c;
    to[1].runs.address = (char *)d->address + bytes_from_d_to_c(job->epilogue);
    return 2;
}

step pipeline_step(const pipeline_layout *l, item_cost cost) {
    return (step){.type = F32,
                  .items = l->items,
                  .cost = cost,
                  .shared_bytes = l->shared_bytes,
                  .threads = l->threads,
                  .most_blocks = l->is_persistent ? l->clusters : 0,
                  .cluster = (int)l->pipeline.cluster.value,
                  .is_dependent_launch = true};
}
