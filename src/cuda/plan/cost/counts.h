/* The cost model. A kernel's planner counts what a launch does, the architecture's rates turn each
 * count into seconds, and the kernel's prices say how much of those seconds shows:
 *
 *     time = sum(added x seconds) + norm4(overlapped x seconds)
 *
 * The norm is a soft maximum, for units that work at the same time. `ballast tune` fits the prices.
 */
#pragma once

#include "core/integer.h"

#include <math.h>

/* As KIND(enumerator, name in a profile). Unless stated, a count is the busiest SM's. */
#define EACH_COUNT(KIND)                                                                           \
    KIND(TENSOR_OPERATIONS, "tensor") /* multiply-adds */                                          \
    KIND(MEAN_OPERATIONS, "power")    /* the same for the mean SM, which sets the power drawn */   \
    KIND(PLAIN_OPERATIONS, "plain")                                                                \
    KIND(INSTRUCTIONS, "instructions") /* a warp's, beside the arithmetic */                       \
    KIND(SHARED_BYTES, "shared")                                                                   \
    KIND(LOADED_BYTES, "loaded")                                                                   \
    KIND(L2_BYTES, "l2")       /* of the whole GPU, as are the next seven */                       \
    KIND(GPC_BYTES, "gpc")     /* those that are left where a GPC's SMs share their loads */       \
    KIND(APART_BYTES, "apart") /* those of a large operand that neighbours do not share */         \
    KIND(READ_BYTES, "read")   /* from memory */                                                   \
    KIND(WRITTEN_BYTES, "written")                                                                 \
    KIND(MEMORY_BYTES, "memory") /* both together */                                               \
    KIND(FIRST_BYTES, "first")   /* those of them that a launch moves before it is up to speed */  \
    KIND(TORN_BYTES, "torn")     /* of C, that two writers each take a part of */                  \
    KIND(REQUESTS, "requests")   /* for a cache line, or a part of one */                          \
    KIND(ZERO_REQUESTS, "zeros") /* the same, with those past a matrix's edge at their cost */     \
    KIND(SKEWED_REQUESTS, "skewed") /* of runs that start within a sector */                       \
    KIND(SLICE_REQUESTS, "slice")   /* of the whole GPU, to the busiest slice of L2 */             \
    KIND(STORE_REQUESTS, "stores")                                                                 \
    KIND(RAGGED_STORES, "ragged")       /* those that fill only part of a sector */                \
    KIND(SERIAL_INSTRUCTIONS, "serial") /* that one warp runs in a row */                          \
    KIND(ROUND_TRIPS, "trips")          /* to memory, one after another */                         \
    KIND(RESULTS, "results")            /* passes of an entry of C through an epilogue */          \
    KIND(LAST_RESULTS, "tail")          /* those that no other work can overlap */                 \
    KIND(LONE_RESULTS, "lone")          /* those of a block that has its SM to itself */           \
    KIND(C_RESULTS, "updates")          /* those that read C or another matrix */                  \
    KIND(C_WAVES, "fetches")            /* waves that do so */                                     \
    KIND(WARPS, "warps")                /* that start */                                           \
    KIND(INDIRECT_WARPS, "indirect") /* those that must first fetch a pointer batch's addresses */ \
    KIND(STORE_WAITS, "drains")      /* for staged results to leave */                             \
    KIND(WAVES, "waves")                                                                           \
    KIND(CLUSTER_BYTES, "remote")                                                                  \
    KIND(CLUSTER_WAITS, "clusters")                                                                \
    KIND(LAUNCHES, "launches")

