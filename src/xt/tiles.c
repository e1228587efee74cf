/* The tiles that a GPU holds. The one that has been unused for longest makes way. */
#include "xt/xt.h"

/* Columns of some length start on 16 bytes, for the fast kernels. */
enum { SHORTEST_PADDED = 64, PADDED_TO = 4 };

int64_t slot_bytes_for(element_type type, int64_t elements) {
    return round_up((elements + elements * PADDED_TO / SHORTEST_PADDED) * element_size(type),
                    SCRATCH_ALIGNMENT);
}

static bool lies_by_rows(const matrix *m) { return m->row_growth || m->row_stride != 1; }
static matrix lying_by_columns(matrix m) { return lies_by_rows(&m) ? transposed(m) : m; }

static const char *corner_of(const matrix *m) { return entry_address(m, m->address, 0, 0); }

/* A tile serves for its transpose and its conjugate too. */
static bool holds(const slot *s, const matrix *m) {
    const matrix *held = &s->source;
    return held->address && corner_of(held) == corner_of(m) && held->rows == m->rows &&
           held->cols == m->cols && held->col_stride == m->col_stride && held->below == m->below &&
           held->above == m->above;
}

/* `wanted` is NULL for a slot to write. There is always one without users. */
static slot *claim_slot(xt_gpu *gpu, const matrix *wanted, bool *is_new) {
    os_acquire(&gpu->lock);
    slot *found = NULL, *oldest = gpu->slots;
    for (slot *s = gpu->slots; s < gpu->slots + gpu->slot_count && !found; s++) {
        if (wanted && holds(s, wanted)) found = s;
        if (!s->users && (oldest->users || s->last_use < oldest->last_use)) oldest = s;
    }
    *is_new = !found;
    if (*is_new) {
        found = oldest;
        found->source = wanted ? *wanted : (matrix){0};
    }
    if (*is_new && wanted) os_acquire(&found->loading);
    found->users++;
    os_release(&gpu->lock);
    return found;
}

static tile tile_in(const xt_gpu *gpu, slot *s, matrix part) {
    matrix m = lying_by_columns(part);
    m.address = gpu->arena + (s - gpu->slots) * gpu->slot_bytes;
    m.offset = m.first_row = m.first_col = 0;
    m.col_growth = 0;
    m.col_stride = m.rows < SHORTEST_PADDED ? m.rows : round_up(m.rows, PADDED_TO);
    return (tile){lies_by_rows(&part) ? transposed(m) : m, s};
}

static void move(lane *lane, tile t, matrix part, bool to_home) {
    matrix home = lying_by_columns(part);
    move_tile(lane, &home, t.view.address,
              lies_by_rows(&part) ? t.view.row_stride : t.view.col_stride, to_home);
}

tile input_tile(lane *lane, matrix part) {
    matrix source = lying_by_columns(part);
    bool is_new;
    tile t = tile_in(lane->gpu, claim_slot(lane->gpu, &source, &is_new), part);
    if (!is_new) os_acquire(&t.slot->loading);
    if (is_new || !t.slot->is_loaded) {
        move(lane, t, part, false);
        t.slot->is_loaded = lane->call.status == SUCCESS;
    }
    os_release(&t.slot->loading);
    return t;
}

tile output_tile(lane *lane, matrix part, bool is_read) {
    bool is_new;
    tile t = tile_in(lane->gpu, claim_slot(lane->gpu, NULL, &is_new), part);
    if (is_read) move(lane, t, part, false);
    return t;
}

void store_tile(lane *lane, tile t, matrix part) { move(lane, t, part, true); }

void release_tile(lane *lane, tile t) {
    xt_gpu *gpu = lane->gpu;
    os_acquire(&gpu->lock);
    t.slot->users--;
    t.slot->last_use = t.slot->source.address ? ++gpu->uses : 0;
    os_release(&gpu->lock);
}

void forget_tiles(xt_gpu *gpu) {
    for (slot *s = gpu->slots; s < gpu->slots + gpu->slot_count; s++) {
        s->source.address = NULL;
        s->last_use = 0;
    }
}
