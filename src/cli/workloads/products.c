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
    return workload_of("any", p);
}
