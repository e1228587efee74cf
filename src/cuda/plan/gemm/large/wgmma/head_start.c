#include "cuda/plan/gemm/large/wgmma/head_start.h"

head_start head_start_of(const gpu *gpu, const pipeline_shape *s, const pipeline_job *job,
                         const pipeline_layout *l, int side) {
    /* About what memory delivers while a block gets ready. More would delay the first stages. */
    enum { BYTES_PER_SM = 16 * KIB };
    const matrix *x = &job->lines[side];
    int64_t size = element_size(x->type), parts = job->splits * s->layers;
    int64_t part_k = (int64_t)l->pipeline.tile_stages * l->pipeline.stage_k;
    int64_t tile = side ? s->cols * s->cluster_cols : block_rows(s) * s->cluster_rows;
    int64_t readers = side ? job->grid.rows : job->grid.cols;
    int64_t lines = smaller(tile * divide_up(l->clusters * (1 + s->shares_sm), readers), x->rows);
    int64_t k = smaller(part_k, round_up((int64_t)BYTES_PER_SM * gpu->sms / (lines * parts * size),
                                         HEAD_START_LINE_BYTES / size));
    if (job->batch > 1 || l->pipeline.tickets || k == 0) return (head_start){0};
    matrix runs = runs_of(x);
    bool k_major = is_k_major(x);
    int64_t stride = runs.col_stride * size, count = k_major ? lines : k;
    int64_t length = divide_up((k_major ? k : lines) * size, HEAD_START_LINE_BYTES);
    return (head_start){.address = entry_address(&runs, runs.address, 0, 0),
                        .run_stride = stride,
                        .part_stride = part_k * (k_major ? size : stride),
                        .span = (runs.cols - 1) * stride + runs.rows * size,
                        .lines = fast_divisor_of(length),
                        .runs = fast_divisor_of(count),
                        .count = (uint32_t)(length * count * parts)};
}
