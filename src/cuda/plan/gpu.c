/* What each architecture can do, from its datasheets. The driver reports none of this. */
#include "cuda/plan/gpu.h"

#include "core/bfloat16.h"
#include "cuda/plan/cost/profile.h"

#include <math.h>
#include <string.h>

typedef struct {
    int capability, fewest_sms;
    const char *name;
    /* Multiply-adds per SM and cycle. Where GeForce cards sum in FP32 at half the rate of their
     * professional twins, these are GeForce's. From Hopper on, mma.sync's are measured. */
    int fp32, integer, f16, bf16, tf32, i8, fp8, f64_mma, wgmma;
    int shared_kib;                 /* for a block */
    int shared_rate, port, l2_rate; /* bytes per SM and cycle; `port` is one SM's alone */
} architecture;

/* A GPU takes the last row that it reaches. GeForce 16 is Turing without tensor cores, and has
 * fewer SMs than any Turing that has them. */
static const architecture architectures[] = {
    /* clang-format off */
    /*           name        fp32 int   f16  bf16 tf32    i8   fp8  f64 wgmma  KiB  shared port L2 */
    {  0,  0, "Maxwell",      128, 32,    0,    0,   0,    0,    0,   0,    0,  48,  128, 32, 24},
    { 60,  0, "Pascal",        64, 16,    0,    0,   0,    0,    0,   0,    0,  48,  128, 32, 20},
    { 61,  0, "Pascal",       128, 32,    0,    0,   0,    0,    0,   0,    0,  48,  128, 32, 24},
    { 70,  0, "Volta",         64, 64,  512,    0,   0,    0,    0,   0,    0,  96,  128, 64, 22},
    { 75,  0, "Turing",        64, 64,    0,    0,   0,    0,    0,   0,    0,  64,   64, 32, 20},
    { 75, 30, "Turing",        64, 64,  256,    0,   0, 1024,    0,   0,    0,  64,   64, 32, 20},
    { 80,  0, "Ampere",        64, 64, 1024, 1024, 512, 2048,    0,  64,    0, 163,  128, 64, 32},
    { 86,  0, "Ampere",       128, 64,  256,  256, 128, 1024,    0,   0,    0,  99,  128, 32, 18},
    { 87,  0, "Ampere",       128, 64, 1024, 1024, 512, 2048,    0,   0,    0, 163,  128, 32, 24},
    { 88,  0, "Ampere",       128, 64,  256,  256, 128, 1024,    0,   0,    0,  99,  128, 32, 18},
    { 89,  0, "Ada",          128, 64,  256,  256, 128, 1024,  512,   0,    0,  99,  128, 32, 16},
    { 90,  0, "Hopper",       128, 64, 1000, 1000, 500, 2000, 1000, 128, 2048, 227,  128, 64, 24},
    {100,  0, "Blackwell",    128, 64,  750,  750, 375, 1500,  750,  64,    0, 227,  128, 64, 32},
    {103,  0, "Blackwell",    128, 64,  750,  750, 375,   64,  750,   0,    0, 227,  128, 64, 32},
    {110,  0, "Blackwell",    128, 64,  750,  750, 375, 1500,  750,   0,    0, 227,  128, 64, 24},
    {120,  0, "Blackwell",    128, 64,  256,  256, 128, 1024,  512,   0,    0,  99,  128, 32, 18},
    {121,  0, "Blackwell",    128, 64,  512,  512, 256, 1024, 1024,   0,    0,  99,  128, 32, 18},
    /* clang-format on */
};

static const architecture *architecture_of(int capability, int sms) {
    const architecture *found = architectures;
    for (const architecture *a = found; a < architectures + COUNT_OF(architectures); a++)
        if (capability > a->capability || (capability == a->capability && sms >= a->fewest_sms))
            found = a;
    return found;
}

static void set_lanes(double lanes[UNIT_COUNT], const architecture *a, int fp64_ratio) {
    /* Some GPUs of an architecture with fast FP64 have it cut down. */
    const double all[UNIT_COUNT] = {a->fp32,
                                    a->fp32 / (double)larger(1, fp64_ratio),
                                    a->integer,
                                    a->f16,
                                    a->bf16,
                                    a->tf32,
                                    a->i8,
                                    a->fp8,
                                    fp64_ratio <= 2 ? a->f64_mma : 0,
                                    a->wgmma};
    memcpy(lanes, all, sizeof all);
}

