/* The batched LU and QR routines. `result` is info, and `y` the pivots, or gels's info on the
 * device. */
#include "routines/checks.h"
#include "routines/factor.h"
#include "routines/solve.h"
#include "routines/watch/probe.h"

/* `length` integers on the device for each entry of the batch. The array may be NULL. */
static matrix integers_of(call *call, const arguments *args, const array_argument *array,
                          int64_t length) {
    matrix m = column_major(I32, array->address, length, 1, length);
    m.batch_stride = length;
    if (call->seen && m.address)
        note_array(call, array->name, m, length, args->count.value)->needed = true;
    return m;
}

static int32_t *info_of(const arguments *args) { return (int32_t *)args->result.address; }

static bool needs_device_info(call *call, const arguments *args) {
    return call_needs(call, "info", integers_of(call, args, &args->result, 1).address);
}

/* getrs, geqrf and gels give minus the position of their first bad argument in a host `info`. */
static bool begin_host_info(call *call, const arguments *args) {
    if (!info_of(args)) return call_needs(call, "info", NULL);
    if (!check_on_host(call, "info", info_of(args))) return false;
    *info_of(args) = 0;
    return true;
}

static void blame(const call *call, const arguments *args, int position) {
    if (call->status != SUCCESS && *info_of(args) == 0) *info_of(args) = -position;
}

static void factor_work(call *call, const void *op) { factor(call, op); }
static void invert_work(call *call, const void *op) { invert(call, op); }

void ballast_getrf(call *call, const arguments *args) {
    int64_t n = size_of(call, args->n);
    factor_op op = {.kind = FACTOR_LU,
                    .a = matrix_of(call, args, &args->a, AS_IS, n, n),
                    .count = n,
                    .pivots = integers_of(call, args, &args->y, n),
                    .info = info_of(args)};
    op.batch = batch_of(call, args);
    if (n > 0 && op.batch > 0 && needs(call, args, &args->a) && needs_device_info(call, args))
        call_run(call, factor_work, &op);
}

static void run_inverse(call *call, const arguments *args, bool factored) {
    int64_t n = size_of(call, args->n);
    invert_op op = {.a = matrix_of(call, args, &args->a, AS_IS, n, n),
                    .factored = factored,
                    .pivots = integers_of(call, args, &args->y, n),
                    .info = info_of(args)};
    op.inverse = matrix_of(call, args, &args->c, AS_IS, n, n);
    op.batch = batch_of(call, args);
    if (n == 0 || op.batch == 0 || !needs(call, args, &args->a) || !needs(call, args, &args->c))
        return;
    if (factored && args->a.address == args->c.address)
        call_fail(call, INVALID_VALUE, "C is A, but the inverse cannot overwrite its own factors");
    if (needs_device_info(call, args)) call_run(call, invert_work, &op);
}

void ballast_getri(call *call, const arguments *args) { run_inverse(call, args, true); }
void ballast_matinv(call *call, const arguments *args) { run_inverse(call, args, false); }

typedef struct {
    transposition trans;
    matrix factors;
    interchange_op rows; /* of B */
} lu_system;

/* The probes check each step, so they need the steps apart. */
static bool solved_in_one_pass(call *call, const system_op *op) {
    return call->from.handle->backend->solve_system && !is_probed(call) &&
           OFFER(call, solve_system, op);
}

static void lu_solve_work(call *call, const void *argument) {
    const lu_system *s = argument;
    if (solved_in_one_pass(call,
                           &(system_op){FACTOR_LU, with_op(s->factors, s->trans), s->rows.a,
                                        s->rows.pivots, s->rows.undo, .batch = s->rows.batch}))
        return;
    matrix l = with_op(unit_triangle(s->factors, LOWER), s->trans);
    matrix u = with_op(triangle(s->factors, UPPER), s->trans);
    bool as_is = s->trans == AS_IS;
    if (as_is) interchange(call, &s->rows);
    solve(call, &(solve_op){constant(1), as_is ? l : u, s->rows.a, s->rows.batch});
    solve(call, &(solve_op){constant(1), as_is ? u : l, s->rows.a, s->rows.batch});
    if (!as_is) interchange(call, &s->rows);
}

