#include "routines/lt/groups.h"

#include "routines/lt/scales.h"

#include <stdlib.h>
#include <string.h>

void check_grouped_matmul(call *call, const matmul *m, const lt_matmul *desc) {
    const lt_operand *const all[] = {&m->a, &m->b, &m->c};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i]->is_grouped != m->d.is_grouped)
            call_fail(call, INVALID_VALUE, "%sdesc is grouped, so %sdesc must be too",
                      m->d.is_grouped ? "D" : all[i]->name, m->d.is_grouped ? all[i]->name : "D");
    if (!m->d.is_grouped) return;
    bool on_device = desc->pointer_mode == CUBLASLT_POINTER_MODE_DEVICE;
    if (desc->epilogue != CUBLASLT_EPILOGUE_DEFAULT || desc->amax || desc->d_out_scale ||
        desc->pointer_mode > CUBLASLT_POINTER_MODE_DEVICE || has_line_scales(desc))
        call_fail(call, NOT_SUPPORTED,
                  "the layouts are grouped, so there can be no epilogue, amax or output scale, and "
                  "no vector of "
                  "alphas, betas or scales");
    if ((desc->scale_type != CUDA_R_32F && desc->scale_type != CUDA_R_64F) ||
        m->a.format == SIGNED_BYTE || is_narrow(&m->d) || m->c.view.type != m->d.view.type)
        call_fail(call, NOT_SUPPORTED,
                  "the layouts are grouped, so they need real floating-point types, sums in FP32 "
                  "or FP64, and one type of 16 bits or more for C and D");
    if ((uint64_t)(desc->scalar_strides[0] | desc->scalar_strides[1]) > on_device)
        call_fail(
            call, INVALID_VALUE,
            "ALPHA_BATCH_STRIDE is %lld and BETA_BATCH_STRIDE is %lld, but each must be 0, or "
            "in the device pointer mode 1",
            (long long)desc->scalar_strides[0], (long long)desc->scalar_strides[1]);
}

/* The arrays that may have an address for each group. */
enum { OF_ALPHA = GROUP_D, OF_BETA, FACTORS };
static const char *const factor_names[FACTORS] = {"A_SCALE_POINTER", "B_SCALE_POINTER",
                                                  "C_SCALE_POINTER", "alpha", "beta"};
static const char *const operand_names[GROUP_OPERANDS] = {"A", "B", "C", "D"};
static const char *const size_names[] = {"ROWS_ARRAY", "COLS_ARRAY", "LD_ARRAY"};
enum { SIZES = COUNT_OF(size_names) };

typedef struct {
    const arguments *args;
    const matmul *m;
    int64_t count;
    const lt_layout *layouts[GROUP_OPERANDS];
    group_values factors[FACTORS];
    int64_t *sizes; /* on the host, by operand, kind and group; or NULL */
} grouped_matmul;

static const void *size_array(const lt_layout *layout, int kind) {
    const int64_t addresses[SIZES] = {layout->rows, layout->cols, layout->leading};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a layout has no room for them elsewhere */
    return (const void *)(intptr_t)addresses[kind];
}

static element_type size_type(const lt_layout *layout, int kind) {
    return (kind == SIZES - 1 ? layout->leading_width : layout->size_width) ? I64 : I32;
}

static int64_t *sizes_of(const grouped_matmul *g, int operand, int kind) {
    return g->sizes + (operand * SIZES + kind) * g->count;
}

static void needs_size_arrays(call *call, const grouped_matmul *g) {
    bool locates = call->seen && current_settings().check != CHECK_OFF;
    for (int x = 0; x < GROUP_OPERANDS; x++)
        for (int kind = 0; kind < SIZES; kind++) {
            const void *address = size_array(g->layouts[x], kind);
            int64_t bytes = element_size(size_type(g->layouts[x], kind));
            if (!address || (intptr_t)address % bytes ||
                (locates && !call->from.handle->backend->locate(call, address).device_can_reach))
                call_fail(
                    call, INVALID_VALUE,
                    "%sdesc's %s is %p, but must be an array of %d-byte integers on the device",
                    operand_names[x], size_names[kind], address, (int)bytes);
        }
}

static void fetch_work(call *call, const void *op) { copy_bytes(call, op); }

static void fetch_sizes(call *call, grouped_matmul *g) {
    g->sizes = calloc((size_t)g->count * GROUP_OPERANDS * SIZES, sizeof *g->sizes);
    if (!g->sizes) call_fail(call, ALLOC_FAILED, "the host is out of memory");
    for (int n = 0; n < GROUP_OPERANDS * SIZES && g->sizes && call->status == SUCCESS; n++) {
        const lt_layout *layout = g->layouts[n / SIZES];
        int64_t *values = sizes_of(g, n / SIZES, n % SIZES);
        int bytes = (int)element_size(size_type(layout, n % SIZES));
        call->from.handle->backend->run(call, fetch_work,
                                        &(copy_op){.to = values,
                                                   .from = size_array(layout, n % SIZES),
                                                   .run_bytes = g->count * bytes,
                                                   .count = 1,
                                                   .to_host = true,
                                                   .wait = true});
        for (int64_t i = g->count - 1; i >= 0; i--)
            values[i] = read_integer((char *)values + i * bytes, bytes);
    }
}

