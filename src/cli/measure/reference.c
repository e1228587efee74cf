/* Checks an answer on the host, in long double. */
#include "cli/measure/problem.h"

#include <stdlib.h>

enum { WIDEST_SAMPLE = 32, SAMPLE_TERMS = 20000000 };

typedef struct {
    long double re, im;
} exact;

static void add_product(exact *sum, number x, number y) {
    sum->re += (long double)x.re * y.re - (long double)x.im * y.im;
    sum->im += (long double)x.re * y.im + (long double)x.im * y.re;
}

static double square_of(number x) { return x.re * x.re + x.im * x.im; }
static double magnitude_of(number x) { return fabs(x.re) + fabs(x.im); }

static number fetched(element_type type, const void *address) {
    char bytes[sizeof(number)];
    copy_memory(bytes, address, element_size(type));
    wait_for_work();
    return read_element(type, bytes);
}

static char *address_in_c(const problem *p, int64_t i, int64_t j) {
    return (char *)p->c.view.address + stored_index(&p->c.view, i, j) * element_size(p->what.type);
}

/* Evenly spread, with both ends. */
static int64_t sampled(int64_t index, int64_t count, int64_t total) {
    return count > 1 ? index * (total - 1) / (count - 1) : 0;
}

typedef struct {
    const problem *problem;
    int64_t rows, cols, row_at[WIDEST_SAMPLE], col_at[WIDEST_SAMPLE];
    exact sums[PARTS][WIDEST_SAMPLE * WIDEST_SAMPLE];
} sample;

static void sum_sample(void *shared, int part, int64_t first, int64_t end) {
    sample *s = shared;
    for (int64_t k = first; k < end; k++) {
        number column[WIDEST_SAMPLE];
        for (int64_t i = 0; i < s->rows; i++)
            column[i] = entry_before(&s->problem->a, s->row_at[i], k);
        for (int64_t j = 0; j < s->cols; j++) {
            number weight = entry_before(&s->problem->b, k, s->col_at[j]);
            for (int64_t i = 0; i < s->rows; i++)
                add_product(&s->sums[part][j * s->rows + i], column[i], weight);
        }
    }
}

static double product_error(const problem *p) {
    const matrix *c = &p->c.view;
    int64_t depth = p->a.view.cols,
            side = clamp((int64_t)sqrt(SAMPLE_TERMS / (double)depth), 3, WIDEST_SAMPLE);
    static sample s;
    s = (sample){.problem = p, .rows = smaller(side, c->rows), .cols = smaller(side, c->cols)};
    for (int64_t i = 0; i < side; i++) {
        s.row_at[i] = sampled(i, s.rows, c->rows);
        s.col_at[i] = sampled(i, s.cols, c->cols);
    }
    in_parts(depth, sum_sample, &s);

    long double wrong = 0, size = 0;
    for (int64_t place = 0; place < s.rows * s.cols; place++) {
        int64_t i = s.row_at[place % s.rows], j = s.col_at[place / s.rows];
        if (!is_stored(c, i, j)) continue;
        exact right = {0, 0};
        for (int part = 0; part < PARTS; part++) {
            right.re += s.sums[part][place].re;
            right.im += s.sums[part][place].im;
        }
        if (p->beta != 0) add_product(&right, entry_before(&p->c, i, j), (number){p->beta, 0});
        bool is_norm = p->what.routine == NRM2;
        number got = fetched(is_norm ? real_type(c->type) : c->type, address_in_c(p, i, j));
        if (is_norm) right.re = sqrtl(right.re);
        if (!isfinite(right.re + right.im) && !isfinite(got.re + got.im)) continue;
        wrong += powl(got.re - right.re, 2) + powl(got.im - right.im, 2);
        size += right.re * right.re + right.im * right.im;
    }
    return wrong == 0 ? 0 : (double)sqrtl(wrong / size);
}

/* |A X - B| over the root of the sum of the squares of its terms. */
static double residual(const problem *p) {
    element_type type = p->what.type;
    int64_t n = p->c.view.rows, rows = smaller(n, 256), cols = smaller(p->c.view.cols, 8);
    char *solution = malloc((size_t)(n * element_size(type)));
    long double wrong = 0, size = 0;
    for (int64_t s = 0; s < cols; s++) {
        int64_t j = sampled(s, cols, p->c.view.cols);
        copy_memory(solution, address_in_c(p, 0, j), n * element_size(type));
        wait_for_work();
        for (int64_t r = 0; r < rows; r++) {
            int64_t i = sampled(r, rows, n);
            exact sum = {0, 0};
            add_product(&sum, entry_before(&p->b, i, j), (number){-1, 0});
            for (int64_t k = 0; k < n; k++) {
                number a = entry_before(&p->a, i, k),
                       x = read_element(type, solution + k * element_size(type));
                add_product(&sum, a, x);
                size += square_of(a) * square_of(x);
            }
            wrong += sum.re * sum.re + sum.im * sum.im;
        }
    }
    free(solution);
    /* An LU factorisation's own error grows about as fast as n. */
    return (double)sqrtl(wrong / size / (p->what.routine == INVERSE ? n : 1));
}

typedef struct {
    const array *x;
    long double sum[PARTS];
    double most[PARTS];
} magnitudes;

static void add_magnitudes(void *shared, int part, int64_t first, int64_t end) {
    magnitudes *m = shared;
    long double sum = 0;
    double most = 0;
    for (int64_t k = first; k < end; k++) {
        double size = magnitude_of(entry_before(m->x, 0, k));
        sum += size;
        most = size > most ? size : most;
    }
    m->sum[part] = sum;
    m->most[part] = most;
}

static double magnitude_error(const problem *p) {
    magnitudes m = {.x = &p->a};
    in_parts(p->what.n, add_magnitudes, &m);
    long double sum = 0;
    double most = 0;
    for (int part = 0; part < PARTS; part++) {
        sum += m.sum[part];
        most = fmax(most, m.most[part]);
    }
    if (p->what.routine == ASUM)
        return (double)fabsl(fetched(real_type(p->what.type), p->c.view.address).re / sum - 1);
    int64_t place = (int64_t)fetched(I32, p->c.view.address).re;
    return place < 1 || place > p->what.n
               ? 1
               : 1 - magnitude_of(entry_before(&p->a, 0, place - 1)) / most;
}

double error_of(const problem *p) {
    return p->solves                 ? residual(p)
           : p->what.routine >= ASUM ? magnitude_error(p)
                                     : product_error(p);
}

uint64_t checksum_of(const problem *p) {
    enum { PIECES = 256, PIECE_WORDS = 1 << 16 };
    static uint32_t piece[PIECE_WORDS];
    int64_t words = p->c.elements * element_size(p->what.type) / 4;
    uint64_t sum = 0;
    for (int64_t first = 0; first < words; first += larger(PIECE_WORDS, words / PIECES)) {
        int64_t count = smaller(PIECE_WORDS, words - first);
        copy_memory(piece, (uint32_t *)p->c.view.address + first, 4 * count);
        wait_for_work();
        for (int64_t i = 0; i < count; i++) sum = sum * 0x100000001B3 + piece[i];
    }
    return sum;
}
