/* Planning: a pure function from an operation, a GPU's attributes and the settings to a sequence of
 * steps. The steps are handed to a consumer as they are made, so a plan of any length takes no
 * memory, and launching, measuring and testing all see the same one. */
#pragma once

#include "core/emulation.h"
#include "core/scratch.h"
#include "core/settings.h"
#include "cuda/plan/gpu.h"
#include "params.h"

#include <stdlib.h>

typedef struct {
    const char *family, *name;
    int threads, blocks_per_sm;
} kernel;

#define DECLARE_KERNEL(family, name, params, threads, blocks) \
    static const kernel name = {#family, #name, threads, blocks};

/* The most that one work item does. */
typedef struct {
    double flops;
    arithmetic_unit unit;
    double bytes;       /* to and from global memory; a scattered access counts as a line */
    double waits;       /* barriers and loads that must follow one another */
    double conversions; /* entries that take a call each, for their type or structure */
} item_cost;

/* Memory moves whole sectors, but a scattered one takes as long as a line does. */
enum { SECTOR_BYTES = 32, LINE_BYTES = 128 };

/* What touching one entry costs, with its share of the gaps between entries and between runs. */
static inline double bytes_per_load(const matrix *m) {
    int64_t size = element_size(m->type);
    bool down = m->cols == 1 || (m->rows > 1 && llabs(m->row_stride) <= llabs(m->col_stride));
    int64_t run = larger(1, down ? m->rows : m->cols);
    int64_t near = clamp(llabs(down ? m->row_stride : m->col_stride) * size, size, LINE_BYTES);
    int64_t far = llabs(down ? m->col_stride : m->row_stride) * size;
    bool has_gaps = m->rows > 1 && m->cols > 1 && far / near > run;
    return (double)near + (has_gaps ? (double)(LINE_BYTES - near) / (double)run : 0);
}

/* The same for all of a block of at most these sides. */
static inline double block_bytes(const matrix *m, int64_t rows, int64_t cols) {
    return (double)smaller(rows, m->rows) * (double)smaller(cols, m->cols) * bytes_per_load(m);
}

static inline bool is_plain(const matrix *m, element_type compute) {
    return m->type == compute && is_dense(m);
}

static inline item_cost repeated(item_cost cost, int64_t times) {
    double n = (double)times;
    return (item_cost){n * cost.flops, cost.unit, n * cost.bytes, n * cost.waits,
                       n * cost.conversions};
}

/* A map among a step's parameters, which the launcher fills in. The matrix's columns are runs. */
typedef struct {
    tensor_map *map;
    matrix runs;
    int64_t batch;
    int box_length, box_runs; /* a run of the box is the span of its swizzle */
    bool rounds_to_tf32;      /* if it has floats */
    int more_entries;         /* of the batch, in the box */
} tma_operand;

/* One kernel over independent work items. The slicer cuts it into launches; how it does so must
 * not matter to the result, so planners never look at the budget. */
typedef struct {
    const kernel *kernel;
    element_type type; /* picks the module */
    const char *label; /* what a log calls the type, if that says too little */
    const void *params;
    int64_t items;
    item_cost cost; /* within LONGEST_ITEM_S */
    int shared_bytes;
    int threads;              /* 0 for the kernel's most */
    int64_t most_blocks;      /* for kernels that loop over their items; 0 for a block each */
    int cluster;              /* if over 1, that many blocks stand for each block above */
    bool is_dependent_launch; /* however many its blocks */
    bool needs_even_spread;   /* its blocks keep an SM busy, and must not crowd onto a few */
    int map_count;
    const tma_operand *maps;
} step;

static inline int threads_of(const step *step) {
    return step->threads ? step->threads : step->kernel->threads;
}

/* Counters that are at zero between launches, as kernels/arrivals.h needs them. */
typedef struct {
    int set;         /* among each module's own, or NO_COUNTER_SET */
    uint32_t *spare; /* in place of a set, or NULL */
} kept_counters;

typedef struct planner {
    const gpu *gpu;
    emulation_rules emulation;
    scratch *scratch;
    /* Returns false to stop the plan. */
    bool (*consume)(void *consumer, const step *step);
    void *consumer;
    bool stopped; /* long loops test this */
    int64_t steps;
    kept_counters counters;  /* the plan's bits do not depend on them */
    bool counts_arrivals;    /* some step so far does, and so wants them */
    bool gave_up_invariance; /* for lack of scratch */
} planner;

static inline void emit(planner *planner, const step *step) {
    if (planner->stopped || step->items == 0) return;
    planner->steps++;
    planner->stopped = !planner->consume(planner->consumer, step);
}

/* No item may be estimated at more than this, so any budget of 5 ms or more can be met. */
#define LONGEST_ITEM_S 4e-3

/* A pessimistic time for an item that has an SM to itself. */
double item_seconds(const gpu *gpu, item_cost cost);

/* How many times over an item may do the work of `cost`. At least 1. */
int64_t repeats_per_item(const gpu *gpu, item_cost cost);
