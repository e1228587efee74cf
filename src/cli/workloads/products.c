/* Products that reach every family of kernels. */
#include "cli/workloads/product_line.h"
#include "core/integer.h"

static int64_t draw_side(generator *g, int64_t step) {
    switch (draw_between(g, 0, 7)) {
    case 0: return one_in(g, 2) ? 1 : draw_between(g, 1, 8);
    case 1: return draw_between(g, 2, 20);
    case 2:
    case 3: return round_up(draw_log_uniform(g, 8, 300), step);
    case 4:
    case 5: return round_up(draw_log_uniform(g, 100, 8000), step);
    default: return round_up(draw_log_uniform(g, 4000, 2e7), step);
    }
}

workload any_product(uint64_t seed, int index) {
    static const number_format formats[] = {IN_F32, IN_F32, IN_F32,  IN_F32,  IN_F64,
                                            IN_F64, IN_F64, IN_C32,  IN_C32,  IN_C64,
                                            IN_C64, IN_F16, IN_BF16, IN_TF32, IN_INT8};
    enum { NARROW = 32 };
    static const char *const groups[] = {"wide", "one-narrow", "two-narrow", "tiny"};
    static const char *const transposes[] = {"NN", "NT", "TN", "TT"};
    generator g = generator_for(~seed, index);
    drawn_product p = {DRAW_FROM(&g, formats), .transposes = DRAW_FROM(&g, transposes)};
    int64_t step = one_in(&g, 3) ? 1 : 8;
    bool is_batch = one_in(&g, 4);
    double least_bytes = one_in(&g, 3) ? 0 : 4e6;
    do {
        p.m = draw_side(&g, step);
        p.n = draw_side(&g, step);
        p.k = draw_side(&g, step);
        p.batch = is_batch ? draw_log_uniform(&g, 2, 1e6) : 1;
    } while (bytes_of_product(&p) > 5e8 || bytes_of_product(&p) < least_bytes);
    p.accumulates = one_in(&g, 3);
    if (p.format == IN_INT8)
        p = (drawn_product){IN_INT8,         "TN", round_up(p.m, 4), p.n, round_up(p.k, 4),
                            .batch = p.batch};
    int narrow_sides = (p.m <= NARROW) + (p.n <= NARROW) + (p.k <= NARROW);
    return workload_of(is_batch ? "batches" : groups[narrow_sides], p);
}

workload structured_product(uint64_t seed, int index) {
    enum { SYMV, SPMV, SYR, GBMV, SBMV, SYMM, SYRK, LONG_SYRK };
    static const char *const names[] = {"symv", "spmv", "syr",  "gbmv",
                                        "sbmv", "symm", "syrk", "syrk"};
    generator g = generator_for(~seed, index);
    int kind = (int)draw_between(&g, SYMV, LONG_SYRK + 1);
    kind -= kind > LONG_SYRK;
    /* The complex forms of those two are Hermitian. */
    char type = "SDCZ"[draw_between(&g, 0, kind == SPMV || kind == SBMV ? 1 : 3)];
    char half = "LU"[one_in(&g, 2)], trans = "NT"[one_in(&g, 2)];
    long long n = draw_log_uniform(&g, 16, kind >= SYMM ? 2500 : 5000), k = n;
    if (kind == SYMM || kind == SYRK) k = draw_log_uniform(&g, 16, 2500);
    if (kind == GBMV || kind == SBMV) {
        n = draw_log_uniform(&g, 200, 100000);
        k = draw_log_uniform(&g, 1, 100);
    }
    if (kind == LONG_SYRK) {
        n = draw_log_uniform(&g, 4, 300);
        k = draw_log_uniform(&g, 3e5, 3e7) / n;
    }
    workload w = {.group = "structured"};
    text_add(&w.name, "%c%s %c%c %lldx%lld", type, names[kind], half, trans, n, k);
    text_add(&w.line, "cublas%c%s workspaceSize=%d", type, names[kind], 32 << 20);
    if (kind != SYR) text_add(&w.line, " beta=%d", one_in(&g, 2));
    if (kind != GBMV) text_add(&w.line, " uplo=%c", half);
    if (kind < SYMM) text_add(&w.line, " n=%lld incx=1%s", n, kind == SYR ? "" : " incy=1");
    if (kind == SYMV || kind == SYR) text_add(&w.line, " lda=%lld", n);
    if (kind == SBMV) text_add(&w.line, " k=%lld lda=%lld", k, k + 1);
    if (kind == GBMV)
        text_add(&w.line, " trans=%c m=%lld kl=%lld ku=%lld lda=%lld", trans, n, k, k, 2 * k + 1);
    if (kind == SYMM)
        text_add(&w.line, " side=L m=%lld n=%lld lda=%lld ldb=%lld ldc=%lld", n, k, n, n, n);
    if (kind >= SYRK)
        text_add(&w.line, " trans=%c n=%lld k=%lld lda=%lld ldc=%lld", trans, n, k,
                 trans == 'T' ? k : n, n);
    return w;
}

workload shape_call(uint64_t seed, int index) {
    enum { GENERAL_ONES = 300, COUNT = 400 };
    if (index >= COUNT) return (workload){0};
    return index < GENERAL_ONES ? any_product(seed, index) : structured_product(seed, index);
}
