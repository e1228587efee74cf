/* Every routine that computes, at a small, a middle and a large size. The public headers give the
 * routines, and each argument is filled in by its name. */
#include "cli/replay/prototypes.h"
#include "cli/workloads/workloads.h"
#include "core/integer.h"

#include <cublas_api.h>
#include <string.h>

enum { SIZES = 3 };

typedef struct {
    const char *name;
    int64_t side[SIZES + 1]; /* each size lies between two of these */
} routine_kind;

static const routine_kind vectors = {"level-1", {100, 10000, 1000000, 20000000}},
                          passes = {"level-2", {20, 200, 1500, 5000}},
                          products = {"level-3", {20, 200, 1000, 3000}},
                          batches = {"batched", {3, 8, 32, 128}};

typedef struct {
    const char *name; /* without "cublas" */
    generator dice;
    int64_t side, batch;
    int64_t band; /* 0 for a full matrix */
} drawn_call;

static bool has(const char *text, const char *part) { return strstr(text, part) != NULL; }

/* The 64-bit, legacy, cublasXt and cuBLASLt forms run the same kernels as these. */
static bool is_timed(const prototype *p) {
    return computes(p->name) && has(p->parameters, "cublasHandle_t") && !has(p->name, "_64");
}

static const routine_kind *kind_of(const prototype *p) {
    if (has(p->name, "Batched")) return &batches;
    if (!has(p->parameters, "lda") && !has(p->parameters, "AP")) return &vectors;
    return has(p->parameters, "inc") || has(p->parameters, "AP") || has(p->name, "geam")
               ? &passes
               : &products;
}

static int type_of(const drawn_call *c) {
    if (has(c->name, "Gemm")) return CUDA_R_16BF;
    return c->name[0] == 'C' && !has(c->name, "Copy") ? CUDA_C_32F : CUDA_R_32F;
}

static char draw_option(drawn_call *c, const parameter *p) {
    if (strcmp(p->name, "diag") == 0 || has(c->name, "gels") || has(c->name, "Uint8") ||
        one_in(&c->dice, 2))
        return p->letters[0];
    if (has(p->name, "trans") && has(c->name, "her")) return 'C';
    return p->letters[1];
}

static int64_t draw_integer(drawn_call *c, const char *name) {
    if (has(name, "computeType")) return CUBLAS_COMPUTE_32F;
    if (has(name, "ype")) return type_of(c);
    if (has(name, "algo")) return CUBLAS_GEMM_DEFAULT;
    if (has(name, "inc") || has(name, "group_count") || has(name, "C_mult")) return 1;
    if (has(name, "_bias") || has(name, "C_shift")) return 0;
    if (has(name, "batch") || has(name, "group_size")) return c->batch;
    if (has(name, "stride"))
        return has(name, "stridex") || has(name, "stridey") ? c->side : c->side * c->side;
    if (has(name, "nrhs")) return draw_between(&c->dice, 1, c->side);
    if (c->band && name[0] == 'k') return c->band;
    if (c->band && name[0] == 'l') return 2 * c->band + 1;
    /* No side is longer than m, which is as long as every leading dimension. */
    return name[0] == 'k' ? c->side - draw_between(&c->dice, 0, c->side / 16) * 4 : c->side;
}

static void add_argument(drawn_call *c, const parameter *p, workload *w) {
    if (p->letters[0]) {
        char option = draw_option(c, p);
        text_add(&w->line, " %s=%c", p->name, option);
        text_add(&w->name, "%c", option);
    } else if (p->kind == INTEGER || p->kind == INTEGERS) {
        text_add(&w->line, " %s=%lld", p->name, (long long)draw_integer(c, p->name));
    } else if (has(p->name, "beta")) {
        text_add(&w->line, " %s=%d", p->name, has(c->name, "geam") || one_in(&c->dice, 2));
    } else if (strcmp(p->name, "param") == 0 && !p->is_written) {
        text_add(&w->line, " param=-1,0.6,-0.8,0.8,0.6");
    }
}

static workload draw_call(const prototype *function, int size, generator dice) {
    const routine_kind *kind = kind_of(function);
    drawn_call c = {function->name + strlen("cublas"), .dice = dice};
    c.side = draw_log_uniform(&c.dice, (double)kind->side[size], (double)kind->side[size + 1]);
    if (has(c.name, "matinv")) c.side = smaller(c.side, 32);
    if (has(c.name, "Uint8") || (c.side > 32 && one_in(&c.dice, 2))) c.side = round_up(c.side, 8);
    c.batch = draw_log_uniform(&c.dice, 1e6, 4e6) / (c.side * c.side + 16);
    if (has(c.name, "bmv") || has(c.name, "bsv"))
        c.band = draw_log_uniform(&c.dice, 1, (double)smaller(c.side / 4, 100));

    workload w = {.group = kind->name};
    text_add(&w.line, "%s", function->name);
    text_add(&w.name, "%.*s ", (int)strcspn(c.name, "_"), c.name);
    parameter p;
    for (const char *rest = function->parameters; next_parameter(&rest, &p);)
        add_argument(&c, &p, &w);
    /* A result on the host would keep the call out of a graph. */
    if (has(function->parameters, "result") || !has(function->parameters, " n,"))
        text_add(&w.line, " pointerMode=%d", kind == &vectors);
    text_add(&w.line, " workspaceSize=%d", 32 << 20);
    text_add(&w.name, "%s%lld", w.name.start[w.name.length - 1] == ' ' ? "" : " ",
             (long long)c.side);
    if (kind == &batches) text_add(&w.name, " batch=%lld", (long long)c.batch);
    return w;
}

workload routine_call(uint64_t seed, int index) {
    int passed = 0;
    for (int i = 0; prototype_at(i); i++)
        if (is_timed(prototype_at(i)) && passed++ == index / SIZES)
            return draw_call(prototype_at(i), index % SIZES, generator_for(seed, index));
    return (workload){0};
}

static bool is_one_product(const prototype *p) {
    static const char *const kinds[] = {"emm",  "gemv", "ymm", "ymv", "hemv", "gbmv",
                                        "sbmv", "hbmv", "yrk", "erk", "ger"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (has(p->name, kinds[i]))
            return is_timed(p) && !has(p->name, "Grouped") && !has(p->name, "Uint8");
    return false;
}

workload routine_product(uint64_t seed, int index) {
    generator dice = generator_for(seed, index);
    int last = 0;
    while (prototype_at(last + 1)) last++;
    const prototype *function;
    do function = prototype_at((int)draw_between(&dice, 0, last));
    while (!is_one_product(function));
    int size = (int)draw_between(&dice, 0, SIZES - 1);
    return draw_call(function, size, dice);
}
