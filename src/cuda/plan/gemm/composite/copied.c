/* Copies operands to scratch, in a form that a faster family takes: aligned, K-major, dense or of
 * the type that is computed in. */
#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/gemm/common/tensor_operands.h"
#include "cuda/plan/gemm/common/triangular_operand.h"
#include "cuda/plan/operations.h"
#include "gemm/common/repack.h"

REPACK_KERNELS(DECLARE_KERNEL)

typedef enum { REPACK_AWKWARD, REPACK_K_MAJOR, MAKE_PLAIN, COPY_VARIANTS } copy_variant;

typedef struct {
    bool is_needed, k_major;
    element_type type;
} copy_form;

static copy_form form_for(const gpu *gpu, const gemm *g, const matrix *lines,
                          copy_variant variant) {
    const product_op *op = &g->op;
    copy_form form = {false, is_k_major(lines), variant == MAKE_PLAIN ? op->compute : lines->type};
    if (variant == MAKE_PLAIN) {
        form.is_needed = !is_plain(lines, op->compute);
        return form;
    }
    matrix runs = runs_of(lines);
    /* Only Volta's 16-bit operands, and 8-bit ones, must be K-major. TF32's are quicker so, and it
     * is enough that the smaller one is. */
    form.k_major |= element_size(lines->type) == 1 || gpu->instructions < TURING ||
                    (variant == REPACK_K_MAJOR && lines->rows == smaller(op->c.rows, op->c.cols));
    form.is_needed = form.k_major != is_k_major(lines) || !fits_tma(&runs, op->batch);
    return form;
}

/* Runs that start on a cache line are each fetched as one. */
static int64_t padded(int64_t length, element_type type) {
    int64_t line = LINE_BYTES / element_size(type);
    return round_up(length, length > line ? line : REPACK_CHUNK / element_size(type));
}

