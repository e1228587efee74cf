#include "routines/watch/call_line.h"

#include "core/backend.h"
#include "routines/watch/vocabulary.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static void add_value(text *line, value_argument v) {
    if (!v.name) return;
    text_add(line, " ");
    add_word(line, v.name, v.value);
}

/* `letters` are in the order of the enumerators' values. */
static void add_option(text *line, value_argument v, const char *letters) {
    bool known = v.is_letter ? isalpha((unsigned char)v.value)
                             : v.value >= 0 && v.value < (int64_t)strlen(letters);
    if (v.name && known)
        text_add(line, " %s=%c", v.name, v.is_letter ? (char)v.value : letters[v.value]);
    else
        add_value(line, v);
}

/* rotm's flags reach -2. */
static number typical(number x) {
    bool is_special = x.im == 0 && x.re == rint(x.re) && x.re >= -2 && x.re <= 1;
    return is_special ? x : (number){0.5, 0};
}

static void add_scalars(text *line, const seen_array *a, bool are_exact) {
    element_type type = a->view.type;
    int digits = real_type(type) == F64 ? 17 : 10;
    for (int64_t i = 0; i < a->elements; i++) {
        number x = read_element(type, (const char *)a->view.address + i * element_size(type));
        if (!are_exact) x = typical(x);
        text_add(line, i ? "," : " %s=", a->name);
        text_add(line, x.im == 0 ? "%.*g" : "%.*g%+.*gi", digits, x.re, digits, x.im);
    }
}

/* An address means nothing in another process. What matters is whether it is NULL, the same as
 * another, or poorly aligned. */
static void add_address(text *line, const array_argument *const *arrays, size_t index) {
    enum { WELL_ALIGNED = 16 };
    const array_argument *array = arrays[index];
    int offset = (int)((uintptr_t)array->address % WELL_ALIGNED);
    size_t same = 0;
    while (same < index && !(arrays[same]->name && arrays[same]->address == array->address)) same++;
    if (!array->address)
        text_add(line, " %s=NULL", array->name);
    else if (same < index)
        text_add(line, " %s=%s", array->name, arrays[same]->name);
    else if (offset)
        text_add(line, " %s=+%d", array->name, offset);
}

static void add_layout(text *line, const array_argument *array) {
    add_value(line, array->type);
    add_value(line, array->step);
    add_value(line, array->stride);
}

static void add_arrays(text *line, inspection *seen, const arguments *args, bool are_exact) {
    const array_argument *scalars[] = {&args->alpha, &args->beta};
    const array_argument *arrays[] = {&args->a, &args->b, &args->x,
                                      &args->y, &args->c, &args->result};
    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (!scalars[i]->name) continue;
        const seen_array *a = array_named(seen, scalars[i]->name);
        if (!scalars[i]->address) text_add(line, " %s=NULL", scalars[i]->name);
        if (a && a->on_host) add_scalars(line, a, are_exact);
        add_layout(line, scalars[i]);
    }
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        if (!arrays[i]->name) continue;
        const seen_array *a = array_named(seen, arrays[i]->name);
        if ((a && !a->is_scalar) || !arrays[i]->address) add_address(line, arrays, i);
        add_layout(line, arrays[i]);
    }
}

static void add_plan(text *line, const call *call) {
    const inspection *seen = call->seen;
    if (call->status != SUCCESS) text_add(line, " # status %d", call->status);
    if (call->status != SUCCESS || !seen->worked) return;
    text_add(line, " # %s", call->from.handle->backend->name);
    for (int i = 0; i < MOST_SEEN_KERNELS && seen->kernels[i].name; i++)
        text_add(line, ", %s_%s x%lld", seen->kernels[i].name, seen->kernels[i].type,
                 (long long)seen->kernels[i].launches);
    if (call->scratch.peak)
        text_add(line, ", %lld KiB of scratch", (long long)divide_up(call->scratch.peak, KIB));
    if (!isnan(seen->seconds)) text_add(line, ", %.3f ms", 1e3 * seen->seconds);
}

static void add_call(text *line, const call *call, const arguments *args, bool scalars_are_exact) {
    text_add(line, "%s", call->from.name);
    add_option(line, args->side, "LR");
    add_option(line, args->uplo, "LU");
    add_option(line, args->transa, "NTC");
    add_option(line, args->transb, "NTC");
    add_option(line, args->diag, "NU");
    const value_argument sizes[] = {args->m, args->n, args->k, args->kl, args->ku, args->count};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) add_value(line, sizes[i]);
    add_arrays(line, call->seen, args, scalars_are_exact);
    add_value(line, args->compute);
    add_value(line, args->algo);
    text_add(line, "%s", text_of(&call->seen->more_arguments));
    if (scalars_on_device(&call->modes)) text_add(line, " pointerMode=1");
    if (call->modes.value[MATH_MODE])
        add_value(line,
                  (value_argument){.name = "mathMode", .value = call->modes.value[MATH_MODE]});
    if (call->modes.workspace)
        text_add(line, " workspaceSize=%lld", (long long)call->modes.workspace_bytes);
}

void add_call_line(text *line, const call *call, const arguments *args) {
    add_call(line, call, args, true);
    add_plan(line, call);
}

void add_typical_call(text *line, const call *call, const arguments *args) {
    add_call(line, call, args, false);
}