/* One group, as a pointer batch of one. Only the CPU can follow the addresses of its factors, so an
 * inspection leaves their arrays in their place. False if there is nothing to do. */
static bool describe_group(call *call, const grouped_matmul *g, int64_t group, bool follows,
                           matmul *m) {
    arguments args = *g->args;
    lt_arguments given = *(const lt_arguments *)args.more;
    lt_matmul desc = *(const lt_matmul *)given.desc;
    lt_layout layouts[GROUP_OPERANDS];
    array_argument *const matrices[] = {&args.a, &args.b, &args.c, &args.result};
    for (int x = 0; x < GROUP_OPERANDS; x++) {
        layouts[x] = *g->layouts[x];
        layouts[x].rows = sizes_of(g, x, 0)[group];
        layouts[x].cols = sizes_of(g, x, 1)[group];
        layouts[x].leading = sizes_of(g, x, 2)[group];
        layouts[x].batch = 1;
        layouts[x].batch_mode = LT_POINTER_ARRAY;
        if (matrices[x]->address)
            matrices[x]->address = (void *const *)matrices[x]->address + group;
    }
    void *factors[FACTORS] = {desc.a_scale, desc.b_scale, desc.c_scale, (void *)args.alpha.address,
                              (void *)args.beta.address};
    for (int f = 0; f < FACTORS && follows; f++)
        if (g->factors[f].is_per_group) factors[f] = ((void *const *)factors[f])[group];
    desc.a_scale = factors[GROUP_A];
    desc.b_scale = factors[GROUP_B];
    desc.c_scale = factors[GROUP_C];
    args.alpha.address = factors[OF_ALPHA];
    args.beta.address = factors[OF_BETA];
    desc.scalar_strides[0] = desc.scalar_strides[1] = 0;
    /* The CPU can read them now, and so leaves a C unread whose beta is 0. */
    if (follows) desc.pointer_mode = CUBLASLT_POINTER_MODE_HOST;
    args.more = &(lt_arguments){&desc,
                                &layouts[GROUP_A],
                                &layouts[GROUP_B],
                                &layouts[GROUP_C],
                                &layouts[GROUP_D],
                                .algorithm = given.algorithm};
    *m = read_matmul(call, &args);
    return complete_matmul(call, &args, m);
}

static size_arrays arrays_of(const lt_layout *layout, bool is_transposed, int64_t first) {
    const char *arrays[SIZES];
    for (int kind = 0; kind < SIZES; kind++)
        arrays[kind] =
            (const char *)size_array(layout, kind) + first * element_size(size_type(layout, kind));
    return (size_arrays){arrays[is_transposed],
                         arrays[!is_transposed],
                         arrays[2],
                         layout->size_width != 0,
                         layout->leading_width != 0,
                         (layout->order == CUBLASLT_ORDER_ROW) != is_transposed};
}

static group_values values_from(group_values v, int64_t first) {
    if (v.is_per_group) v.address = (const void *const *)v.address + first;
    return v;
}

static grouped_op groups_from(const grouped_matmul *g, int64_t first) {
    const matmul *m = g->m;
    const lt_arguments *given = g->args->more;
    const lt_matmul *desc = given->desc;
    lt_algorithm algorithm = algorithm_at(given->algorithm);
    grouped_op op = {
        .count = (int)smaller(MOST_GROUPS, g->count - first),
        .input_type = (uint8_t)m->a.view.type,
        .output_type = (uint8_t)m->d.view.type,
        .compute = (uint8_t)m->compute,
        .formats = {(uint8_t)m->a.format, (uint8_t)m->b.format},
        .precision = (uint8_t)m->precision,
        .is_fp4 = m->a.encoding.is_fp4,
        .on_device = {.alpha = m->epilogue.alpha,
                      .beta = m->epilogue.beta,
                      .alphas = values_from(g->factors[OF_ALPHA], first),
                      .betas = values_from(g->factors[OF_BETA], first),
                      .schemes = {scheme_of(desc->a_scaling), scheme_of(desc->b_scaling)},
                      .usual_k = algorithm.averages[0],
                      .usual_m = algorithm.averages[1],
                      .usual_n = algorithm.averages[2]}};
    const lt_operand *const operands[] = {&m->a, &m->b, &m->c, &m->d};
    const bool is_transposed[GROUP_OPERANDS] = {desc->transa != 0, desc->transb != 0};
    for (int x = 0; x < GROUP_OPERANDS; x++) {
        void *const *addresses = operands[x]->view.address;
        op.matrices[x] = addresses ? addresses + first : NULL;
        op.on_device.sizes[x] = arrays_of(g->layouts[x], is_transposed[x], first);
        if (x != GROUP_D) op.on_device.scales[x] = values_from(g->factors[x], first);
    }
    return op;
}

/* A back end without the operation has its sizes where the host can read them. Its rehearsal checks
 * every group, so a bad one stops the call before any is computed. */
