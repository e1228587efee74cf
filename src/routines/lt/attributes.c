/* Making descriptors, and setting and reading their attributes. */
#include "routines/lt/operands.h"
#include "routines/watch/vocabulary.h"

#include <stdlib.h>
#include <string.h>

void reset_descriptor(lt_kind kind, void *descriptor) {
    memset(descriptor, 0, lt_schemas[kind].bytes);
    for (const lt_attribute *a = lt_schemas[kind].attributes; a->name; a++)
        if (a->usual) set_attribute(descriptor, a, a->usual);
}

void note_descriptor(call *call, const char *name, lt_kind kind, const void *descriptor) {
    if (!call->seen || !descriptor) return;
    for (const lt_attribute *a = lt_schemas[kind].attributes; a->name; a++) {
        int64_t value = attribute_in(descriptor, a);
        if (value == a->usual || !logged_name(kind, a)) continue;
        text_add(&call->seen->more_arguments, " %s.", name);
        add_word(&call->seen->more_arguments, logged_name(kind, a),
                 a->kind == LT_POINTER ? 1 : value);
    }
}

static const lt_attribute *attribute_for(call *call, lt_kind kind, int64_t id) {
    for (const lt_attribute *a = lt_schemas[kind].attributes; a->name; a++)
        if (a->id == id) return a;
    call_fail(call, INVALID_VALUE,
              "attr is %lld, which is none of the %s attributes of cuBLAS 13.11", (long long)id,
              lt_schemas[kind].prefix);
    return NULL;
}

/* The caller's memory stays as it was unless all is well. */
static void initialise(call *call, const lt_birth_arguments *birth, void *descriptor) {
    cublasLtMatmulDescOpaque_t largest;
    reset_descriptor(birth->kind, &largest);
    for (size_t i = 0; i < COUNT_OF(birth->first) && birth->first[i].value.name; i++)
        set_attribute(&largest, attribute_for(call, birth->kind, birth->first[i].id),
                      birth->first[i].value.value);
    if (call->status == SUCCESS) memcpy(descriptor, &largest, lt_schemas[birth->kind].bytes);
}

void ballast_lt_init(call *call, const arguments *args) {
    const lt_birth_arguments *birth = args->more;
    if (!call_needs(call, args->result.name, args->result.address)) return;
    if ((size_t)args->n.value < lt_schemas[birth->kind].bytes)
        call_fail(call, ALLOC_FAILED, "size is %s, but the descriptor takes %d bytes",
                  shown(args->n).text, (int)lt_schemas[birth->kind].bytes);
    initialise(call, birth, (void *)args->result.address);
}

void ballast_lt_create(call *call, const arguments *args) {
    if (!call_needs(call, args->result.name, args->result.address)) return;
    /* A program may copy all that the header says there is. */
    void *descriptor = calloc(1, (size_t)args->n.value);
    if (descriptor)
        initialise(call, args->more, descriptor);
    else
        call_fail(call, ALLOC_FAILED, "the host is out of memory");
    if (call->status == SUCCESS)
        *(void **)args->result.address = descriptor;
    else
        free(descriptor);
}

void ballast_lt_destroy(call *call, const arguments *args) {
    (void)call;
    free((void *)args->result.address);
}

static const lt_attribute *attribute_of(call *call, const arguments *args) {
    if (!call_needs(call, args->a.name, args->a.address)) return NULL;
    return attribute_for(call, *(const lt_kind *)args->more, args->k.value);
}

static int passed_bytes(const arguments *args, const lt_attribute *a) {
    return a->kind == LT_AVERAGE && args->n.value == 8 ? 8 : a->bytes;
}

static bool has_buffer_for(call *call, const arguments *args, const lt_attribute *a) {
    /* Capabilities include lists, whose buffers have any length. */
    bool fits = a->kept_bytes ? args->n.value == passed_bytes(args, a) : args->n.value >= a->bytes;
    return (fits || call_fail(call, INVALID_VALUE, "sizeInBytes is %s, but %s has %d bytes",
                              shown(args->n).text, a->name, a->bytes)) &&
           call_needs(call, args->b.name, args->b.address);
}

void ballast_lt_set(call *call, const arguments *args) {
    const lt_attribute *a = attribute_of(call, args);
    if (a && has_buffer_for(call, args, a))
        set_attribute((void *)args->a.address, a,
                      read_integer(args->b.address, passed_bytes(args, a)));
}

/* A size of 0 asks only for the size. */
void ballast_lt_get(call *call, const arguments *args) {
    const lt_attribute *a = attribute_of(call, args);
    size_t *written = (size_t *)args->result.address;
    if (!a || !(args->n.value ? has_buffer_for(call, args, a)
                              : call_needs(call, args->result.name, written)))
        return;
    int bytes = passed_bytes(args, a);
    if (args->n.value)
        write_integer((void *)args->b.address, bytes, attribute_in(args->a.address, a));
    if (written) *written = (size_t)bytes;
}