/* Kernels that share a set of prices. */
#define EACH_KERNEL_CLASS(KIND)                          \
    KIND(CLASS_WGMMA, "wgmma")                           \
    KIND(CLASS_WGMMA_PINGPONG, "wgmma_pingpong")         \
    KIND(CLASS_WGMMA_TF32, "wgmma_tf32")                 \
    KIND(CLASS_WGMMA_FP8, "wgmma_fp8")                   \
    KIND(CLASS_MMA, "mma")                               \
    KIND(CLASS_MMA_DOUBLE, "mma_double")                 \
    KIND(CLASS_GROUPED, "grouped")                       \
    KIND(CLASS_SIMT, "simt")                             \
    KIND(CLASS_PLANES_WGMMA, "planes_wgmma")             \
    KIND(CLASS_PLANES_MMA, "planes_mma")                 \
    KIND(CLASS_PACK, "pack")                             \
    KIND(CLASS_INLINE_PLANES, "inline_planes")           \
    KIND(CLASS_MODULAR_WGMMA, "modular_wgmma")           \
    KIND(CLASS_MODULAR_MMA, "modular_mma")               \
    KIND(CLASS_MODULAR_PASS, "modular_pass")             \
    KIND(CLASS_IRREGULAR, "irregular")                   \
    KIND(CLASS_IRREGULAR_HALF, "irregular_half")         \
    KIND(CLASS_SMALL_N, "small_n")                       \
    KIND(CLASS_SMALL_K, "small_k")                       \
    KIND(CLASS_SMALL_NK, "small_nk")                     \
    KIND(CLASS_SMALL_MN, "small_mn")                     \
    KIND(CLASS_LONG_K, "long_k")                         \
    KIND(CLASS_BATCHED, "batched")                       \
    KIND(CLASS_BATCHED_MMA, "batched_mma")               \
    KIND(CLASS_BATCHED_MMA_HALF, "batched_mma_half")     \
    KIND(CLASS_DIRECT, "direct")                         \
    KIND(CLASS_GEMV, "gemv")                             \
    KIND(CLASS_GEMV_N, "gemv_n")                         \
    KIND(CLASS_GEMV_T, "gemv_t")                         \
    KIND(CLASS_SHORT_COLUMNS, "short_columns")           \
    KIND(CLASS_SYMV, "symv")                             \
    KIND(CLASS_SYMV_SMALL, "symv_small")                 \
    KIND(CLASS_GBMV, "gbmv")                             \
    KIND(CLASS_GER, "ger")                               \
    KIND(CLASS_REDUCE, "reduce")                         \
    KIND(CLASS_LAST_SPLIT, "last_split")                 \
    KIND(CLASS_DIRECT_DENSE, "direct_dense")             \
    KIND(CLASS_DIRECT_MMA, "direct_mma")                 \
    KIND(CLASS_DIRECT_MMA_CHUNKED, "direct_mma_chunked") \
    KIND(CLASS_REPACK, "repack")                         \
    KIND(CLASS_PASS, "pass")

#define ENUMERATOR(enumerator, name) enumerator,
typedef enum { EACH_COUNT(ENUMERATOR) COUNT_KINDS } count_kind;
typedef enum { EACH_KERNEL_CLASS(ENUMERATOR) KERNEL_CLASSES } kernel_class;
#undef ENUMERATOR

typedef struct {
    float added[COUNT_KINDS], overlapped[COUNT_KINDS];
} kernel_prices;

typedef struct {
    kernel_prices of[KERNEL_CLASSES];
} price_list;

/* A launch's counts in seconds at datasheet rates, and how often it is made. */
typedef struct {
    kernel_class class;
    float times;
    float seconds[COUNT_KINDS];
} rated_launch;

static inline double overlapped_seconds(const kernel_prices *prices, const rated_launch *launch) {
    double sum = 0;
    for (int kind = 0; kind < COUNT_KINDS; kind++) {
        double x = prices->overlapped[kind] * launch->seconds[kind];
        sum += x * x * (x * x);
    }
    return sqrt(sqrt(sum));
}

static inline double priced_seconds(const price_list *list, const rated_launch *launch) {
    const kernel_prices *prices = &list->of[launch->class];
    double sum = overlapped_seconds(prices, launch);
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        sum += prices->added[kind] * launch->seconds[kind];
    return launch->times * sum;
}
