#include "cuda/plan/gemm/large/wgmma/raster.h"

/* The tiles along a group's short side and along its long one, and their lines. */
typedef struct {
    double tiles[2], lines[2];
    double at_once, sharers; /* the items of a wave, and of a GPC */
    double kept_lines;       /* that L2 holds from one wave to the next */
} tiling;

/* `side` is 0 for the operand whose tiles lie along the group's short side. */
static double gpc_share(const tiling *t, double group, int side) {
    if (side == 0) return 1 / fmax(1, fmin(t->tiles[1], t->sharers / group));
    return 1 / fmin(fmin(t->tiles[0], t->sharers), fmax(group, t->sharers / t->tiles[1]));
}

/* A lone wave ends with its slowest GPC, which may be the one that has the last, narrower group. */
static double mean_gpc_share(const tiling *t, double group, int side) {
    double last = fmod(t->tiles[0] - 1, group) + 1;
    double weight = t->tiles[0] * t->tiles[1] <= t->at_once ? 0.5 : last / t->tiles[0];
    return (1 - weight) * gpc_share(t, group, side) + weight * gpc_share(t, last, side);
}

/* For each tile. */
static double lines_from_memory(const tiling *t, double group) {
    bool keeps_columns =
        t->tiles[1] * t->lines[1] <= t->kept_lines || group * t->tiles[1] * 2 <= t->at_once;
    bool keeps_group = group * t->lines[0] <= t->kept_lines || group * t->tiles[1] <= t->at_once;
    double together =
        fmin(t->tiles[0], fmax(t->tiles[0] / ceil(t->tiles[0] / group), t->at_once / t->tiles[1]));
    return t->lines[1] / (keeps_columns ? t->tiles[0] : together) +
           t->lines[0] / (keeps_group ? t->tiles[1] : t->at_once / group);
}

pipeline_raster raster_for(const gpu *gpu, const pipeline_shape *s, const pipeline_job *job,
                           const pipeline_layout *l) {
    enum { LARGEST_GROUP = 16 };
    const double memory_weight = gpu->seconds_per[READ_BYTES] / gpu->seconds_per[GPC_BYTES];
    wave_shape wave = {(int64_t)block_rows(s) * s->cluster_rows, (int64_t)s->cols * s->cluster_cols,
                       l->clusters};
    bool is_turned = has_turned_raster(job->grid, wave);
    int64_t across = is_turned ? job->grid.cols : job->grid.rows;
    tiling t = {
        {(double)across, (double)(is_turned ? job->grid.rows : job->grid.cols)},
        {(double)(is_turned ? wave.cols : wave.rows), (double)(is_turned ? wave.rows : wave.cols)},
        (double)l->clusters,
        cluster_size(s) > 1 ? 1 : USUAL_GPC,
        (double)gpu->l2_bytes / 3 /
            (double)larger(1, job->split_k * element_size(job->lines[0].type))};
    pipeline_raster best = {is_turned, 1, {1, 1}};
    double least = INFINITY;
    /* Groups are even, so that the two SMs of a TPC share the larger operand. */
    for (int64_t even = 2; even <= smaller(across + 1, LARGEST_GROUP); even += 2) {
        double group = (double)smaller(even, across);
        double shares[] = {mean_gpc_share(&t, group, 0), mean_gpc_share(&t, group, 1)};
        double lines = shares[0] * t.lines[0] + shares[1] * t.lines[1] +
                       memory_weight * lines_from_memory(&t, group);
        if (lines > least) continue;
        least = lines;
        best = (pipeline_raster){
            is_turned,
            (int64_t)group,
            {shares[is_turned] / s->cluster_cols, shares[!is_turned] / s->cluster_rows}};
    }
    return best;
}
