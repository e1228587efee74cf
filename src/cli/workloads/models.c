/* The products of language, vision and scientific programs. Sizes are drawn as model builders
 * choose them, not from a list of models. As in a framework's column-major call, n counts the
 * tokens. */
#include "cli/workloads/product_line.h"
#include "core/integer.h"

typedef struct {
    int64_t inputs, outputs;
} layer;

static int64_t draw_multiple(generator *g, double least, double most, int64_t step) {
    return round_up(draw_log_uniform(g, least, most), step);
}

/* Powers of two half of the time. */
static int64_t draw_count(generator *g, double least, double most, int64_t step) {
    if (one_in(g, 2))
        return (int64_t)1 << draw_between(g, (int64_t)log2(least), (int64_t)log2(most));
    return draw_multiple(g, least, most, step);
}

/* One of a transformer's: queries, keys and values; attention's output; up; or down. */
static layer draw_layer(generator *g, double widest) {
    int64_t width = draw_multiple(g, 640, widest, one_in(g, 2) ? 128 : 512);
    int64_t hidden = round_up((int64_t)((double)width * (2.6 + 1.6 * draw_fraction(g))), 256);
    const layer layers[] = {{width, one_in(g, 2) ? 3 * width : round_up(width * 3 / 2, 128)},
                            {width, width},
                            {width, hidden},
                            {hidden, width}};
    return DRAW_FROM(g, layers);
}

static drawn_product forward(number_format format, layer l, int64_t tokens) {
    return (drawn_product){format, "TN", l.outputs, tokens, .k = l.inputs};
}

/* The forward pass, the inputs' gradient and the weights' gradient, in turn. */
static drawn_product pass_of(number_format format, layer l, int64_t tokens, int turn) {
    const drawn_product passes[] = {forward(format, l, tokens),
                                    {format, "NN", l.inputs, tokens, .k = l.outputs},
                                    {format, "NT", l.inputs, l.outputs, .k = tokens}};
    return passes[turn % 3];
}

static number_format draw_half(generator *g) { return one_in(g, 4) ? IN_F16 : IN_BF16; }

static drawn_product decode(generator *g, int turn) {
    layer l = draw_layer(g, 8192);
    if (turn % 16 == 15) l = (layer){smaller(l.inputs, 4096), draw_multiple(g, 32000, 150000, 128)};
    return forward(draw_half(g), l, draw_count(g, 1, 128, 1));
}

static drawn_product prefill(generator *g, int turn) {
    layer l = draw_layer(g, 6144);
    return forward(draw_half(g), l,
                   turn % 2 ? draw_count(g, 256, 1024, 1) : draw_count(g, 1024, 8192, 1));
}

static drawn_product training(generator *g, number_format format, double widest, int turn) {
    layer l = draw_layer(g, widest);
    drawn_product p = pass_of(format, l, draw_count(g, 2048, 16384, 64), turn);
    p.accumulates = turn % 6 == 5;
    return p;
}

static drawn_product train_bf16(generator *g, int turn) { return training(g, IN_BF16, 4096, turn); }
static drawn_product train_tf32(generator *g, int turn) { return training(g, IN_TF32, 2048, turn); }
static drawn_product train_f32(generator *g, int turn) { return training(g, IN_F32, 2048, turn); }

static drawn_product with_epilogue(generator *g, int turn) {
    static const product_extra epilogues[] = {BIAS, BIAS_AND_GELU, BIAS, BIAS_AND_RELU};
    layer l = draw_layer(g, 2048);
    drawn_product p = forward(draw_half(g), l, draw_count(g, 128, 8192, 8));
    p.extra = epilogues[turn % 4];
    return p;
}

static drawn_product lora(generator *g, int turn) {
    int64_t width = draw_multiple(g, 1024, 8192, 512), rank = (int64_t)8 << draw_between(g, 0, 4);
    return pass_of(IN_BF16, turn % 2 ? (layer){width, rank} : (layer){rank, width},
                   draw_count(g, 1024, 8192, 64), turn);
}

/* Vision transformers have a square of patches and one token more. */
static drawn_product attention(generator *g, int turn) {
    int64_t patches = draw_between(g, 12, 24), head = one_in(g, 2) ? 64 : 128;
    int64_t tokens = one_in(g, 4) ? patches * patches + 1 : draw_count(g, 128, 2048, 64);
    drawn_product p = pass_of(draw_half(g), (layer){head, tokens}, tokens, turn);
    p.batch = draw_multiple(g, 8e6 / (double)(tokens * tokens), 1e8 / (double)(tokens * tokens), 4);
    return p;
}

static drawn_product fp8(generator *g, int turn) {
    layer l = draw_layer(g, 8192);
    drawn_product p = forward(IN_FP8, l, draw_count(g, 16, 4096, 16));
    p.extra = turn % 2 ? ROW_SCALES : TENSOR_SCALES;
    return p;
}

/* Squares; a factorisation's update; a block of vectors times a matrix, or its own; and a batch. */
static drawn_product science(generator *g, number_format format, int turn) {
    int64_t side = draw_multiple(g, 200, 4000, 4), trailing = draw_multiple(g, 2000, 8000, 32);
    int64_t block = draw_count(g, 32, 256, 16), length = draw_multiple(g, 20000, 100000, 8);
    int64_t order = draw_count(g, 16, 128, 4);
    switch (turn % 7) {
    case 3: return (drawn_product){format, "NT", trailing, trailing, block, .accumulates = true};
    case 4: return (drawn_product){format, "TN", block, block, .k = length};
    case 5: return (drawn_product){format, "NN", length, block, .k = block};
    case 6:
        return (drawn_product){format, "NN",  order,
                               order,  order, .batch = 8000000 / (order * order)};
    default: return (drawn_product){format, "NN", side, side, .k = side};
    }
}

static drawn_product science_f32(generator *g, int turn) { return science(g, IN_F32, turn); }
static drawn_product science_f64(generator *g, int turn) { return science(g, IN_F64, turn); }
static drawn_product science_c64(generator *g, int turn) { return science(g, IN_C64, turn); }

static const struct {
    const char *name;
    drawn_product (*draw)(generator *g, int turn);
    int count;
} groups[] = {
    {"decode", decode, 32},
    {"prefill", prefill, 20},
    {"train-bf16", train_bf16, 18},
    {"epilogue", with_epilogue, 12},
    {"lora", lora, 12},
    {"attention", attention, 12},
    {"fp8", fp8, 20},
    {"train-tf32", train_tf32, 18},
    {"train-f32", train_f32, 12},
    {"science-f32", science_f32, 14},
    {"science-f64", science_f64, 14},
    {"science-c64", science_c64, 14},
};

workload model_call(uint64_t seed, int index) {
    generator g = generator_for(seed, index);
    for (size_t i = 0; i < COUNT_OF(groups); index -= groups[i++].count)
        if (index < groups[i].count) return workload_of(groups[i].name, groups[i].draw(&g, index));
    return (workload){0};
}
