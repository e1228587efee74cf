#include "cuda/plan/slicer.h"

#include <math.h>

/* Covers throttled clocks, and kernels that reach only part of the datasheet's rates. */
static const double pessimism = 3;
static const double wait_s = 1e-6;
/* Such a call spills its caller's accumulators, and waits for its load alone. */
static const double cycles_per_conversion = 5;
static const double pcie_bytes_per_s = 6e9;

double item_seconds(const gpu *gpu, item_cost cost) {
    double busy = cost.flops / sm_flops_per_s(gpu, cost.unit) + cost.bytes / sm_bytes_per_s(gpu) +
                  cost.conversions * cycles_per_conversion / gpu->clock_hz;
    return pessimism * busy + cost.waits * wait_s;
}

int64_t repeats_per_item(const gpu *gpu, item_cost cost) {
    return larger(1, (int64_t)(LONGEST_ITEM_S / item_seconds(gpu, cost)));
}

static int64_t items_per_wave(const gpu *gpu, const step *step) {
    int64_t clusters = larger(1, gpu->sms / larger(1, step->cluster));
    return step->most_blocks ? smaller(step->most_blocks, clusters) : clusters;
}

static double bus_seconds(const step *step) {
    return step->cost.bytes * (double)larger(1, step->cluster) / pcie_bytes_per_s;
}

/* An SM is taken to run its items one after another, though most kernels overlap several. */
double launch_seconds(const gpu *gpu, const step *step, int64_t items, bool across_pcie) {
    double waves = (double)divide_up(items, items_per_wave(gpu, step));
    double remote = across_pcie ? (double)items * bus_seconds(step) : 0;
    return waves * item_seconds(gpu, step->cost) + remote;
}

int64_t items_per_slice(const gpu *gpu, const step *step, launch_budget budget) {
    int64_t wave = items_per_wave(gpu, step);
    double waves = budget.seconds / launch_seconds(gpu, step, wave, budget.across_pcie);
    if (waves < 1) {
        /* Part of a wave takes as long as all of it, unless the items queue for the bus. */
        if (!budget.across_pcie) return wave;
        double spare = budget.seconds - item_seconds(gpu, step->cost);
        return (int64_t)fmax(1, fmin(spare / bus_seconds(step), (double)wave));
    }
    int64_t most = smaller((int64_t)fmin(waves, MOST_BLOCKS), MOST_BLOCKS / wave) * wave;
    /* Slices that fill every SM's blocks leave no ragged end. */
    int64_t resident = wave * step->kernel->blocks_per_sm;
    return most >= step->items ? step->items : round_down(most, most >= resident ? resident : wave);
}

int64_t blocks_for(const step *step, slice work) {
    int64_t items = work.end - work.first;
    return (step->most_blocks ? smaller(items, step->most_blocks) : items) *
           larger(1, step->cluster);
}
