#include "cuda/plan/gemm/common/repack.h"

#include "gemm/common/repack.h"

REPACK_KERNELS(DECLARE_KERNEL)

static bool is_tma_stride(int64_t elements, element_type type) {
    int64_t bytes = elements * element_size(type);
    return bytes > 0 && bytes < (int64_t)1 << 40 && bytes % REPACK_CHUNK == 0;
}

bool fits_tma(const matrix *runs, int64_t batch) {
    return !runs->indirect && runs->row_stride == 1 && runs->col_stride >= runs->rows &&
           is_tma_stride(runs->col_stride, runs->type) &&
           (!is_batch(runs, batch) || is_tma_stride(runs->batch_stride, runs->type)) &&
           (uintptr_t)entry_address(runs, runs->address, 0, 0) % REPACK_CHUNK == 0;
}

/* The tensor cores read only 16-bit operands across k. */
static bool must_transpose(const matrix *lines) {
    return element_size(lines->type) != 2 && lines->col_stride != 1;
}

static bool ends_k_major(const matrix *lines) {
    return lines->col_stride == 1 || must_transpose(lines);
}

bool needs_repacking(const matrix *lines, int64_t batch) {
    matrix runs = ends_k_major(lines) ? transposed(*lines) : *lines;
    return !fits_tma(&runs, batch);
}

/* Runs that start on a cache line are each fetched as one. */
static int64_t padded(int64_t length, element_type type) {
    int64_t line = BOX_RUN_BYTES / element_size(type);
    return round_up(length, length > line ? line : REPACK_CHUNK / element_size(type));
}

double repacked_bytes(const matrix *lines, int64_t batch) {
    if (!needs_repacking(lines, batch)) return 0;
    matrix runs = ends_k_major(lines) ? transposed(*lines) : *lines;
    double bytes = (double)padded(runs.rows, runs.type) * (double)runs.cols *
                   (double)((is_batch(lines, batch) ? batch : 1) * element_size(runs.type));
    return ceil(bytes / SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT;
}

matrix repacked(planner *planner, matrix lines, int64_t batch) {
    if (!needs_repacking(&lines, batch)) return lines;
    bool turns = must_transpose(&lines), k_major = ends_k_major(&lines);
    matrix runs = k_major ? transposed(lines) : lines;
    int64_t entries = is_batch(&lines, batch) ? batch : 1, size = element_size(lines.type);
    repack_params p = {.from = turns ? lines : runs,
                       .to = scratch_matrix(planner->scratch, lines.type,
                                            padded(runs.rows, runs.type), runs.cols, entries),
                       .thread_rows = 1};
    p.to.rows = runs.rows;
    if (entries == 1) p.to.batch_stride = 0;

    /* A warp that transposes reads whole cache lines and writes halves. */
    int64_t chunks = divide_up(p.from.rows * size, REPACK_CHUNK),
            own = turns ? REPACK_CHUNK / size : REPACK_OWN;
    while (p.thread_rows < smaller(chunks, turns ? 8 : WARP)) p.thread_rows *= 2;
    p.down = divide_up(chunks, p.thread_rows);
    p.across = divide_up(p.from.cols, own * REPACK_THREADS / p.thread_rows);
    emit(planner, &(step){.kernel = !turns      ? &realign
                                    : size == 1 ? &transpose_bytes
                                                : &transpose_words,
                          .type = I32,
                          .params = &p,
                          .is_dependent_launch = true,
                          .items = p.down * p.across * entries,
                          .cost = {.bytes = 2.0 * REPACK_THREADS * SECTOR_BYTES * (double)own,
                                   .waits = (double)own}});
    return k_major ? transposed(p.to) : p.to;
}
