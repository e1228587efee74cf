/* Operands are cut from one random sequence, so that gigabytes fill at the machine's own speed and
 * the host still knows every entry. */
#include "cli/measure/problem.h"

#include <stdlib.h>

/* A prime, so that no leading dimension meets it; longer than the tall cases' columns. */
enum { PERIOD = 33554393, DATA_OPTIONS = CONSTANT | TINY | NONFINITE };

static struct {
    element_type type;
    unsigned options;
    int64_t length;
    char *values;
} sequence;

static double random_part(uint64_t place, unsigned options) {
    uint64_t bits = scrambled(place);
    double uniform = (double)(bits >> 11) * 0x1p-52 - 1;
    if (options & TINY && bits % 1000 == 0) return ldexp(uniform, -115);
    if (options & NONFINITE && bits % 1000000 == 1) return uniform > 0 ? INFINITY : NAN;
    return options & CONSTANT ? (double)(1 + place % 2) : uniform;
}

static void generate_part(void *unused, int part, int64_t first, int64_t end) {
    (void)unused;
    (void)part;
    for (int64_t i = first; i < end; i++)
        write_element(sequence.type, sequence.values + i * element_size(sequence.type),
                      (number){random_part(2 * i, sequence.options),
                               random_part(2 * i + 1, sequence.options)});
}

static void generate_sequence(element_type type, unsigned options, int64_t length) {
    if (sequence.type == type && sequence.options == options && sequence.length >= length) return;
    free(sequence.values);
    sequence.type = type;
    sequence.options = options;
    sequence.length = length;
    sequence.values = malloc((size_t)(length * element_size(type)));
    if (!sequence.values) give_up("the host is out of memory");
    in_parts(length, generate_part, NULL);
}

number entry_before(const array *x, int64_t i, int64_t j) {
    const matrix *m = &x->view;
    if (x->is_identity || (i == j && x->diagonal != 0))
        return (number){i == j ? x->diagonal : 0, 0};
    bool stored = is_stored(m, i, j);
    if (!stored && m->structure == GENERAL) return (number){0, 0};
    int64_t place = x->phase + (stored ? stored_index(m, i, j) : stored_index(m, j, i));
    number v = read_element(m->type, sequence.values + place % PERIOD * element_size(m->type));
    return (number){v.re, m->conjugated ? -v.im : v.im};
}

void fill_array(const problem *p, const array *x) {
    const matrix *m = &x->view;
    int64_t size = element_size(m->type);
    char *to = m->address, entry[sizeof(number)] = {0};
    if (x->is_identity) copy_memory(to, entry, size);
    for (int64_t done = x->is_identity, count; done < x->elements; done += count) {
        int64_t place = (x->phase + done) % PERIOD;
        count = smaller(x->elements - done, x->is_identity ? done : PERIOD - place);
        copy_memory(to + done * size, x->is_identity ? to : p->sequence + place * size,
                    count * size);
    }
    write_element(m->type, entry, (number){x->diagonal, 0});
    if (x->diagonal != 0)
        scatter(to, (m->row_stride + m->col_stride) * size, entry, size, smaller(m->rows, m->cols));
}

static array dense(element_type type, int op, int64_t rows, int64_t cols) {
    matrix m = op ? transposed(column_major(type, NULL, cols, rows, cols))
                  : column_major(type, NULL, rows, cols, rows);
    return (array){.view = op == 2 ? conjugated(m) : m, .elements = rows * cols};
}

static array identity(element_type type, int op, int64_t rows, int64_t cols) {
    array x = dense(type, op, rows, cols);
    x.is_identity = true;
    x.diagonal = 1;
    return x;
}

/* The shapes of the operands, all dense so far. */
static problem outline(const bench_case *w) {
    int64_t m = w->m ? w->m : w->n, n = w->n, k = w->k;
    int of_a = w->transa;
    switch (w->routine) {
    case GEMM:
    case SYRK: break;
    case SYMM:
    case TRMM:
    case TRSM:
    case INVERSE: k = m; break;
    case GEMV:
        k = of_a ? w->m : w->n;
        m = of_a ? w->n : w->m;
        n = 1;
        break;
    case GER:
    case SYR: k = 1; break;
    default:
        k = w->routine >= AXPY && w->routine < DOT ? 1 : n;
        n = 1;
        if (w->routine >= DOT) {
            m = 1;
            of_a = 1;
        }
    }
    if (w->routine == SYRK) of_a = of_a != 0;
    return (problem){.what = *w,
                     .a = dense(w->type, of_a, m, k),
                     .b = dense(w->type, w->transb, k, n),
                     .c = dense(w->type, 0, m, n)};
}

