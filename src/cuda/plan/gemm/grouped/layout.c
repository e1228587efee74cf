#include "cuda/plan/gemm/grouped/layout.h"

GROUPED_SIMT_KERNELS(DECLARE_KERNEL)
GROUPED_WGMMA_KERNELS(DECLARE_KERNEL)

#define TILE(module, rows, cols, k_bytes, stages, down, across, blocks)                     \
    {{#module, #module "_" #rows "x" #cols "x" #k_bytes, (down) * (across) * WARP, blocks}, \
     {rows, cols, cols, (k_bytes) / 2},                                                     \
     (stages) * ((rows) + (cols)) * (k_bytes)},
static const struct {
    kernel kernel;
    group_tiling tiling;
    int ring_bytes;
} mma_tiles[MOST_GROUP_LAYOUTS] = {GROUPED_MMA_TILES(TILE)};
#undef TILE

enum { FINDING_BYTES = FINDER_BYTES + FOUND_TILE_BYTES };

/* wgmma reads FP8 only K-major, and can scale only whole stages. */
static bool is_plain_fp8(const grouped_op *op) {
    const device_groups *all = &op->on_device;
    return op->input_type == U8 && !op->is_fp4 && all->schemes[0].format <= FLOAT_SCALES &&
           all->sizes[GROUP_A].by_rows && !all->sizes[GROUP_B].by_rows;
}

static group_layout wgmma_layout(const gpu *gpu, bool is_fp8, int64_t widest) {
    int size = is_fp8 ? 1 : 2, unit = is_fp8 ? GROUPED_FP8_COLS : GROUPED_BOX_LINES;
    int cols = is_fp8 ? unit : (int)clamp(round_up(widest, unit), unit, GROUPED_WGMMA_COLS);
    int stage_bytes =
        (GROUPED_WGMMA_ROWS + cols) * GROUPED_RUN_BYTES + is_fp8 * GROUPED_SCALE_BYTES;
    int stages = (int)smaller((gpu->shared_per_block - GROUPED_HEADER_BYTES) / stage_bytes,
                              GROUPED_MOST_STAGES);
    return (group_layout){
        &grouped_wgmma, {GROUPED_WGMMA_ROWS, cols, unit, GROUPED_RUN_BYTES / size},
        UNIT_WGMMA,     0.75,
        size,           stages,
        stage_bytes,    GROUPED_HEADER_BYTES + stages * stage_bytes};
}

int group_layouts(const gpu *gpu, const grouped_op *op, int64_t widest,
                  group_layout layouts[MOST_GROUP_LAYOUTS]) {
    bool is_native = op->precision == NATIVE_PRECISION;
    bool is_16bit = element_size(op->input_type) == 2;
    if (!is_native && has_unit(gpu, UNIT_WGMMA) && (is_16bit || is_plain_fp8(op))) {
        layouts[0] = wgmma_layout(gpu, !is_16bit, widest);
        return 1;
    }
    if (!is_native && is_16bit && has_unit(gpu, UNIT_MMA_BF16)) {
        for (int i = 0; i < MOST_GROUP_LAYOUTS; i++)
            layouts[i] = (group_layout){&mma_tiles[i].kernel,
                                        mma_tiles[i].tiling,
                                        UNIT_MMA_BF16,
                                        i == 0 ? 0.75 : 0.4,
                                        2,
                                        .shared_bytes = mma_tiles[i].ring_bytes + FINDING_BYTES};
        return MOST_GROUP_LAYOUTS;
    }
    enum { SIDE = GROUPED_SIMT_SIDE, STAGED = 2 * GROUPED_SIMT_K * GROUPED_SIMT_PITCH };
    layouts[0] =
        (group_layout){&grouped_simt,
                       {SIDE, SIDE, SIDE, GROUPED_SIMT_K},
                       unit_for(op->compute),
                       0.4,
                       (int)element_size(op->input_type),
                       .shared_bytes = STAGED * (int)element_size(op->compute) + FINDING_BYTES};
    return 1;
}

group_size listed_size(const grouped_op *op, int group) {
    const listed_group *g = &op->list[group].group;
    int64_t strides = (g->lda | g->ldb) * element_size(op->input_type);
    return (group_size){g->m, g->n, g->k, g->entries, strides % 16 == 0};
}

double tiles_in(const group_layout *l, group_size s) {
    return (double)divide_up(larger(s.m, s.n), l->tiling.rows) *
           (double)divide_up(smaller(s.m, s.n), l->tiling.cols) * (double)s.entries;
}

double padded_terms(const group_layout *l, group_size s) {
    return (double)round_up(larger(s.m, s.n), l->tiling.rows) *
           (double)round_up(smaller(s.m, s.n), l->tiling.col_unit) *
           (double)round_up(s.k, l->tiling.stage_k) * (double)s.entries;
}

/* A run of a stage may straddle two cache lines. TILE_WEIGHT units must also cover C and D. */
item_cost weight_cost(const group_layout *l) {
    const group_tiling *t = &l->tiling;
    double lines = t->rows + t->cols, entries = t->rows * t->cols;
    double run = fmax(t->stage_k * l->element_bytes, LINE_BYTES);
    bool converts = l->element_bytes == 1 && l->unit != UNIT_WGMMA;
    return (item_cost){.flops = 2 * entries * t->stage_k,
                       .unit = l->unit,
                       .bytes = fmax(lines * run, entries * 2 * sizeof(float) / TILE_WEIGHT),
                       .waits = 2,
                       .conversions = converts * lines * t->stage_k};
}

int64_t resident_group_blocks(const gpu *gpu, const group_layout *l) {
    return gpu->sms * resident_blocks(gpu, l->kernel->blocks_per_sm, l->shared_bytes);
}

void emit_groups(planner *planner, const grouped_op *op, const group_layout *l, double weight,
                 double tiles, int64_t heaviest) {
    int64_t blocks = (int64_t)fmin(tiles, (double)resident_group_blocks(planner->gpu, l));
    double most = (double)repeats_per_item(planner->gpu, weight_cost(l));
    double waves = ceil(weight / (double)blocks / most), items = waves * (double)blocks;
    grouped_params p = {
        l->tiling, l->stages, l->stage_bytes, (int64_t)items, (int64_t)ceil(weight / items), *op};
    emit(planner, &(step){.kernel = l->kernel,
                          .type = op->compute,
                          .label = op->input_type != U8 ? element_name(op->input_type)
                                   : op->is_fp4         ? "fp4"
                                                        : "fp8",
                          .params = &p,
                          .items = p.items,
                          .cost = repeated(weight_cost(l), larger(p.item_weight, heaviest)),
                          .shared_bytes = l->shared_bytes,
                          .most_blocks = blocks});
}
