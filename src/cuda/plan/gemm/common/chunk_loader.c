#include "cuda/plan/gemm/common/chunk_loader.h"

bool runs_start_with_chunks(const matrix *m) {
    int64_t chunk = CHUNK_BYTES / element_size(m->type);
    int64_t stride = runs_by_rows(m) ? m->row_stride : m->col_stride;
    return !m->indirect && stride % chunk == 0 && m->batch_stride % chunk == 0 &&
           (uintptr_t)entry_address(m, m->address, 0, 0) % CHUNK_BYTES == 0;
}

shared_tile placed_in_shared(const matrix *m, block_shape b) {
    shared_tile s = {.by_rows = runs_by_rows(m)};
    int64_t rows = smaller(b.rows, m->rows), cols = smaller(b.cols, m->cols);
    int64_t runs = s.by_rows ? rows : cols, length = s.by_rows ? cols : rows;
    int64_t stride = s.by_rows ? m->row_stride : m->col_stride;
    int64_t chunk = CHUNK_BYTES / element_size(m->type);
    int64_t slack = runs_start_with_chunks(m) ? 0 : chunk - 1;
    int64_t excess = stride & (CHUNK_BYTES / b.size - 1);
    s.joined = slack > 0 && stride == length && length * element_size(m->type) < b.joined_bytes;
    /* Runs miss each other's banks if the pitch is near an odd number of units. */
    int64_t units = divide_up(length + slack - excess, b.bank_unit);
    bool rounds_up = b.size == 2 && 2 * excess > b.bank_unit;
    int64_t pitch =
        s.joined ? length : (((units + rounds_up) | 1) - rounds_up) * b.bank_unit + excess;
    s.pitch = (int)(pitch * b.size);
    s.row_pitch = s.by_rows ? s.pitch : (int)b.size;
    s.col_pitch = s.by_rows ? (int)b.size : s.pitch;
    s.bytes = (int)(round_up((runs - 1) * pitch + length + slack, chunk) * b.size);
    s.lanes.value = (uint32_t)divide_up((s.joined ? runs : 1) * length + slack, chunk);
    s.runs_at_once = s.joined ? 1 : (int)runs;
    return s;
}

static void deal_chunks(shared_tile *s, int64_t lanes, int64_t runs_at_once) {
    s->lanes = fast_divisor_of(lanes);
    s->runs_at_once = (int)runs_at_once;
    s->turn_stride = s->runs_at_once * s->stride;
    s->turn_pitch = s->runs_at_once * s->pitch;
}

void locate_tile(shared_tile *s, const matrix *m, int threads) {
    s->global = dense_matrix_of(m);
    s->stride = s->by_rows ? s->global.row_stride : s->global.col_stride;

    int64_t excess = s->stride % CHUNK_BYTES, runs = s->runs_at_once;
    int64_t period = smaller(excess ? CHUNK_BYTES / (excess & -excess) : 1, runs);
    int64_t lanes = even_piece(s->lanes.value, threads / period, 1);
    deal_chunks(s, lanes, smaller(runs, round_down(threads / lanes, period)));
}

void locate_along_runs(shared_tile *s, const matrix *m, int threads) {
    enum { FEWEST_LANES = 8 }; /* they read a line of the cache */
    int runs = s->runs_at_once;
    locate_tile(s, m, threads);
    if (runs * FEWEST_LANES <= threads)
        deal_chunks(s, round_down(threads / runs, FEWEST_LANES), runs);
}

bool has_chunked_inputs(const product_op *op) {
    return op->a.cols > 0 && op->b.type == op->a.type &&
           (has_plain_inputs(op) || (is_half(op) && op->compute == F32)) && is_dense(&op->a) &&
           is_dense(&op->b) && runs_forward(&op->a) && runs_forward(&op->b);
}

shared_tile placed_for_lanes(const matrix *m, int64_t rows, int64_t cols) {
    int64_t size = element_size(m->type);
    int64_t run_bytes = size * (runs_by_rows(m) ? smaller(cols, m->cols) : smaller(rows, m->rows));
    /* Joined runs of whole sectors would crowd into a few banks. */
    int64_t joined_bytes = run_bytes % SECTOR_BYTES ? KIB : 0;
    return placed_in_shared(m, (block_shape){rows, cols, size, CHUNK_BYTES / size, joined_bytes});
}

double bank_cycles(int pitch, int64_t size) {
    enum { BANK_BYTES = 4 };
    return (double)clamp(larger(pitch & -pitch, size) / BANK_BYTES, 1, WARP);
}