void ballast_getrs(call *call, const arguments *args) {
    if (!begin_host_info(call, args)) return;
    lu_system s = {.trans = transposition_of(call, args->transa)};
    blame(call, args, 1);
    int64_t n = size_of(call, args->n);
    blame(call, args, 2);
    int64_t nrhs = size_of(call, args->k);
    blame(call, args, 3);
    s.factors = matrix_of(call, args, &args->a, AS_IS, n, n);
    blame(call, args, 5);
    s.rows.a = matrix_of(call, args, &args->b, AS_IS, n, nrhs);
    blame(call, args, 8);
    s.rows.batch = batch_of(call, args);
    blame(call, args, 10);
    s.rows.pivots = integers_of(call, args, &args->y, n);
    s.rows.undo = s.trans != AS_IS;
    if (!is_empty(&s.rows.a) && s.rows.batch > 0 && needs(call, args, &args->a) &&
        needs(call, args, &args->b))
        call_run(call, lu_solve_work, &s);
}

void ballast_geqrf(call *call, const arguments *args) {
    if (!begin_host_info(call, args)) return;
    int64_t m = size_of(call, args->m);
    blame(call, args, 1);
    int64_t n = size_of(call, args->n), count = smaller(m, n);
    blame(call, args, 2);
    matrix a = matrix_of(call, args, &args->a, AS_IS, m, n);
    blame(call, args, 4);
    factor_op op = {.kind = FACTOR_QR,
                    .a = col_block(a, 0, count),
                    .count = count,
                    .batch = batch_of(call, args),
                    .tau = column_major(a.type, args->x.address, count, 1, count),
                    .rhs = col_block(a, count, n - count)};
    blame(call, args, 7);
    op.tau.indirect = true;
    if (call->seen) note_array(call, args->x.name, op.tau, count, op.batch);
    if (count > 0 && op.batch > 0 && needs(call, args, &args->a) && needs(call, args, &args->x))
        call_run(call, factor_work, &op);
}

/* `info` is that of the least-squares problems. The reflectors' factors live in scratch. */
static void least_squares_work(call *call, const void *argument) {
    const factor_op *all = argument;
    if (solved_in_one_pass(call, &(system_op){FACTOR_QR, all->a, all->rhs, .info = all->info,
                                              .batch = all->batch}))
        return;
    int64_t n = all->count, entries = even_piece(all->batch, room_for(call, all->a.type) / n, 1);
    matrix tau = scratch_matrix(&call->scratch, all->a.type, n, 1, entries);
    for (int64_t entry = 0; entry < all->batch && call->status == SUCCESS; entry += entries) {
        factor_op op = {.kind = FACTOR_QR,
                        .a = from_entry(all->a, entry),
                        .count = n,
                        .batch = smaller(entries, all->batch - entry),
                        .tau = tau,
                        .rhs = from_entry(all->rhs, entry)};
        factor(call, &op);
        matrix r = row_block(op.a, 0, n);
        if (all->info) find_singular(call, &r, all->info + entry, op.batch);
        solve(call,
              &(solve_op){constant(1), triangle(r, UPPER), row_block(op.rhs, 0, n), op.batch});
    }
}

void ballast_gels(call *call, const arguments *args) {
    if (!begin_host_info(call, args)) return;
    transposition trans = transposition_of(call, args->transa);
    /* cuBLAS does not count trans. */
    int64_t m = size_of(call, args->m);
    blame(call, args, 1);
    int64_t n = size_of(call, args->n);
    blame(call, args, 2);
    int64_t nrhs = size_of(call, args->k);
    blame(call, args, 3);
    factor_op op = {.a = matrix_of(call, args, &args->a, AS_IS, m, n),
                    .count = n,
                    .info = integers_of(call, args, &args->y, 1).address};
    blame(call, args, 5);
    op.rhs = matrix_of(call, args, &args->c, AS_IS, m, nrhs);
    blame(call, args, 7);
    op.batch = batch_of(call, args);
    blame(call, args, 10);
    if (m == 0 || n == 0 || nrhs == 0 || op.batch == 0) return;
    if (trans != AS_IS || m < n)
        call_fail(
            call, NOT_SUPPORTED,
            "trans is %s, m is %lld and n is %lld, but only CUBLAS_OP_N with m >= n is supported",
            shown(args->transa).text, (long long)m, (long long)n);
    if (needs(call, args, &args->a) && needs(call, args, &args->c))
        call_run(call, least_squares_work, &op);
}
