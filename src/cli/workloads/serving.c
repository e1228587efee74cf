/* What servers of today's models add to plain products: FP8 with block scales, and the experts of a
 * mixture, as groups or as a pointer batch. */
#include "cli/workloads/product_line.h"
#include "core/integer.h"

static int64_t draw_features(generator *g, double least, double most) {
    return round_up(draw_log_uniform(g, least, most), 128);
}

static workload block_scaled(generator *g, const char *group, int turn) {
    drawn_product p = {IN_FP8,
                       "TN",
                       draw_features(g, 1024, 16384),
                       (int64_t)16 << turn % 9,
                       draw_features(g, 1024, 8192),
                       .extra = BLOCK_SCALES};
    return workload_of(group, p);
}

workload block_scaled_product(uint64_t seed, int index) {
    generator g = generator_for(seed, index);
    return block_scaled(&g, "block-fp8", index);
}

enum { MOST_EXPERTS = 128 };

typedef struct {
    int count;
    int64_t inputs, outputs, tokens[MOST_EXPERTS];
} experts;

/* A router favours some experts, and with few tokens leaves others idle. */
static experts draw_experts(generator *g, double mean_tokens, int turn) {
    int64_t width = draw_features(g, 2048, 4096), hidden = draw_features(g, 512, 2048);
    experts e = {32 << turn % 3, turn % 2 ? hidden : width, turn % 2 ? width : hidden, {0}};
    for (int i = 0; i < e.count; i++)
        e.tokens[i] =
            (int64_t)(0.5 - mean_tokens / 2 * log((1 - draw_fraction(g)) * (1 - draw_fraction(g))));
    return e;
}

/* A size of -1 stands for each expert's tokens. */
static void add_list(text *line, const char *name, const experts *e, int64_t size) {
    text_add(line, " %s", name);
    for (int i = 0; i < e->count; i++)
        text_add(line, "%c%lld", i ? ',' : '=', (long long)(size < 0 ? e->tokens[i] : size));
}

/* The forward pass, the inputs' gradient or the weights' gradient. */
static workload grouped(const char *group, experts e, int pass) {
    static const char *const names[] = {"transa_array", "transb_array", "m_array",   "n_array",
                                        "k_array",      "lda_array",    "ldb_array", "ldc_array",
                                        "alpha_array",  "beta_array",   "group_size"};
    int64_t in = e.inputs, out = e.outputs;
    const int64_t lists[][COUNT_OF(names)] = {{1, 0, out, -1, in, in, in, out, 1, 0, 1},
                                              {0, 0, in, -1, out, in, out, in, 1, 0, 1},
                                              {0, 1, in, out, -1, in, out, in, 1, 0, 1}};
    workload w = {.group = group};
    text_add(&w.line, "cublasGemmGroupedBatchedEx group_count=%d", e.count);
    for (size_t i = 0; i < COUNT_OF(names); i++) add_list(&w.line, names[i], &e, lists[pass][i]);
    text_add(&w.line,
             " Atype=R_16BF Btype=R_16BF Ctype=R_16BF computeType=COMPUTE_32F workspaceSize=%d",
             32 << 20);
    text_add(&w.name, "bf16 %s %d experts of %lldx%lld", (const char *[]){"TN", "NN", "NT"}[pass],
             e.count, (long long)out, (long long)in);
    return w;
}

static workload few_tokens(generator *g, const char *group, int turn) {
    return grouped(group, draw_experts(g, 8, turn), 0);
}

static workload many_tokens(generator *g, const char *group, int turn) {
    return grouped(group, draw_experts(g, 500, turn), turn < 6 ? 0 : turn / 3 - 1);
}

static workload pointer_batch(generator *g, const char *group, int turn) {
    long long m = draw_features(g, 128, 2048), k = draw_features(g, 64, 2048);
    long long n = round_up(draw_log_uniform(g, 8, 1024), 8), batch = draw_log_uniform(g, 8, 128);
    workload w = {.group = group};
    text_add(&w.line,
             "cublasGemmBatchedEx transa=%c transb=N m=%lld n=%lld k=%lld alpha=1 beta=0 "
             "Atype=R_16BF lda=%lld Btype=R_16BF ldb=%lld Ctype=R_16BF ldc=%lld batchCount=%lld "
             "computeType=COMPUTE_32F algo=-1 workspaceSize=%d",
             "TN"[turn % 2], m, n, k, turn % 2 ? m : k, k, m, batch, 32 << 20);
    text_add(&w.name, "bf16 %cN %lldx%lldx%lld batch=%lld", "TN"[turn % 2], m, n, k, batch);
    return w;
}

workload pointer_batch_product(uint64_t seed, int index) {
    generator g = generator_for(seed, index);
    return pointer_batch(&g, "pointers", one_in(&g, 2));
}

static const struct {
    const char *name;
    workload (*draw)(generator *g, const char *group, int turn);
    int count;
} groups[] = {{"block-fp8", block_scaled, 18},
              {"experts-8", few_tokens, 6},
              {"experts-500", many_tokens, 12},
              {"pointers", pointer_batch, 12}};

workload serving_call(uint64_t seed, int index) {
    generator g = generator_for(seed, index);
    for (size_t i = 0; i < COUNT_OF(groups); index -= groups[i++].count)
        if (index < groups[i].count) return groups[i].draw(&g, groups[i].name, index);
    return (workload){0};
}