static double copy_bytes(const matrix *lines, copy_form form, int64_t batch) {
    double bytes = (double)padded(form.k_major ? lines->cols : lines->rows, form.type) *
                   (double)(form.k_major ? lines->rows : lines->cols) *
                   (double)((is_batch(lines, batch) ? batch : 1) * element_size(form.type));
    return form.is_needed ? ceil(bytes / SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT : 0;
}

static void emit_repack(planner *planner, matrix from, matrix to, int64_t entries) {
    bool transposes = from.row_stride != 1;
    int64_t size = element_size(from.type);
    repack_params p = {.from = transposes ? transposed(from) : from, .to = to, .thread_rows = 1};
    /* A warp that transposes reads whole cache lines and writes halves. */
    int64_t chunks = divide_up(p.from.rows * size, REPACK_CHUNK),
            own = transposes ? REPACK_CHUNK / size : REPACK_OWN;
    while (p.thread_rows < smaller(chunks, transposes ? 8 : WARP)) p.thread_rows *= 2;
    p.down = divide_up(chunks, p.thread_rows);
    p.across = divide_up(p.from.cols, own * REPACK_THREADS / p.thread_rows);
    emit(planner, &(step){.kernel = !transposes ? &realign
                                    : size == 1 ? &transpose_bytes
                                    : size == 2 ? &transpose_halves
                                                : &transpose_words,
                          .type = I32,
                          .params = &p,
                          .is_dependent_launch = true,
                          .items = p.down * p.across * entries,
                          .cost = {.bytes = 2.0 * REPACK_THREADS * LINE_BYTES * (double)own,
                                   .waits = (double)own}});
}

static matrix copied(planner *planner, const product_op *op, matrix lines, copy_form form) {
    if (!form.is_needed) return lines;
    matrix from = form.k_major ? transposed(lines) : lines;
    int64_t entries = is_batch(&lines, op->batch) ? op->batch : 1;
    matrix to = scratch_matrix(planner->scratch, form.type, padded(from.rows, form.type), from.cols,
                               entries);
    to.rows = from.rows;
    if (entries == 1) to.batch_stride = 0;
    if (has_runs(&from) && from.type == to.type)
        emit_repack(planner, from, to, entries);
    else if (is_dense(&from) && !is_complex(to.type) && to.type != F64)
        plan_epilogue(planner, &(epilogue_op){.with = {[EPILOGUE_X] = from, [EPILOGUE_D] = to},
                                              .alpha = 1,
                                              .batch = entries,
                                              .compute = F32});
    else
        plan_map(
            planner,
            &(map_op){
                .kind = MAP_COPY, .x = from, .z = to, .batch = entries, .compute = op->compute});
    return form.k_major ? transposed(to) : to;
}

/* A A^T needs one copy. */
static bool copies_once(const product_op *op) {
    return b_mirrors_a(op) && op->a.conjugated == op->b.conjugated;
}

static gemm with_copies(planner *planner, const gemm *g, copy_variant variant) {
    gemm inner = *g;
    matrix b = transposed(g->op.b);
    inner.is_copied = inner.is_part = true;
    inner.copied_triangle = triangle_of(g);
    inner.op.a = copied(planner, &g->op, g->op.a, form_for(planner->gpu, g, &g->op.a, variant));
    inner.op.b = transposed(
        copies_once(&g->op) ? inner.op.a
                            : copied(planner, &g->op, b, form_for(planner->gpu, g, &b, variant)));
    return inner;
}

/* Runs of under a sector make TMA slow. */
static bool has_short_runs(const product_op *op) {
    matrix lines = op->c.rows < op->c.cols ? op->a : transposed(op->b);
    return !is_k_major(&lines) && lines.rows * element_size(lines.type) <= SECTOR_BYTES;
}

static bool is_worth_offering(const gpu *gpu, const gemm *g, copy_variant variant) {
    const product_op *op = &g->op;
    tensor_kind kind;
    bool has_cores = find_tensor_kind(g, &kind) &&
                     (has_unit(gpu, UNIT_WGMMA) || has_unit(gpu, mma_unit_for(kind)));
    if (variant == MAKE_PLAIN) return !has_cores && op->a.type != U8 && op->a.cols > 0;
    return has_cores && has_runs(&op->a) && has_runs(&op->b) &&
           (variant == REPACK_AWKWARD || (has_short_runs(op) && has_unit(gpu, UNIT_WGMMA)) ||
            (kind == KIND_TF32 && !is_k_major(&op->a) && op->b.row_stride != 1));
}

static void offer_copied(chooser *chooser, const planner *planner, const gemm *g) {
    const product_op *op = &g->op;
    const matrix lines[] = {op->a, transposed(op->b)};
    for (copy_variant variant = 0; variant < COPY_VARIANTS && !g->is_copied; variant++) {
        if (!is_worth_offering(planner->gpu, g, variant)) continue;
        double bytes[2];
        for (int i = 0; i < 2; i++)
            bytes[i] =
                copy_bytes(&lines[i], form_for(planner->gpu, g, &lines[i], variant), op->batch);
        if (copies_once(op)) bytes[1] = 0;
        double total = bytes[0] + bytes[1];
        if (total == 0 || is_hopeless(chooser, 2 * total * planner->gpu->seconds_per[READ_BYTES] +
                                                   planner->gpu->seconds_per[LAUNCHES]))
            continue;
        /* The product may need some scratch of its own. */
        if (total > (double)scratch_left(planner->scratch) * 3 / 4) {
            ask_for_cut(chooser, cut_of_inputs(g, bytes[0] > 0, bytes[1] > 0));
            continue;
        }
        scratch rest = *planner->scratch;
        struct planner idle = {planner->gpu, planner->emulation, &rest, .stopped = true};
        gemm inner = with_copies(&idle, g, variant);
        const matrix copies[] = {inner.op.a, inner.op.b};
        for (int i = 0; i < 2; i++) {
            counts copy = copy_counts(planner->gpu, &lines[i], &copies[i],
                                      is_batch(&lines[i], op->batch) ? op->batch : 1);
            if (bytes[i] > 0) add_launch(chooser, &copy);
        }
        add_product(chooser, &idle, &inner);
        offer(chooser, (int)variant);
    }
}

static void plan_copied(planner *planner, const gemm *g, int variant) {
    gemm inner = with_copies(planner, g, variant);
    plan_gemm(planner, &inner);
}

const gemm_family copied_family = {"copied", offer_copied, plan_copied, .fuses = true,
                                   .is_invariant = true};
