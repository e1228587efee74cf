#include "cuda/plan/gemm/common/tensor_operands.h"

enum { TMA_UNIT = 16 };

bool find_tensor_kind(const gemm *g, tensor_kind *kind) {
    const product_op *op = &g->op;
    element_type type = op->a.type;
    if (op->b.type != type || op->a.cols == 0 || is_complex(op->compute) || op->compute == F64)
        return false;
    bool is_reduced = op->precision == REDUCED_PRECISION;
    *kind = type == F16    ? KIND_F16
            : type == BF16 ? KIND_BF16
            : type == F32  ? KIND_TF32
            : type == I8   ? KIND_I8
            : is_reduced   ? KIND_FP8_FAST
                           : KIND_FP8;
    /* Sums of integers are exact, so even the pedantic modes have them. */
    if (type == I8) return true;
    return op->precision != NATIVE_PRECISION && (is_half(op) || (type == F32 && is_reduced) ||
                                                 (g->fused && is_float8(g->fused->a_format)));
}

bool has_subtiles(const gpu *gpu, const product_op *op) {
    /* FP64's tensor cores are native arithmetic for FP64 alone. */
    bool is_allowed = op->precision != NATIVE_PRECISION || unit_for(op->compute) == UNIT_FP64;
    return is_allowed && op->compute != I32 &&
           has_unit(gpu, is_half(op) ? UNIT_MMA_BF16 : UNIT_MMA_F64);
}

arithmetic_unit mma_unit_for(tensor_kind kind) {
    static const arithmetic_unit units[] = {UNIT_MMA_F16, UNIT_MMA_BF16, UNIT_MMA_TF32,
                                            UNIT_MMA_I8,  UNIT_MMA_FP8,  UNIT_MMA_FP8};
    return units[kind];
}

const char *kind_name(tensor_kind kind) {
    static const char *const names[] = {"f16", "bf16", "tf32", "i8", "fp8", "fp8fast"};
    return names[kind];
}

operand_pair operands_of(const gemm *g, const product_op *round, bool is_swapped) {
    operand_pair pair = {0};
    pair.lines[is_swapped] = round->a;
    pair.lines[!is_swapped] = transposed(round->b);
    if (g->fused) {
        pair.is_e5m2[is_swapped != g->is_transposed] = g->fused->a_format == E5M2;
        pair.is_e5m2[is_swapped == g->is_transposed] = g->fused->b_format == E5M2;
    }
    return pair;
}

matrix runs_of(const matrix *lines) {
    matrix runs = is_k_major(lines) ? transposed(*lines) : *lines;
    if (runs.cols == 1) {
        runs = from_its_corner(runs);
        runs.col_stride = round_up(runs.rows, LINE_BYTES);
    }
    return runs;
}

static bool is_tma_stride(int64_t elements, element_type type) {
    int64_t bytes = elements * element_size(type);
    return bytes > 0 && bytes < (int64_t)1 << 40 && bytes % TMA_UNIT == 0;
}

bool fits_tma(const matrix *runs, int64_t batch) {
    /* Coordinates have 32 bits, and a tile may overhang. */
    const int64_t longest = 1 << 30;
    return !runs->indirect && is_dense(runs) && runs->row_stride == 1 &&
           runs->col_stride >= runs->rows && is_tma_stride(runs->col_stride, runs->type) &&
           larger(runs->rows, runs->cols) <= longest &&
           (!is_batch(runs, batch) || is_tma_stride(runs->batch_stride, runs->type)) &&
           alignment_of(runs) >= TMA_UNIT;
}

int64_t alignment_of(const matrix *runs) {
    /* The key of a remembered choice has no more of an address. */
    int64_t start =
        (int64_t)(uintptr_t)entry_address(runs, runs->indirect ? NULL : runs->address, 0, 0) %
        SECTOR_BYTES;
    int64_t bits = start | runs->col_stride * element_size(runs->type) | LINE_BYTES;
    return bits & -bits;
}

double lines_per_run(int64_t bytes, int64_t alignment) {
    alignment &= -alignment;
    return 1 + (double)(bytes - smaller(bytes, alignment)) / LINE_BYTES;
}

double torn_bytes(int64_t rows, double all_cols, int64_t size, int64_t height) {
    if (rows <= height || rows * size % SECTOR_BYTES == 0) return 0;
    return (double)divide_up(rows, height) * all_cols * SECTOR_BYTES;
}

/* Groups lie across the short side, so neighbouring blocks share the larger operand, which comes
 * from memory. */
bool has_turned_raster(tile_grid grid, wave_shape tiles) {
    return grid.set == ALL_TILES && grid.rows * tiles.rows > grid.cols * tiles.cols;
}

tile_schedule raster_in_groups(tile_grid grid, bool is_turned, int64_t group, int64_t splits) {
    if (is_turned) grid = (tile_grid){grid.cols, grid.rows, 0, ALL_TILES};
    tile_schedule schedule = tile_schedule_of(grid, group, splits);
    schedule.is_transposed |= is_turned;
    return schedule;
}

tile_schedule raster_of(tile_grid grid, wave_shape tiles, int64_t splits) {
    bool is_turned = has_turned_raster(grid, tiles);
    double aspect = (double)tiles.cols / (double)tiles.rows;
    int64_t group = llround(sqrt((double)tiles.at_once * (is_turned ? 1 / aspect : aspect)));
    return raster_in_groups(grid, is_turned,
                            even_piece(is_turned ? grid.cols : grid.rows, larger(1, group), 1),
                            splits);
}

static bool may_start_early(const gpu *gpu, const step *launch) {
    return gpu->capability >= HOPPER && !gpu->watchdog && launch->items <= MOST_DEPENDENT_BLOCKS;
}

void limit_to_share(const gpu *gpu, step *launch, int resident) {
    int64_t share = divide_up(launch->items, gpu->sms);
    if (may_start_early(gpu, launch) && share < resident)
        launch->shared_bytes = (int)clamp(gpu->shared_per_sm / (share + 1), launch->shared_bytes,
                                          gpu->shared_per_block);
}

void spread_evenly(const gpu *gpu, step *launch) {
    limit_to_share(gpu, launch, launch->kernel->blocks_per_sm);
    launch->is_dependent_launch = may_start_early(gpu, launch);
}

double tiled_read_bytes(const gpu *gpu, const product_op *op, double entries, int64_t splits) {
    double once = input_bytes(op);
    double m = (double)smaller(op->c.rows, op->c.cols), n = (double)larger(op->c.rows, op->c.cols);
    double k_bytes = (double)(op->a.cols * element_size(op->a.type)),
           kept = (double)gpu->l2_bytes / 2;
    if (entries >= m * n || m * k_bytes / (double)splits <= kept / 2) return once;
    double rows = fmin(m, fmax(sqrt(entries), entries / n)), cols = entries / rows;
    /* A raster group's rows may stay, while the columns pass by. */
    double passes_of_a = rows * k_bytes / (double)splits <= kept / 2 ? 1 : n / cols;
    return fmax(once, (m * passes_of_a + n * m / rows) * k_bytes * (double)op->batch);
}
