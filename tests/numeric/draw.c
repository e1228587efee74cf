/* Draws a trial's types, sizes, options and modes. */
#include "target.h"
#include "trial.h"

static const struct {
    int64_t longest;
    double elements, work;
} limits[] = {
    [SMALL] = {300, 2e4, 3e5}, [MEDIUM] = {200000, 6e5, 4e7}, [LARGE] = {3000000, 6e6, 2e10}};

typedef struct {
    cudaDataType input, output, scalar;
    int compute;
} type_row;

/* The manual's table for cublasGemmEx. */
static const type_row product_types[] = {
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F},
    {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I},
    {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F_PEDANTIC},
    {CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_C_8I, CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F},
    {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F},
    {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F_PEDANTIC}};

/* Consecutive seeds go through all the combinations. */
static type_row types_for(const trial *t) {
    static const cudaDataType vector_types[] = {CUDA_R_32F,  CUDA_R_64F, CUDA_R_16F,
                                                CUDA_R_16BF, CUDA_C_32F, CUDA_C_64F};
    const export *e = t->export;
    if (!e->stated) return (type_row){e->input, e->output, e->scalar, 0};
    if (has_trait(t, ON_VECTORS)) {
        cudaDataType type = vector_types[t->seed % (has_trait(t, REAL_ONLY) ? 4 : 6)];
        cudaDataType arithmetic = facts_of(type)->arithmetic;
        return (type_row){type, type, arithmetic, (int)arithmetic};
    }
    for (uint64_t i = t->seed;; i++) {
        type_row row = product_types[i % COUNT_OF(product_types)];
        if (!e->typed || row.scalar == e->scalar) return row;
    }
}

static value draw_scalar(trial *t, cudaDataType type, value usual) {
    generator *g = &t->random;
    if (t->scale != DISTINCT && one_in(g, 4)) return (double)draw_between(g, 0, 1);
    bool whole = t->small_integers || facts_of(type)->roundoff == 0;
    return rounded(type, whole ? usual : usual * (0.3 + draw_fraction(g) / 3));
}

static int64_t draw_extent(trial *t, const char *name, int64_t distinct) {
    if (!takes(t->export, name)) return distinct;
    if (t->scale == DISTINCT) return distinct;
    if (t->scale == ONE_LONG) {
        const char *chosen = (const char *[]){"m", "n", "k", "count"}[t->seed % 4];
        bool is_long = strcmp(name, chosen) == 0 && !t->long_side_refused;
        return draw_between(&t->random, 1, 3) + (is_long ? 65535 : 0);
    }
    return one_in(&t->random, 40) ? 0 : draw_size(&t->random, limits[t->scale].longest);
}

static void draw_sizes(trial *t) {
    t->m = draw_extent(t, "m", 11);
    t->n = draw_extent(t, "n", 8);
    t->k = draw_extent(t, "k", 6);
    t->kl = draw_extent(t, "kl", 1) % 700;
    t->ku = draw_extent(t, "ku", 5) % 700;
    if (has_trait(t, BANDED)) t->k %= 700;
    t->count = t->export->batching == ONE_ARRAY ? 1 : draw_extent(t, "count", 4);
}

/* Larger scales also refuse what the one below would take, or most trials would be tiny. */
static bool fits_scale(const trial *t) {
    if (t->scale == DISTINCT) return true;
    double elements = 0, least = INFINITY;
    for (const operand *o = t->operands; o < t->operands + OPERAND_COUNT; o++)
        elements = fmax(elements, (double)larger(o->rows, o->storage == BAND ? o->step : 1) *
                                      (double)o->cols * (double)o->entries);
    if (takes(t->export, "m")) least = fmin(least, (double)t->m);
    if (takes(t->export, "n")) least = fmin(least, (double)t->n);
    if (takes(t->export, "k")) least = fmin(least, (double)t->k);
    if (isinf(least)) return true;
    if (t->scale == ONE_LONG) return elements <= limits[LARGE].elements;
    double work = has_trait(t, CUBIC) ? elements * least : elements;
    if (t->scale > SMALL && elements <= limits[t->scale - 1].elements &&
        work <= limits[t->scale - 1].work)
        return false;
    return elements <= limits[t->scale].elements && work <= limits[t->scale].work;
}

