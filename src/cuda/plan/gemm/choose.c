/* The shape picks the kernel, whatever the routine's name. */
#include "cuda/plan/gemm/common/epilogue.h"
#include "cuda/plan/gemm/families.h"
#include "cuda/plan/gemm/memo.h"
#include "cuda/plan/operations.h"

#include <string.h>

#define ADDRESS(name) &name##_family,
static const gemm_family *const families[] = {VECTOR_FAMILIES(ADDRESS) MATRIX_FAMILIES(ADDRESS)};
#undef ADDRESS

struct chooser {
    const gpu *gpu;
    const gemm *g;
    int family;
    int only_variant;
    candidate_listener *listener;
    void *listener_data;

    candidate next; /* its launches are kept only for a listener */
    bool is_asymmetric;
    wave_shape waves;

    bool prefers_emulation;
    choice best;
    double best_rank;
    wave_shape best_waves;
    cut_kind cut;
};

static void add_rated(chooser *c, const rated_launch *launch) {
    if (c->next.launch_count < MOST_RATED_LAUNCHES)
        c->next.launches[c->next.launch_count] = *launch;
    c->next.launch_count++;
}

void add_launch(chooser *c, const counts *launch) {
    const gpu *gpu = c->gpu;
    rated_launch rated = {.class = launch->class, .times = 1};
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        rated.seconds[kind] = (float)(launch->of[kind] * gpu->seconds_per[kind]);
    rated.seconds[MEMORY_BYTES] = rated.seconds[READ_BYTES] + rated.seconds[WRITTEN_BYTES];
    rated.seconds[FIRST_BYTES] =
        fminf(rated.seconds[MEMORY_BYTES], (float)gpu->seconds_per[LAUNCHES]);
    rated.seconds[TENSOR_OPERATIONS] /= (float)gpu->lanes[launch->tensor_unit];
    rated.seconds[MEAN_OPERATIONS] /= (float)gpu->lanes[launch->tensor_unit];
    rated.seconds[PLAIN_OPERATIONS] /= (float)gpu->lanes[launch->plain_unit];
    c->next.seconds += priced_seconds(gpu->prices, &rated);
    if (c->listener) add_rated(c, &rated);
}

void add_asymmetry(chooser *c) { c->is_asymmetric = true; }
void add_waves(chooser *c, wave_shape waves) { c->waves = waves; }

bool is_wanted(const chooser *c, int variant) {
    return c->only_variant == ANY_VARIANT || c->only_variant == variant;
}

void offer(chooser *c, int variant) {
    c->next.family = families[c->family]->name;
    c->next.variant = variant;
    if (isfinite(c->next.seconds) && is_wanted(c, variant)) {
        double rank = rank_of(c->g, c->family, variant, c->next.seconds);
        if (c->prefers_emulation && families[c->family]->is_emulation) rank -= 1e6;
        if (rank < c->best_rank) {
            c->best = (choice){(float)c->next.seconds, (unsigned)c->family, c->is_asymmetric,
                               (unsigned)variant};
            c->best_rank = rank;
            c->best_waves = c->waves;
        }
        if (c->listener) c->listener(c->listener_data, &c->next);
    }
    c->next.seconds = 0;
    c->next.launch_count = 0;
    c->is_asymmetric = false;
    c->waves = (wave_shape){0};
}

bool is_hopeless(const chooser *c, double least_seconds) {
    /* A listener fits prices, so it must also hear of those that today's prices misjudge. */
    return c->only_variant == ANY_VARIANT &&
           least_seconds > c->best.seconds * hopeless_ratio * (c->listener ? 2 : 1);
}

void ask_for_cut(chooser *c, cut_kind cut) {
    if (c->cut == NO_CUT) c->cut = cut;
}

cut_kind cut_asked_for(const chooser *c) { return c->cut; }
wave_shape best_waves(const chooser *c) { return c->best_waves; }
double best_seconds(const chooser *c) { return c->best.seconds; }

static bool may_serve(const gemm_family *family, const gemm *g) {
    return (family->fuses || !g->fused) && (family->is_invariant || !g->op.is_invariant) &&
           (family->skips_zeros || !must_skip_zeros(g)) && !(g->one_pass & ~family->one_pass_kinds);
}

static choice best_of_all(const planner *planner, const gemm *g, candidate_listener *listener,
                          void *data) {
    chooser c = {planner->gpu,
                 g,
                 0,
                 ANY_VARIANT,
                 listener,
                 data,
                 .prefers_emulation = planner->emulation.is_eager,
                 .best.seconds = INFINITY,
                 .best_rank = INFINITY};
    bool has_zeros_to_skip =
        (!is_dense(&g->op.a) || !is_dense(&g->op.b)) && smaller(g->op.c.rows, g->op.c.cols) == 1;
    for (; c.family < (int)COUNT_OF(families); c.family++) {
        if (may_serve(families[c.family], g)) families[c.family]->offer(&c, planner, g);
        if (families[c.family] == &direct_family && has_zeros_to_skip && isfinite(c.best.seconds))
            break;
    }
    return c.best;
}

static choice best_choice(const planner *planner, const gemm *g) {
    uint64_t key = key_of(planner, g);
    choice best;
    if (recall(key, &best)) return best;
    best = best_of_all(planner, g, NULL, NULL);
    remember(key, best);
    return best;
}

typedef struct {
    const char *family;
    int variant;
    chooser *whole;
    choice found;
} search;

static bool is_sought(const search *s, const candidate *offered) {
    return strcmp(offered->family, s->family) == 0 &&
           (s->variant == ANY_VARIANT || offered->variant == s->variant);
}

