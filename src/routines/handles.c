/* Creating handles, and their settings. Frameworks set these before every call, so each is a store.
 */
#include "routines/checks.h"

#include <limits.h>
#include <string.h>

static void give(call *call, const arguments *args, const void *value, size_t bytes) {
    if (call_needs(call, args->result.name, args->result.address))
        memcpy((void *)args->result.address, value, bytes);
}

static void give_pointer(call *call, const arguments *args, const void *pointer) {
    give(call, args, (const void *)&pointer, sizeof pointer);
}

void ballast_create(call *call, const arguments *args) {
    if (!call_needs(call, args->result.name, args->result.address)) return;
    handle *opened = handle_open(call);
    if (opened) give_pointer(call, args, opened);
}

/* Programs read their results after this, since cuBLAS's waits. */
void ballast_destroy(call *call, const arguments *args) {
    (void)args;
    drain(call);
    handle_close(call->from.handle);
}

static handle_modes *begin_change(const call *call) {
    os_acquire(lock_of(call->from.handle));
    return &call->from.handle->modes;
}

static void end_change(const call *call) { os_release(lock_of(call->from.handle)); }

void ballast_get_mode(call *call, const arguments *args) {
    give(call, args, &call->modes.value[args->which_mode], sizeof(int));
}

void ballast_set_mode(call *call, const arguments *args) {
    static const struct {
        int least, most;
    } allowed[MODE_COUNT] = {[POINTER_MODE] = {0, 1},
                             [MATH_MODE] = {0, 31},
                             [ATOMICS_MODE] = {0, 1},
                             [SM_COUNT_TARGET] = {0, INT_MAX},
                             [ENVIRONMENT_MODE] = {INT_MIN, INT_MAX},
                             [EMULATION_STRATEGY] = {0, 2},
                             [EMULATION_SPECIAL_VALUES] = {0, ALL_SPECIAL_VALUES},
                             [MANTISSA_CONTROL] = {0, 1},
                             [MAX_MANTISSA_BITS] = {0, INT_MAX},
                             [MANTISSA_BIT_OFFSET] = {INT_MIN, INT_MAX}};
    if (!is_between(call, args->n, allowed[args->which_mode].least, allowed[args->which_mode].most))
        return;
    begin_change(call)->value[args->which_mode] = (int)args->n.value;
    end_change(call);
}

void ballast_get_stream(call *call, const arguments *args) {
    give_pointer(call, args, call->modes.stream);
}

/* The workspace goes, since work on the old stream may still be using it. */
void ballast_set_stream(call *call, const arguments *args) {
    handle_modes *modes = begin_change(call);
    modes->stream = (void *)args->a.address;
    modes->workspace = NULL;
    modes->workspace_bytes = 0;
    end_change(call);
}

void ballast_set_workspace(call *call, const arguments *args) {
    int64_t bytes = size_of(call, args->n);
    if (call->status != SUCCESS) return;
    handle_modes *modes = begin_change(call);
    modes->workspace = (void *)args->a.address;
    modes->workspace_bytes = bytes;
    end_change(call);
}

void ballast_get_bit_count_pointer(call *call, const arguments *args) {
    give_pointer(call, args, call->modes.mantissa_bit_count);
}

void ballast_set_bit_count_pointer(call *call, const arguments *args) {
    begin_change(call)->mantissa_bit_count = (int *)args->a.address;
    end_change(call);
}
