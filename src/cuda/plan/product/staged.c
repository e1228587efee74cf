#include "cuda/plan/product/staged.h"

static bool starts_with_chunk(const matrix *m, int64_t chunk) {
    return !m->indirect && m->batch_stride % chunk == 0 &&
           (uintptr_t)entry_address(m, m->address, 0, 0) % CHUNK_BYTES == 0;
}

staged_matrix placed_in_shared(const matrix *m, block_shape b) {
    staged_matrix s = {.by_rows = runs_by_rows(m)};
    int64_t rows = smaller(b.rows, m->rows), cols = smaller(b.cols, m->cols);
    int64_t runs = s.by_rows ? rows : cols, length = s.by_rows ? cols : rows;
    int64_t stride = s.by_rows ? m->row_stride : m->col_stride;
    int64_t chunk = CHUNK_BYTES / element_size(m->type);
    int64_t slack = stride % chunk == 0 && starts_with_chunk(m, chunk) ? 0 : chunk - 1;
    int64_t excess = stride & (CHUNK_BYTES / b.size - 1);
    s.joined = slack > 0 && stride == length && length * element_size(m->type) < b.joined_bytes;
    int64_t pitch =
        s.joined ? length
                 : (divide_up(length + slack - excess, b.bank_unit) | 1) * b.bank_unit + excess;
    s.pitch = (int)(pitch * b.size);
    s.row_pitch = s.by_rows ? s.pitch : (int)b.size,
    s.col_pitch = s.by_rows ? (int)b.size : s.pitch;
    s.bytes = (int)(round_up((runs - 1) * pitch + length + slack, chunk) * b.size);
    s.lanes.value = (uint32_t)divide_up((s.joined ? runs : 1) * length + slack, chunk);
    s.runs_at_once = s.joined ? 1 : (int)runs;
    return s;
}

void locate_staged(staged_matrix *s, const matrix *m, int threads) {
    int64_t size = element_size(m->type);
    s->address = m->address, s->indirect = m->indirect, s->conjugated = m->conjugated;
    s->offset = stored_index(m, m->first_row, m->first_col) * size;
    s->batch_stride = m->batch_stride * size;
    s->row_stride = m->row_stride * size, s->col_stride = m->col_stride * size;
    s->stride = s->by_rows ? s->row_stride : s->col_stride;

    int64_t excess = s->stride % CHUNK_BYTES, runs = s->runs_at_once;
    int64_t period = smaller(excess ? CHUNK_BYTES / (excess & -excess) : 1, runs);
    s->lanes = divisor_of(even_piece(s->lanes.value, threads / period, 1));
    s->runs_at_once = (int)smaller(runs, round_down(threads / s->lanes.value, period));
    s->turn_stride = s->runs_at_once * s->stride, s->turn_pitch = s->runs_at_once * s->pitch;
}
