/* Batches of products in groups, each with its own sizes and scalars. */
#include "core/group_list.h"
#include "routines/gemm.h"
#include "routines/watch/probe.h"

typedef struct {
    const char *name, *entry_name;
    const void *values;
    bool wide;
    size_t member; /* of `arguments` */
} group_array;

enum { GROUP_ARRAYS = 9 };

typedef struct {
    const arguments *all;
    group_array arrays[GROUP_ARRAYS];
} grouped_call;

static int64_t value_in(const group_array *array, int64_t group) {
    return array->wide ? ((const int64_t *)array->values)[group]
                       : ((const int *)array->values)[group];
}

/* `done` entries belong to the groups before this one. The batch is 0 if there is nothing to do. */
static product_op describe_group(call *call, const grouped_call *g, int64_t group, int64_t *done) {
    arguments one = *g->all;
    for (const group_array *array = g->arrays; array < g->arrays + GROUP_ARRAYS; array++)
        *(value_argument *)((char *)&one + array->member) =
            (value_argument){array->entry_name, value_in(array, group), false};
    array_argument *pointers[] = {&one.a, &one.b, &one.c};
    for (size_t i = 0; i < COUNT_OF(pointers); i++)
        pointers[i]->address = (void *const *)pointers[i]->address + *done;
    product_op op = describe_gemm(call, &one);
    *done += op.batch = batch_of(call, &one);
    if (is_empty(&op.c)) op.batch = 0;
    if (op.batch > 0) {
        op.alpha = scalar_at(call, &one.alpha, group);
        op.beta = scalar_at(call, &one.beta, group);
    }
    return op;
}

static void run_list(call *call, grouped_op *list) {
    if (list->count > 0 && !OFFER(call, grouped, list))
        for (int group = 0; group < list->count; group++) {
            product_op op = listed_product(list, group);
            product(call, &op);
        }
    list->count = 0;
}

/* Leaves the group in the list, or else computes it. */
static void take_group(call *call, grouped_op *list, const product_op *op) {
    const backend *backend = call->from.handle->backend;
    bool is_idle = (op->a.cols == 0 || known_to_be(op->alpha, 0)) && known_to_be(op->beta, 1);
    int64_t listed = 0;
    if (backend->grouped && !is_idle && !is_probed(call) && !is_gram(op) && can_be_listed(op))
        for (; listed < op->batch; listed += MOST_LISTED_ENTRIES) {
            product_op part = batch_range(op, listed, MOST_LISTED_ENTRIES);
            while (!add_to_list(list, &part)) run_list(call, list);
            if (backend->gains_from_grouping(call, list, list->count - 1)) continue;
            list->count--;
            break;
        }
    if (listed >= op->batch) return;
    product_op rest = batch_range(op, listed, op->batch);
    product(call, &rest);
}

/* A rehearsal checks every group, so a bad one stops the call before any is computed. */
static void grouped_work(call *call, const void *argument) {
    const grouped_call *g = argument;
    grouped_op list = {0};
    for (int64_t group = 0, done = 0; group < g->all->count.value && call->status == SUCCESS;
         group++) {
        product_op op = describe_group(call, g, group, &done);
        if (math_mode_of(call) == PEDANTIC_MATH) op.precision = NATIVE_PRECISION;
        if (call->status == SUCCESS && group == 0) begin_product(call, op.compute);
        if (call->status == SUCCESS) take_group(call, &list, &op);
    }
    run_list(call, &list);
}

/* Each group's arrays are checked by its own sizes. The notes that remain cover them all. */
static void inspect_groups(call *call, const grouped_call *g) {
    const array_argument *pointers[] = {&g->all->a, &g->all->b, &g->all->c};
    int64_t groups = g->all->count.value, done = 0, most[COUNT_OF(pointers)] = {0};
    for (const group_array *array = g->arrays; array < g->arrays + GROUP_ARRAYS; array++)
        for (int64_t group = 0; group < groups; group++) {
            text_add(&call->seen->more_arguments, group ? "," : " %s=", array->name);
            text_add(&call->seen->more_arguments, "%lld", (long long)value_in(array, group));
        }
    for (int64_t group = 0; group < groups; group++) {
        describe_group(call, g, group, &done);
        if (call->status != SUCCESS) return;
        for (size_t i = 0; i < COUNT_OF(pointers); i++) {
            note_needed(call, pointers[i]->name);
            most[i] = larger(most[i], array_named(call->seen, pointers[i]->name)->elements);
        }
        check_before_work(call);
    }
    call_run(call, grouped_work, g);
    for (size_t i = 0; i < COUNT_OF(pointers); i++) {
        seen_array *noted = array_named(call->seen, pointers[i]->name);
        noted->elements = most[i];
        noted->batch = done;
    }
}

#define GROUP_ARRAY(name, values, wide, member) \
    {name, "an entry of " name, values, wide, offsetof(arguments, member)}

void ballast_gemm_grouped(call *call, const arguments *args) {
    const group_arguments *g = args->more;
    if (size_of(call, args->count) == 0) return;
    const grouped_call all = {args,
                              {GROUP_ARRAY("transa_array", g->transa, false, transa),
                               GROUP_ARRAY("transb_array", g->transb, false, transb),
                               GROUP_ARRAY("m_array", g->m, g->wide, m),
                               GROUP_ARRAY("n_array", g->n, g->wide, n),
                               GROUP_ARRAY("k_array", g->k, g->wide, k),
                               GROUP_ARRAY("lda_array", g->lda, g->wide, a.step),
                               GROUP_ARRAY("ldb_array", g->ldb, g->wide, b.step),
                               GROUP_ARRAY("ldc_array", g->ldc, g->wide, c.step),
                               GROUP_ARRAY("group_size", g->group_size, g->wide, count)}};
    for (size_t i = 0; i < GROUP_ARRAYS; i++)
        if (!all.arrays[i].values) call_needs(call, all.arrays[i].name, NULL);
    if (needs(call, args, &args->a) && needs(call, args, &args->b) && needs(call, args, &args->c))
        call->seen ? inspect_groups(call, &all) : call_run(call, grouped_work, &all);
}
