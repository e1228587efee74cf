/* All that the planner knows about a GPU: what the driver reports, its architecture's datasheet,
 * and the prices of its kernels. Nothing is calibrated at start-up. */
#pragma once

#include "core/element.h"
#include "cuda/plan/cost/counts.h"

typedef enum {
    UNIT_FP32,
    UNIT_FP64,
    UNIT_INTEGER,
    UNIT_MMA_F16, /* the tensor cores, through mma.sync */
    UNIT_MMA_BF16,
    UNIT_MMA_TF32,
    UNIT_MMA_I8,
    UNIT_MMA_FP8,
    UNIT_MMA_F64,
    UNIT_WGMMA, /* at its 16-bit rate; other types are as much faster as they are narrower */
    UNIT_COUNT
} arithmetic_unit;

/* The first capabilities with each generation of tensor-core instructions. */
enum { VOLTA = 70, TURING = 75, AMPERE = 80, HOPPER = 90 };

typedef struct {
    int capability; /* 10 x major + minor */
    int sms;
    double clock_hz;
    double memory_bytes_per_s;
    int fp64_ratio;       /* how many times slower FP64 is than FP32 */
    int shared_per_block; /* bytes, after opting in */
    int shared_per_sm;
    int64_t l2_bytes;
    bool watchdog;
    int64_t memory_bytes;

    /* apply_architecture() adds these. */
    const char *architecture;
    int instructions;         /* the capability whose instructions the kernels may use */
    double lanes[UNIT_COUNT]; /* multiply-adds per SM and cycle; 0 for a unit that it lacks */
    double seconds_per[COUNT_KINDS];
    const price_list *prices;
    uint64_t identity; /* of all this but `sms`, which a call may lower */
} gpu;

/* `ceiling` is a capability to stand in for, or PORTABLE_KERNELS, or 0. */
enum { PORTABLE_KERNELS = -1 };
void apply_architecture(gpu *gpu, int ceiling);
/* It has the built-in ones until then. */
void set_prices(gpu *gpu, const price_list *prices);

static inline bool has_unit(const gpu *gpu, arithmetic_unit unit) { return gpu->lanes[unit] > 0; }

/* The unit that does native arithmetic on a type. */
static inline arithmetic_unit unit_for(element_type compute) {
    return compute == I32 ? UNIT_INTEGER : real_type(compute) == F64 ? UNIT_FP64 : UNIT_FP32;
}

/* Real operations in one multiply-add of a type. */
static inline double multiply_add_flops(element_type type) { return is_complex(type) ? 8 : 2; }

/* Datasheet rates of one SM. */
static inline double sm_flops_per_s(const gpu *gpu, arithmetic_unit unit) {
    return 2 * gpu->lanes[unit] * gpu->clock_hz;
}
double sm_bytes_per_s(const gpu *gpu);

/* The shared memory that the driver keeps for each block. */
enum { RESERVED_SHARED = KIB };

static inline int64_t resident_blocks(const gpu *gpu, int64_t by_registers, int64_t shared_bytes) {
    return clamp(gpu->shared_per_sm / (shared_bytes + RESERVED_SHARED), 1, by_registers);
}
