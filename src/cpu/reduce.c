#include "cpu/cpu.h"
#include "cpu/runs.h"

static void add_square(tally *t, double part) {
    bool tiny = fabs(part)<1 / norm_limit(F64), huge = fabs(part)> norm_limit(F64);
    part *= tiny ? norm_scale(F64) : huge ? 1 / norm_scale(F64) : 1;
    t->at[tiny ? 1 : huge ? 2 : 0] += part * part;
}

static tally tally_of_run(const reduce_op *op, int64_t i, int64_t count) {
    number x[RUN], y[RUN];
    read_run(&op->x, op->x.address, i, 0, count, x);
    if (op->kind == DOT) read_run(&op->y, op->y.address, i, 0, count, y);
    tally t = empty_tally(op->kind);
    for (int64_t e = 0; e < count; e++) {
        double size = fabs(x[e].re) + fabs(x[e].im);
        if (op->kind == DOT) {
            number term = product_of(x[e], y[e]);
            t.at[0] += term.re;
            t.at[1] += term.im;
        } else if (op->kind == ABSOLUTE_SUM) {
            t.at[0] += size;
        } else if (op->kind == NORM) {
            add_square(&t, x[e].re);
            add_square(&t, x[e].im);
        } else {
            /* Ties are judged in the vector's own precision, as on the GPU. */
            if (op->compute == C32) size = (float)size;
            t = joined(op->kind, t,
                       (tally){{op->kind == INDEX_OF_MAX ? size : -size, (double)(i + e)}});
        }
    }
    return t;
}

bool cpu_reduce(call *call, const reduce_op *op) {
    const int64_t segment = (int64_t)RUN * 1024;
    if (call->rehearsing) return true;
    tally total = empty_tally(op->kind);
    for (int64_t first = 0; first < op->x.rows; first += segment) {
        int64_t end = smaller(first + segment, op->x.rows);
        tally part = empty_tally(op->kind);
        for (int64_t i = first; i < end; i += RUN)
            part = joined(op->kind, part, tally_of_run(op, i, smaller(RUN, end - i)));
        total = joined(op->kind, total, part);
    }
    write_element(op->result_type, op->result, result_of_tally(op->kind, F64, total));
    return true;
}