static void copy_launches(void *data, const candidate *offered) {
    const search *s = data;
    if (!is_sought(s, offered)) return;
    for (int i = 0; i < offered->launch_count; i++)
        add_rated(s->whole, &offered->launches[i % MOST_RATED_LAUNCHES]);
}

void add_product(chooser *c, const planner *planner, const gemm *part) {
    choice best = best_choice(planner, part);
    c->next.seconds += best.seconds;
    c->is_asymmetric |= best.is_asymmetric;
    if (!c->listener || isinf(best.seconds)) return;
    /* A cut's parts may be cut again, and listing them all would take exponential time. */
    if (families[best.family] == &cut_family)
        c->next.launch_count = MOST_RATED_LAUNCHES + 1;
    else
        best_of_all(planner, part, copy_launches,
                    &(search){families[best.family]->name, best.variant, .whole = c});
}

static steering *steered;

void ballast_steer(steering *how) { steered = how; }
static bool is_steered(void) { return steered && steered->family; }

static void keep_quickest(void *data, const candidate *offered) {
    search *s = data;
    if (!is_sought(s, offered) || offered->seconds >= s->found.seconds) return;
    s->found = (choice){.seconds = (float)offered->seconds, .variant = (unsigned)offered->variant};
    while (families[s->found.family]->name != offered->family) s->found.family++;
}

/* A variant is sought among its own family's, which is quicker. A cut depends on the others'
 * offers. */
static choice steered_choice(const planner *planner, const gemm *g) {
    search s = {steered->family, steered->variant, .found.seconds = INFINITY};
    chooser c = {planner->gpu, g, 0, s.variant, .best.seconds = INFINITY, .best_rank = INFINITY};
    for (; c.family < (int)COUNT_OF(families); c.family++) {
        const gemm_family *family = families[c.family];
        if (strcmp(family->name, s.family) != 0 || !may_serve(family, g)) continue;
        if (family == &cut_family) {
            best_of_all(planner, g, keep_quickest, &s);
        } else {
            family->offer(&c, planner, g);
            s.found = c.best;
        }
    }
    return isfinite(s.found.seconds) ? s.found : best_choice(planner, g);
}

static choice choice_for_whole(const planner *planner, const gemm *g) {
    return is_steered() ? steered_choice(planner, g) : best_choice(planner, g);
}

void plan_gemm(planner *planner, const gemm *g) {
    int64_t held = planner->scratch->used;
    choice best = best_choice(planner, g);
    families[best.family]->plan(planner, g, best.variant);
    planner->scratch->used = held;
}

static bool plan_whole(planner *planner, const gemm *g) {
    if (steered && steered->list) {
        best_of_all(planner, g, steered->list, steered->data);
        steered->list = NULL;
        return planner->stopped = true;
    }
    choice best = choice_for_whole(planner, g);
    if (isinf(best.seconds) || families[best.family] == &unfused_family ||
        (g->fused && best.is_asymmetric && is_gram(&g->op) && !is_float8(g->fused->a_format)))
        return false;
    families[best.family]->plan(planner, g, best.variant);
    return true;
}

bool plan_product(planner *planner, const product_op *op) {
    gemm g = {.op = *op};
    if (plan_whole(planner, &g) || !op->is_invariant) return true;
    g.op.is_invariant = false;
    planner->gave_up_invariance = true;
    plan_whole(planner, &g);
    return true;
}

static double seconds_in_two_passes(const planner *planner, const one_pass_op *op) {
    chooser apart = {.gpu = planner->gpu};
    gemm first = plain_gemm(op->product);
    counts copy = copy_counts(planner->gpu, &first.op.c, &first.op.c, first.op.batch);
    add_product(&apart, planner, &first);
    op->kind == OVERWRITES_B ? add_launch(&apart, &copy) : add_product(&apart, planner, &first);
    return apart.next.seconds;
}

bool plan_one_pass_product(planner *planner, const one_pass_op *op) {
    gemm g = {.op = op->product, .one_pass = op->kind};
    choice together = choice_for_whole(planner, &g);
    if (isinf(together.seconds)) return false;
    bool is_forced = is_steered() && strcmp(families[together.family]->name, steered->family) == 0;
    /* The shortest calls need not spend the time to compare. */
    if (!is_forced && together.seconds > 2 * planner->gpu->seconds_per[LAUNCHES] &&
        together.seconds >= seconds_in_two_passes(planner, op))
        return false;
    families[together.family]->plan(planner, &g, together.variant);
    return true;
}

bool plan_fused_product(planner *planner, const fused_op *op) {
    /* Kernels write columns fastest, but a mask's bytes hold rows. */
    bool by_rows = has_c_by_rows(&op->product) && op->epilogue.format[EPILOGUE_AUX] != BIT_MASK;
    gemm g = {by_rows ? transposed_product(&op->product) : op->product, op,
              .is_transposed = by_rows};
    return can_fuse(&g) && plan_whole(planner, &g);
}

gram_method choose_gram_method(const planner *planner, const product_op *op) {
    gemm g = plain_gemm(*op);
    choice whole = best_choice(planner, &g);
    /* Which half a sum lies in can depend on the other entries. */
    if (op->is_invariant) return whole.is_asymmetric ? GRAM_WHOLE : GRAM_AS_IT_IS;
    g.op.c = triangle(op->c, LOWER);
    double half = best_choice(planner, &g).seconds;
    if (whole.is_asymmetric) return half < whole.seconds ? GRAM_LOWER_HALF : GRAM_WHOLE;
    chooser mirror = {.gpu = planner->gpu};
    counts pass = copy_counts(planner->gpu, &op->c, &op->c, op->batch);
    add_launch(&mirror, &pass);
    return half + mirror.next.seconds < whole.seconds ? GRAM_LOWER_HALF : GRAM_AS_IT_IS;
}
