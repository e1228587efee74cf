/* Weighing every method takes longer than a small product does, and programs repeat their shapes.
 * So each thread remembers its recent choices, under everything that they can depend on. */
#include "cuda/plan/gemm/methods.h"

#include <string.h>

enum { REMEMBERED = 64, ALIGNMENT = 16, MATRIX_WORDS = 9, OTHER_WORDS = 7 };

typedef struct {
    int64_t words[3 * MATRIX_WORDS + OTHER_WORDS];
} question;

static int64_t *describe(int64_t *words, const matrix *m) {
    int64_t kind = m->type | m->structure << 8 | (m->row_growth + 1) << 12 |
                   (m->col_growth + 1) << 16 | m->indirect << 20 | m->conjugated << 21 |
                   m->unit_diagonal << 22;
    uintptr_t first =
        (uintptr_t)(stored_index(m, m->first_row, m->first_col) * element_size(m->type));
    int64_t alignment = (int64_t)(((uintptr_t)m->address + first) % ALIGNMENT) << 24;
    const int64_t all[MATRIX_WORDS] = {kind | alignment,
                                       m->batch_stride,
                                       m->rows,
                                       m->cols,
                                       is_dense(m) ? 0 : m->first_row - m->first_col,
                                       m->row_stride,
                                       m->col_stride,
                                       m->below,
                                       m->above};
    return (int64_t *)memcpy(words, all, sizeof all) + MATRIX_WORDS;
}

static question question_of(const planner *planner, const product_op *op, option_seconds *seconds) {
    const gpu *gpu = planner->gpu;
    const int64_t others[OTHER_WORDS] = {
        (intptr_t)seconds,
        op->batch,
        op->compute | op->precision << 8 | b_mirrors_a(op) << 12 | planner->hopper << 13 |
            gpu->capability << 14 | (int64_t)gpu->fp64_ratio << 32 | (int64_t)gpu->sms << 48,
        scratch_left(planner->scratch),
        gpu->shared_per_block | (int64_t)gpu->shared_per_sm << 32,
        (int64_t)gpu->clock_hz,
        (int64_t)gpu->memory_bytes_per_s};
    question q;
    memcpy(describe(describe(describe(q.words, &op->a), &op->b), &op->c), others, sizeof others);
    return q;
}

int quickest(const planner *planner, const product_op *op, option_seconds *seconds, int count) {
    typedef struct {
        uint64_t hashes[REMEMBERED];
        question asked[REMEMBERED];
        int answers[REMEMBERED];
        unsigned count, latest;
    } choices;
    static _Thread_local choices of_thread;
    choices *recent = &of_thread;
    question q = question_of(planner, op, seconds);
    /* A call asks twice: in its rehearsal, and in its run. */
    if (memcmp(&recent->asked[recent->latest], &q, sizeof q) == 0)
        return recent->answers[recent->latest];
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(q.words); i++) hash = 33 * hash + (uint64_t)q.words[i];
    for (unsigned age = 1; age <= REMEMBERED; age++) {
        unsigned slot = (recent->count - age) % REMEMBERED;
        if (recent->hashes[slot] == hash && memcmp(&recent->asked[slot], &q, sizeof q) == 0)
            return recent->answers[recent->latest = slot];
    }

    int best = 0;
    double least = INFINITY;
    for (int option = 0; option < count; option++) {
        double time = seconds(planner, op, option);
        if (time < least) {
            least = time;
            best = option;
        }
    }
    unsigned slot = recent->latest = recent->count++ % REMEMBERED;
    recent->hashes[slot] = hash;
    recent->asked[slot] = q;
    recent->answers[slot] = best;
    return best;
}