trial draw_trial(const export *e, uint64_t seed, scale scale) {
    trial t = {.export = e,
               .seed = seed,
               .scale = scale,
               .random = {seed * 4 + scale},
               .spoiled = SPOILS_NOTHING};
    generator *g = &t.random;
    for (const char *letter = e->name; *letter; letter++)
        g->state = draw_bits(g) + (uint8_t)*letter;
    type_row types = types_for(&t);
    t.input = types.input;
    t.output = types.output;
    t.scalar = types.scalar;
    t.compute = types.compute;
    t.small_integers = scale != DISTINCT && one_in(g, 2);
    t.device_scalars = !e->legacy && !e->xt && one_in(g, 2);
    t.captured = !e->legacy && !e->xt && one_in(g, 3) && target != ON_CPU &&
                 (t.device_scalars || !takes(e, "result"));
    t.with_workspace = one_in(g, 3);
    t.sliced = one_in(g, 2);
    cudaDataType real = facts_of(t.scalar)->real;
    t.alpha = draw_scalar(&t, has_trait(&t, REAL_ALPHA) ? real : t.scalar, 2 - I);
    t.beta = draw_scalar(&t, has_trait(&t, REAL_BETA) ? real : t.scalar, -3 + 2 * I);
    if (!takes(e, "alpha")) t.alpha = 1;

    trial drawn;
    do {
        drawn = t;
        g = &drawn.random;
        drawn.transa = (int)draw_between(g, 0, 2);
        drawn.transb = (int)draw_between(g, 0, 2);
        drawn.side = one_in(g, 2);
        drawn.uplo = one_in(g, 2);
        drawn.diag = one_in(g, 2);
        draw_sizes(&drawn);
        e->routine->shape(&drawn);
        t.random = drawn.random;
        t.long_side_refused = true;
    } while (!fits_scale(&drawn));
    return drawn;
}

static operand *add_operand(trial *t, slot s, role role, storage storage, int64_t rows,
                            int64_t cols) {
    t->operands[s] = (operand){.role = role,
                               .storage = storage,
                               .batching = t->export->batching,
                               .type = role == INPUT ? t->input : t->output,
                               .rows = rows,
                               .cols = cols,
                               .entries = t->count,
                               .below = rows,
                               .above = cols};
    return &t->operands[s];
}

/* From here on, no two columns or entries of a vector share a cache line. */
enum { FIRST_SCATTERED_SEED = 1000 };

static int64_t draw_leading(trial *t, slot s, int64_t rows) {
    if (t->scale == DISTINCT) return 13 + s;
    if (t->seed >= FIRST_SCATTERED_SEED) return larger(rows, 1) + draw_between(&t->random, 32, 40);
    return larger(rows, 1) + (one_in(&t->random, 2) ? 0 : draw_between(&t->random, 1, 5));
}

operand *add_matrix(trial *t, slot s, role role, int op, int64_t rows, int64_t cols) {
    operand *o = add_operand(t, s, role, FULL, op ? cols : rows, op ? rows : cols);
    if (has_trait(t, BANDED)) {
        o->storage = BAND;
        o->below = t->kl;
        o->above = t->ku;
    }
    o->step = draw_leading(t, s, o->storage == BAND ? t->kl + t->ku + 1 : o->rows);
    return o;
}

operand *add_half(trial *t, slot s, role role, int64_t order) {
    bool lower = t->uplo == CUBLAS_FILL_MODE_LOWER;
    t->kl = lower ? t->k : 0;
    t->ku = lower ? 0 : t->k;
    operand *o = add_matrix(t, s, role, CUBLAS_OP_N, order, order);
    *(lower ? &o->above : &o->below) = 0;
    if (has_trait(t, IS_PACKED)) o->storage = PACKED;
    return o;
}

operand *add_vector(trial *t, slot s, role role, int64_t length) {
    operand *o = add_operand(t, s, role, VECTOR, length, 1);
    generator *g = &t->random;
    o->step = t->scale == DISTINCT ? 2 + (s == Y) : one_in(g, 2) ? 1 : draw_between(g, 1, 3);
    if (t->seed >= FIRST_SCATTERED_SEED) o->step += 32;
    if (!has_trait(t, FORWARD_ONLY) && one_in(g, 4)) o->step = -o->step;
    return o;
}

operand *add_scalars(trial *t, slot s, role role, cudaDataType type, int64_t length) {
    operand *o = add_operand(t, s, role, CONTIGUOUS, length, 1);
    o->type = type;
    o->batching = ONE_ARRAY;
    o->entries = 1;
    o->on_host = !t->device_scalars;
    o->contents = role == INPUT ? GIVEN : UNREAD;
    return o;
}

static void add_factor(trial *t, slot s, bool real, value factor) {
    cudaDataType type = real ? facts_of(t->scalar)->real : t->scalar;
    operand *o = add_scalars(t, s, INPUT, type, t->export->grouped ? 2 : 1);
    o->given[0] = o->given[1] = factor;
}

void add_alpha(trial *t, slot one, slot other) {
    add_factor(t, ALPHA, has_trait(t, REAL_ALPHA), t->alpha);
    if (t->alpha == 0) t->operands[one].contents = t->operands[other].contents = UNREAD;
}

void add_beta(trial *t, slot scaled) {
    add_factor(t, BETA, has_trait(t, REAL_BETA), t->beta);
    if (t->beta == 0) t->operands[scaled].contents = UNREAD;
}
