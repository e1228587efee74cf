/* Plans for kernels/vector/map_tiles.cu. */
#include "vector/map_tiles.h"
#include "cuda/plan/operations.h"

MAP_TILES_KERNELS(DECLARE_KERNEL)

enum { FAR = 1 << 28 };

static bool fits(const matrix *m, element_type type) {
    return m->type == type && !m->indirect && !m->row_growth &&
           larger(m->first_row + m->rows, m->first_col + m->cols) < FAR &&
           larger(llabs(m->row_stride), llabs(m->col_stride)) < FAR;
}

static stored_band band_in(const matrix *m) {
    int64_t diagonal = m->first_col - m->first_row;
    return (stored_band){entry_address(m, m->address, 0, 0),
                         (int32_t)m->row_stride,
                         (int32_t)(m->col_stride + m->col_growth * m->first_col),
                         m->col_growth,
                         (int32_t)smaller(diagonal + m->below, INT32_MAX),
                         (int32_t)larger(diagonal - m->above, INT32_MIN),
                         (int32_t)diagonal,
                         (uint8_t)m->structure,
                         m->conjugated,
                         m->unit_diagonal};
}

bool plan_map_tiles(planner *planner, const map_op *op, bool is_crossed) {
    const matrix *x = &op->x, *y = uses_y(op->kind) ? &op->y : x, *z = &op->z;
    bool is_structured = !is_dense(x) || !is_dense(y) || !is_dense(z);
    bool fills_tiles = smaller(z->rows, z->cols) >= MAP_TILE_SIDE;
    if ((op->kind != MAP_COPY && op->kind != MAP_COMBINE) || op->batch > 1 ||
        !(is_structured || (is_crossed && fills_tiles)) || !fits(x, op->compute) ||
        !fits(y, op->compute) || !fits(z, op->compute))
        return false;
    int64_t row_tiles = divide_up(z->rows, MAP_TILE_SIDE);
    int64_t items = row_tiles * divide_up(z->cols, MAP_TILE_SIDE);
    if (items > INT32_MAX) return false;
    map_tiles_params p = {
        band_in(x),       band_in(y),       band_in(z), fast_divisor_of(row_tiles),
        (int32_t)z->rows, (int32_t)z->cols, op->alpha,  op->beta};
    double entries = MAP_TILE_SIDE * MAP_TILE_SIDE;
    emit(planner,
         &(step){.kernel = op->kind == MAP_COPY ? &copy_tiles : &combine_tiles,
                 .type = op->compute,
                 .params = &p,
                 .items = items,
                 .threads = MAP_TILE_SIDE * MAP_TILE_SIDE / MAP_TILE_OWN(element_size(op->compute)),
                 .cost = {.flops = 2 * entries * multiply_add_flops(op->compute),
                          .unit = unit_for(op->compute),
                          .bytes = entries * (2 * SECTOR_BYTES + bytes_per_load(x) +
                                              bytes_per_load(y) + bytes_per_load(z)),
                          .waits = 2},
                 .shared_bytes = MAP_TILE_SIDE * MAP_TILE_PITCH * (int)element_size(op->compute)});
    return true;
}