static void grouped_work(call *call, const void *argument) {
    const grouped_matmul *g = argument;
    bool is_offered = call->from.handle->backend->grouped != NULL;
    for (int64_t first = 0; is_offered && first < g->count; first += MOST_GROUPS) {
        grouped_op op = groups_from(g, first);
        (void)OFFER(call, grouped, &op);
    }
    for (int64_t group = 0; !is_offered && group < g->count; group++) {
        matmul m;
        int64_t held = call->scratch.used;
        if (describe_group(call, g, group, true, &m)) matmul_work(call, &m);
        call->scratch.used = held;
    }
}

static void log_sizes(call *call, const grouped_matmul *g) {
    text *line = &call->seen->more_arguments;
    for (int n = 0; n < GROUP_OPERANDS * SIZES; n++) {
        text_add(line, " %sdesc.%s", operand_names[n / SIZES], size_names[n % SIZES]);
        for (int64_t group = 0; group < g->count; group++)
            text_add(line, "%c%lld", group ? ',' : '=',
                     (long long)sizes_of(g, n / SIZES, n % SIZES)[group]);
    }
}

/* The note of a group's factors becomes that of `count` addresses from its own. */
static void note_addresses(call *call, const grouped_matmul *g, int64_t group, int64_t count) {
    for (int f = 0; f < FACTORS; f++) {
        seen_array *noted = array_named(call->seen, factor_names[f]);
        if (!noted || !g->factors[f].is_per_group) continue;
        noted->view.address = (void *)values_from(g->factors[f], group).address;
        noted->view.indirect = true;
        noted->batch = count;
    }
}

/* Each group's arrays are checked by its own sizes. The notes that remain cover them all. */
static void inspect_groups(call *call, const grouped_matmul *g) {
    inspection *seen = call->seen;
    int64_t most[MOST_SEEN_ARRAYS] = {0};
    log_sizes(call, g);
    for (int64_t group = 0; group < g->count && call->status == SUCCESS; group++) {
        matmul m;
        for (int i = 0; i < seen->array_count; i++) seen->arrays[i].needed = false;
        describe_group(call, g, group, false, &m);
        note_addresses(call, g, group, 1);
        for (int i = 0; i < seen->array_count; i++)
            most[i] = larger(most[i], seen->arrays[i].elements);
        check_before_work(call);
    }
    call_run(call, grouped_work, g);
    note_addresses(call, g, 0, g->count);
    for (int i = 0; i < seen->array_count; i++) {
        seen->arrays[i].elements = most[i];
        if (seen->arrays[i].view.indirect) seen->arrays[i].batch = g->count;
    }
}

static void needs_factors(call *call, grouped_matmul *g, const lt_matmul *desc) {
    bool on_device = desc->pointer_mode == CUBLASLT_POINTER_MODE_DEVICE;
    const int modes[] = {desc->a_scaling, desc->b_scaling, desc->c_scaling};
    const group_values all[FACTORS] = {
        {desc->a_scale, modes[GROUP_A] != 0},
        {desc->b_scale, modes[GROUP_B] != 0},
        {is_narrow(&g->m->a) ? desc->c_scale : NULL, modes[GROUP_C] != 0},
        {on_device ? g->args->alpha.address : NULL, desc->scalar_strides[0] != 0},
        {on_device ? g->args->beta.address : NULL, desc->scalar_strides[1] != 0}};
    for (int f = 0; f < FACTORS; f++) {
        if (!all[f].address && !(f < GROUP_C && scheme_of(modes[f]).format)) continue;
        if (f < OF_ALPHA)
            vector_operand(call, factor_names[f], all[f].address, (lt_type){F32, AS_TYPED}, 1, 0,
                           1);
        needs_aligned(call, factor_names[f], all[f].address, F32, all[f].is_per_group);
        g->factors[f] = all[f];
    }
}

void run_grouped_matmul(call *call, const arguments *args, matmul *m) {
    const lt_arguments *given = args->more;
    const lt_matmul *desc = given->desc;
    if (m->d.batch == 0) return;
    m->scalars = read_scalars(call, args, desc->pointer_mode, named(NULL, desc->scale_type), 0,
                              &m->epilogue);
    bool reads_c = !known_to_be(m->scalars.beta, 0);
    grouped_matmul g = {args, m, m->d.batch,
                        .layouts = {given->a, given->b, given->c ? given->c : given->d, given->d}};
    needs_operand(call, &m->d);
    if (reads_c) needs_operand(call, &m->c);
    if (!known_to_be(m->scalars.alpha, 0) && needs_operand(call, &m->a)) needs_operand(call, &m->b);
    needs_factors(call, &g, desc);
    needs_size_arrays(call, &g);
    if (call->status != SUCCESS) return;

    const backend *backend = call->from.handle->backend;
    bool is_inspected = call->seen && (call->seen->describes_only || inspections_wait());
    if (!backend->grouped || (is_inspected && backend->settle(call))) fetch_sizes(call, &g);
    if (g.sizes && call->seen && call->status == SUCCESS)
        inspect_groups(call, &g);
    else
        call_run(call, grouped_work, &g);
    free(g.sizes);
}
