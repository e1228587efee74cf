/* Hopper's warpgroup instructions. Each reads shared memory and writes its accumulators only when
 * its warp waits for it, which is the latest that hardware may. */
#include "core/bfloat16.h"
#include "core/float8.h"
#include "internal.h"

#include <string.h>

enum { K_BYTES = 32, WARP_ROWS = 16, MOST_COLS = 256, MOST_PENDING = 64 };

typedef struct {
    sim_wgmma instruction;
    unsigned group;
    void *accumulators[WARP];
    uint32_t a_words[WARP][4];
} pending_wgmma;

typedef struct {
    pending_wgmma pending[MOST_PENDING];
    unsigned started, done, groups;
} warp_queue;

static warp_queue queues[MOST_FIBERS / WARP];

static int size_of(sim_format format) {
    return format == SIM_TF32 ? 4 : format == SIM_F16 || format == SIM_BF16 ? 2 : 1;
}

static float value_of(sim_format format, uint32_t bits) {
    __extension__ union {
        uint32_t bits;
        float single;
        _Float16 half;
    } x = {format == SIM_TF32 ? bits & ~0x1FFFU : bits};
    switch (format) {
    case SIM_F16: return (float)x.half; /* NOLINT(bugprone-narrowing-conversions): it widens */
    case SIM_BF16: return bf16_to_float((uint16_t)bits);
    case SIM_TF32: return x.single;
    case SIM_S8: return (int8_t)bits;
    default: return byte_to_float(format == SIM_E4M3 ? E4M3 : E5M2, (uint8_t)bits);
    }
}

/* The canonical layouts of the PTX manual, for swizzled operands. */
static float shared_entry(const sim_wgmma_operand *x, int line, int k) {
    uint32_t start = (x->descriptor & 0x3FFF) << 4, leading = (x->descriptor >> 16 & 0x3FFF) << 4;
    uint32_t stride = (x->descriptor >> 32 & 0x3FFF) << 4, bits = 0;
    int swizzle = 256 >> (x->descriptor >> 62), size = size_of(x->format);
    int run = x->mn_major ? k : line, at = (x->mn_major ? line : k) * size;
    uint32_t address =
        start + run / 8 * stride + run % 8 * swizzle + at / swizzle * leading + at % swizzle;
    memcpy(&bits, sim_cluster_memory(swizzled(address, swizzle), (size_t)size), (size_t)size);
    return value_of(x->format, bits);
}

static float register_entry(const pending_wgmma *w, int row, int k) {
    int size = size_of(w->instruction.a.format), word = k * size / 4;
    uint32_t bits = w->a_words[row % 8 * 4 + word % 4][row / 8 + word / 4 * 2];
    return value_of(w->instruction.a.format, bits >> k * size % 4 * 8);
}

/* With 13 bits after the point. FP32 would hold most sums of FP8 exactly, in any order. */
static float as_fp8_cores_keep(float sum) {
    uint32_t bits;
    memcpy(&bits, &sum, sizeof bits);
    bits &= ~0U << (23 - 13);
    memcpy(&sum, &bits, sizeof bits);
    return sum;
}

static void add_row(const pending_wgmma *w, int row, const double *sums) {
    for (int col = 0; col < w->instruction.cols; col++) {
        void *own = w->accumulators[row % 8 * 4 + col % 8 / 2];
        int index = col / 8 * 4 + row / 8 * 2 + col % 2;
        if (w->instruction.a.format == SIM_S8) {
            uint32_t *sum = (uint32_t *)own + index;
            *sum = (w->instruction.accumulates ? *sum : 0) + (uint32_t)(int32_t)sums[col];
        } else {
            float *sum = (float *)own + index;
            *sum = (float)(w->instruction.accumulates ? *sum + sums[col] : sums[col]);
            if (size_of(w->instruction.a.format) == 1) *sum = as_fp8_cores_keep(*sum);
        }
    }
}

static void execute(const pending_wgmma *w) {
    static double b[K_BYTES][MOST_COLS];
    const sim_wgmma *in = &w->instruction;
    int k_size = K_BYTES / size_of(in->a.format);
    int first_row = (int)sim_here.thread.x / WARP % 4 * WARP_ROWS;
    if (!(in->b.descriptor >> 62)) trap(CU_LAUNCH_FAILED, "unswizzled operands are not simulated");
    for (int k = 0; k < k_size; k++)
        for (int col = 0; col < in->cols; col++) b[k][col] = shared_entry(&in->b, col, k);
    for (int row = 0; row < WARP_ROWS; row++) {
        double sums[MOST_COLS] = {0};
        for (int k = 0; k < k_size; k++) {
            double a = in->a.descriptor ? shared_entry(&in->a, first_row + row, k)
                                        : register_entry(w, row, k);
            for (int group = 0; group < in->cols; group += 8)
                for (int col = group; col < group + 8; col++) sums[col] += a * b[k][col];
        }
        add_row(w, row, sums);
    }
}

/* A warp issues these together, so the first lane to come back from the exchange acts for all. */
static bool leads_warp(const void *offer, size_t bytes, const sim_offer **offers) {
    *offers = sim_exchange(~0U, offer, bytes);
    unsigned char *claim = &((sim_offer *)*offers)->bytes[sizeof(sim_offer) - 1];
    bool leads = *claim == 0;
    *claim = 1;
    return leads;
}

typedef union {
    sim_offer all;
    struct {
        void *accumulators;
        uint32_t a_words[4];
    } lane;
} wgmma_offer;

void sim_wgmma_start(const sim_wgmma *instruction, void *accumulators, const uint32_t a_words[4]) {
    wgmma_offer mine = {0};
    mine.lane.accumulators = accumulators;
    memcpy(mine.lane.a_words, a_words, sizeof mine.lane.a_words);
    const sim_offer *offers;
    if (!leads_warp(&mine, sizeof mine, &offers)) return;
    warp_queue *queue = &queues[running_fiber / WARP];
    if (queue->started - queue->done == MOST_PENDING) trap(CU_LAUNCH_FAILED, "too many wgmma");
    pending_wgmma *w = &queue->pending[queue->started++ % MOST_PENDING];
    w->instruction = *instruction;
    w->group = queue->groups;
    for (int lane = 0; lane < WARP; lane++) {
        memcpy(&mine, &offers[lane], sizeof mine);
        w->accumulators[lane] = mine.lane.accumulators;
        memcpy(w->a_words[lane], mine.lane.a_words, sizeof mine.lane.a_words);
    }
}

void sim_wgmma_commit(void) {
    const sim_offer *offers;
    if (leads_warp(&(sim_offer){0}, sizeof(sim_offer), &offers))
        queues[running_fiber / WARP].groups++;
}

void sim_wgmma_wait(int pending_groups) {
    const sim_offer *offers;
    if (!leads_warp(&(sim_offer){0}, sizeof(sim_offer), &offers)) return;
    warp_queue *queue = &queues[running_fiber / WARP];
    for (; queue->done != queue->started; queue->done++) {
        const pending_wgmma *w = &queue->pending[queue->done % MOST_PENDING];
        if (w->group + (unsigned)pending_groups >= queue->groups) return;
        execute(w);
    }
}

void forget_wgmma(void) {
    for (size_t i = 0; i < COUNT_OF(queues); i++) queues[i].done = queues[i].started;
}