static void give_structure(problem *p) {
    const bench_case *w = &p->what;
    matrix *a = &p->a.view;
    case_routine r = w->routine;
    p->solves = r == TRSM || r == TRSV || r == INVERSE;
    p->in_place = r == TRSM || r == TRSV || r == TRMV;
    p->beta = r == GER || r == SYR || r == AXPY;
    if (r == SYMM || r == SYMV || r == SPMV) {
        if (r == SPMV) *a = packed(w->type, NULL, w->n, LOWER);
        *a = mirrored(*a, LOWER, SYMMETRIC);
    }
    if (p->in_place || r == TRMM) *a = triangle(*a, w->transa ? UPPER : LOWER);
    if (r == TRSM || r == TRSV) p->a.diagonal = 4 * ceil(sqrt((double)a->rows));
    if (r == GBMV) {
        matrix band = banded(column_major(w->type, NULL, w->n, w->n, 2 * w->k + 1), w->k, w->k);
        *a = w->transa == 2 ? adjoint(band) : w->transa ? transposed(band) : band;
        p->a.elements = w->n * (2 * w->k + 1);
    }
    if (r == SYRK || r == SYR) p->c.view = triangle(p->c.view, LOWER);
    if (w->options & IDENTITY || r == INVERSE || r == COPY || r == SWAP)
        p->b = identity(w->type, w->transb, p->b.view.rows, p->b.view.cols);
}

static double stored_share(const matrix *m) { return m->above == 0 || m->below == 0 ? 0.5 : 1; }

static void count_work(problem *p, bool b_is_a) {
    case_routine r = p->what.routine;
    double a = (double)p->a.elements * stored_share(&p->a.view),
           c = (double)p->c.elements * stored_share(&p->c.view);
    double terms = (p->a.view.structure == GENERAL ? a : 2 * a) * (double)p->c.view.cols *
                   stored_share(&p->c.view);
    p->flops = terms * (is_complex(p->what.type) ? 8 : 2);
    double b = b_is_a || r == INVERSE ? 0 : (double)p->b.elements;
    p->bytes =
        ((r == SWAP ? 2 : 1) * (a + c) + b + p->beta * c) * (double)element_size(p->what.type);
}

static void place(problem *p, array *x) {
    int64_t size = element_size(p->what.type), shift = p->what.options & MISALIGNED ? size : 0;
    x->view.address = take_memory(x->elements * size + shift) + shift;
    fill_array(p, x);
}

/* The entries lie side by side. The view is of the last, which is the one that is checked. */
static void make_batch(array *x, int64_t batch) {
    if (x->is_identity) return;
    x->view.batch_stride = x->elements;
    x->view.offset = (batch - 1) * x->elements;
    x->elements *= batch;
}

static void prepare_inverse(problem *p) {
    int64_t batch = larger(1, p->what.batch), bytes = 2 * batch * (int64_t)sizeof(void *);
    char **table = (char **)zeroed((size_t)bytes);
    for (int64_t i = 0; i < batch; i++) {
        table[i] = batch_address(&p->a.view, i);
        table[batch + i] = batch_address(&p->c.view, i);
    }
    p->pointers = (void **)take_memory(bytes);
    copy_memory((void *)p->pointers, (void *)table, bytes);
    wait_for_work();
    free((void *)table);
    p->info = (int *)take_memory(batch * (p->what.n + 1) * (int64_t)sizeof(int));
    p->pivots = p->info + batch;
}

problem make_problem(const bench_case *what) {
    problem p = outline(what);
    give_structure(&p);
    if (what->batch) {
        make_batch(&p.a, what->batch);
        make_batch(&p.b, what->batch);
        make_batch(&p.c, what->batch);
    }
    case_routine r = what->routine;
    bool b_is_a = what->options & B_IS_A || r == SYRK || r == SYR || r >= NRM2;
    count_work(&p, b_is_a);
    if (p.bytes > free_bytes())
        give_up("this case needs %.3g GB, and %.3g GB are free", p.bytes / 1e9, free_bytes() / 1e9);

    p.b.phase = b_is_a ? 0 : smaller(p.a.elements, PERIOD / 2 + 12345);
    p.c.phase = p.in_place ? p.b.phase : r == SCAL ? 0 : 101;
    int64_t length = smaller(PERIOD, p.a.elements + p.b.elements + p.c.elements + p.c.phase);
    generate_sequence(what->type, what->options & DATA_OPTIONS, length);
    p.sequence = on_gpu ? take_memory(length * element_size(what->type)) : sequence.values;
    if (on_gpu) copy_memory(p.sequence, sequence.values, length * element_size(what->type));

    place(&p, &p.a);
    place(&p, &p.c);
    if (b_is_a && r != GEMM) p.b.view = r == NRM2 ? adjoint(p.a.view) : transposed(p.a.view);
    if (b_is_a)
        p.b.view.address = p.a.view.address;
    else
        place(&p, &p.b);
    if (r == INVERSE) prepare_inverse(&p);
    wait_for_work();
    return p;
}

void refresh(const problem *p) {
    case_routine r = p->what.routine;
    if (r == INVERSE || r == SWAP) fill_array(p, &p->a);
    if (p->in_place || p->beta != 0 || r == SCAL) fill_array(p, &p->c);
}
