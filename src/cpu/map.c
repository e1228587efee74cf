#include "cpu/cpu.h"
#include "cpu/runs.h"

/* z = a x + b y, and for the kinds that update x too, x = c x + d y. */
typedef struct {
    map_kind kind;
    number a, b, c, d;
    bool reads_x, reads_y, changes;
} rule;

static rule rule_of(const map_op *op) {
    number alpha = value_of(&op->alpha), beta = value_of(&op->beta);
    rule r = {op->kind, alpha, beta, alpha, beta, uses_x(op->kind), uses_y(op->kind), true};
    if (r.kind == MAP_COMBINE) {
        r.reads_x = !is_zero(alpha);
        r.reads_y = !is_zero(beta);
    }
    if (r.kind == MAP_ROTATE) {
        r.a = (number){-beta.re, beta.im};
        r.b = alpha;
    }
    if (r.kind == MAP_ROTATE_MODIFIED) {
        double h[4];
        for (int i = 0; i < 4; i++) h[i] = value_of(&op->param[i + 1]).re;
        r.changes = complete_modified_rotation(value_of(&op->param[0]).re, h);
        r.c.re = h[0];
        r.a.re = h[1];
        r.d.re = h[2];
        r.b.re = h[3];
    }
    return r;
}

static inline number new_z(const rule *r, const number *x, const number *y) {
    switch (r->kind) {
    case MAP_COPY:
    case MAP_SWAP: return *x;
    case MAP_MULTIPLY: return product_of(*x, *y);
    case MAP_AFFINE: return sum_of(product_of(r->a, *x), r->b);
    case MAP_FILL: return r->b;
    default:
        if (!r->reads_x) return r->reads_y ? product_of(r->b, *y) : (number){0, 0};
        return r->reads_y ? sum_of(product_of(r->a, *x), product_of(r->b, *y))
                          : product_of(r->a, *x);
    }
}

static void map_run(const map_op *op, const rule *r, int64_t entry, int64_t i, int64_t j,
                    int64_t count) {
    number x[RUN], y[RUN], z[RUN];
    if (r->reads_x) read_run(&op->x, batch_address(&op->x, entry), i, j, count, x);
    if (r->reads_y) read_run(&op->y, batch_address(&op->y, entry), i, j, count, y);
    for (int64_t e = 0; e < count; e++) z[e] = new_z(r, &x[e], &y[e]);
    int64_t diagonal = op->z.first_col + j - op->z.first_row - i;
    if (r->kind == MAP_FILL && diagonal >= 0 && diagonal < count) z[diagonal] = r->a;
    write_run(&op->z, batch_address(&op->z, entry), i, j, count, z);
    if (!updates_x(r->kind)) return;
    for (int64_t e = 0; e < count && r->kind != MAP_SWAP; e++)
        y[e] = sum_of(product_of(r->c, x[e]), product_of(r->d, y[e]));
    write_run(&op->x, batch_address(&op->x, entry), i, j, count, y);
}

bool cpu_map(call *call, const map_op *op) {
    if (call->rehearsing) return true;
    rule r = rule_of(op);
    for (int64_t entry = 0; entry < op->batch && r.changes; entry++)
        for (int64_t j = 0; j < op->z.cols; j++) {
            row_span rows = stored_rows(&op->z, j);
            for (int64_t i = rows.first; i < rows.end; i += RUN)
                map_run(op, &r, entry, i, j, smaller(RUN, rows.end - i));
        }
    return true;
}