static void stand_in_for(gpu *g, int ceiling) {
    const architecture *a = architecture_of(ceiling, INT32_MAX);
    double theirs[UNIT_COUNT];
    set_lanes(theirs, a, 1);
    for (int unit = UNIT_MMA_F16; unit < UNIT_COUNT; unit++) g->lanes[unit] *= theirs[unit] > 0;
    g->shared_per_block = (int)smaller(g->shared_per_block, a->shared_kib * KIB);
    g->instructions = ceiling;
}

/* The latencies are rough, and only give the prices a scale. */
static void set_seconds(gpu *g, const architecture *a) {
    enum { SCHEDULERS = 4 };
    const double cycles[COUNT_KINDS] = {[TENSOR_OPERATIONS] = 1,
                                        [MEAN_OPERATIONS] = 1,
                                        [PLAIN_OPERATIONS] = 1,
                                        [INSTRUCTIONS] = 1.0 / SCHEDULERS,
                                        [SHARED_BYTES] = 1.0 / a->shared_rate,
                                        [LOADED_BYTES] = 1.0 / a->port,
                                        [L2_BYTES] = 1.0 / a->l2_rate / g->sms,
                                        [READ_BYTES] = g->clock_hz / g->memory_bytes_per_s,
                                        [WRITTEN_BYTES] = g->clock_hz / g->memory_bytes_per_s,
                                        [TORN_BYTES] = g->clock_hz / g->memory_bytes_per_s,
                                        [REQUESTS] = 1,
                                        [ZERO_REQUESTS] = 1,
                                        [SKEWED_REQUESTS] = 2,
                                        [SLICE_REQUESTS] = 0.5,
                                        [STORE_REQUESTS] = 1,
                                        [RAGGED_STORES] = 4,
                                        [RESULTS] = 1.0 / 16,
                                        [LAST_RESULTS] = 1.0 / 16,
                                        [LONE_RESULTS] = 1.0 / 16,
                                        [C_RESULTS] = 1.0 / 64,
                                        [C_WAVES] = 600,
                                        [WARPS] = 16,
                                        [INDIRECT_WARPS] = 16,
                                        [STORE_WAITS] = 600,
                                        [GPC_BYTES] = 1.0 / a->l2_rate / g->sms,
                                        [APART_BYTES] = 1.0 / a->l2_rate / g->sms,
                                        [SERIAL_INSTRUCTIONS] = 4,
                                        [ROUND_TRIPS] = 600,
                                        [WAVES] = 1000,
                                        [CLUSTER_BYTES] = 1.0 / 16,
                                        [CLUSTER_WAITS] = 500,
                                        [LAUNCHES] = 2e-6 * g->clock_hz};
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        g->seconds_per[kind] = cycles[kind] / g->clock_hz;
}

void apply_architecture(gpu *g, int ceiling) {
    const architecture *a = architecture_of(g->capability, g->sms);
    g->architecture = a->name;
    g->instructions = g->capability;
    g->prices = built_in_prices();
    set_lanes(g->lanes, a, g->fp64_ratio);
    /* wgmma is compiled for sm_90a, which no other GPU runs. */
    if (ceiling == PORTABLE_KERNELS || g->capability != HOPPER) g->lanes[UNIT_WGMMA] = 0;
#ifdef BALLAST_LACKS_FP8_MMA
    g->lanes[UNIT_MMA_FP8] = 0;
#endif
    if (ceiling > 0 && ceiling < g->capability) stand_in_for(g, ceiling);
    set_seconds(g, a);
    const int64_t facts[] = {g->capability,
                             ceiling,
                             g->sms,
                             (int64_t)g->clock_hz,
                             (int64_t)g->memory_bytes_per_s,
                             g->fp64_ratio,
                             g->shared_per_block,
                             g->shared_per_sm,
                             g->l2_bytes};
    g->identity = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        g->identity = scrambled(g->identity + (uint64_t)facts[i]);
}

void set_prices(gpu *g, const price_list *prices) {
    g->prices = prices;
    for (const kernel_prices *p = prices->of; p < prices->of + KERNEL_CLASSES; p++)
        for (int kind = 0; kind < COUNT_KINDS; kind++)
            g->identity = scrambled(g->identity + ((uint64_t)bits_of_float(p->added[kind]) << 32 |
                                                   bits_of_float(p->overlapped[kind])));
}

/* Its share of the memory's bandwidth, or with few SMs, half of what its port takes. */
double sm_bytes_per_s(const gpu *g) {
    return fmin(g->memory_bytes_per_s / g->sms, 0.5 / g->seconds_per[LOADED_BYTES]);
}
