#include "cuda/plan/gemm/memo.h"

#include <stdatomic.h>
#include <string.h>

/* Mum, from Makarov's hash of that name: both halves of a wide product. */
static uint64_t mixed(uint64_t hash, int64_t first, int64_t second) {
    __extension__ unsigned __int128 product =
        (unsigned __int128)(hash ^ (uint64_t)first ^ 0xA0761D6478BD642F) *
        ((uint64_t)second ^ 0xE7037ED1A0B428DB);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t hash_of(const matrix *m) {
    enum { ALIGNMENT = 32 };
    uintptr_t first =
        (uintptr_t)m->address +
        (uintptr_t)(stored_index(m, m->first_row, m->first_col) * element_size(m->type));
    int64_t kind = m->type | m->structure << 8 | (m->row_growth + 1) << 12 |
                   (m->col_growth + 1) << 16 | m->indirect << 20 | m->conjugated << 21 |
                   m->unit_diagonal << 22 | (int64_t)(first % ALIGNMENT) << 24;
    uint64_t hash = mixed(mixed(mixed(0, kind, m->batch_stride), m->rows, m->cols), m->row_stride,
                          m->col_stride);
    return is_dense(m) ? hash
                       : mixed(mixed(hash, m->below, m->above), m->first_row - m->first_col, 0);
}

static uint64_t hash_of_fusion(const gemm *g) {
    const fused_op *f = g->fused;
    const epilogue_op *e = &f->epilogue;
    int64_t kind = f->a_format | f->b_format << 4 | e->activation << 8 | !e->amax << 12 |
                   !e->aux_amax << 13 | g->is_transposed << 14 | g->is_part << 17 |
                   has_block_scales(f) << 15 | d_can_hold_sums(e, g->op.compute) << 16 |
                   f->scales[0].line_shift << 20 | f->scales[1].line_shift << 24;
    uint64_t hash = mixed(0, kind, 0);
    for (int i = 0; i < EPILOGUE_OPERANDS; i++) {
        const matrix *m = &e->with[i];
        if (!m->address) continue;
        hash =
            mixed(hash, i | !m->row_stride << 8 | !m->col_stride << 9, m->type | e->format[i] << 8);
    }
    const matrix *c = &e->with[EPILOGUE_C];
    return c->address ? mixed(hash, (int64_t)hash_of(c), e->beta == 0) : hash;
}

static int64_t kind_of(scalar s) {
    return s.address ? 4 + s.type : s.value.im != 0 ? 3 : s.value.re == 0 ? 2 : s.value.re == 1;
}

uint64_t key_of(const planner *planner, const gemm *g) {
    const product_op *op = &g->op;
    const emulation_rules *e = &planner->emulation;
    int emulation =
        e->allows_fp16x3 | e->allows_bf16x6 << 1 | e->allows_moduli << 2 | e->is_eager << 3;
    int64_t kind = op->compute | op->precision << 4 | b_mirrors_a(op) << 8 | op->is_invariant << 9 |
                   g->is_copied << 10 | g->is_remainder << 11 | emulation << 12 |
                   kind_of(op->alpha) << 16 | kind_of(op->beta) << 24 |
                   (int64_t)planner->gpu->sms << 32 | (int64_t)g->one_pass << 60 |
                   (int64_t)must_skip_zeros(g) << 62;
    uint64_t hash =
        mixed(mixed(planner->gpu->identity, kind, op->batch), scratch_left(planner->scratch),
              g->fused ? (int64_t)hash_of_fusion(g) : 0);
    const triangular_operand *t = &g->copied_triangle;
    if (t->place) hash = mixed(hash, t->place | t->ends_at_diagonal << 2, t->diagonal);
    return mixed(mixed(hash, (int64_t)hash_of(&op->a), (int64_t)hash_of(&op->b)),
                 (int64_t)hash_of(&op->c), 0);
}

/* A slot holds the choice, and its exclusive or with the key. Two writers' halves then match no
 * key, so it needs no lock: Hyatt and Mann, ICGA Journal 25(1). */
enum { SLOTS = 8192 };
static struct {
    _Atomic uint64_t check, choice;
} slots[SLOTS];
_Static_assert(sizeof(choice) == sizeof(uint64_t), "a choice is one word");

bool recall(uint64_t key, choice *found) {
    uint64_t word = atomic_load_explicit(&slots[key % SLOTS].choice, memory_order_relaxed);
    memcpy(found, &word, sizeof word);
    return (atomic_load_explicit(&slots[key % SLOTS].check, memory_order_relaxed) ^ word) == key;
}

void remember(uint64_t key, choice made) {
    uint64_t word;
    memcpy(&word, &made, sizeof word);
    atomic_store_explicit(&slots[key % SLOTS].choice, word, memory_order_relaxed);
    atomic_store_explicit(&slots[key % SLOTS].check, word ^ key, memory_order_relaxed);
}
