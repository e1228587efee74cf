/* A line of the log, matched with its function's parameters. docs/replay.md has the format. */
#pragma once

#include "cli/replay/prototypes.h"
#include "core/element.h"
#include "routines/lt/descriptors.h"

typedef struct argument {
    parameter is;
    const char *text; /* NULL if the line does not state it */
    int64_t integer;  /* its value; of an array, the bytes by which it is misaligned */
    bool is_null;
    const struct argument *same_as;
    /* For an attribute of a cuBLASLt descriptor, which is set on that and not passed. */
    const struct argument *owner;
    const lt_attribute *attribute;
} argument;

/* cublasLtMatmul has the most, with every attribute of its five descriptors. */
enum { MOST_ARGUMENTS = 128 };

typedef struct {
    const prototype *function;
    char *words;
    int count;
    argument arguments[MOST_ARGUMENTS];
    int64_t pointer_mode, math_mode, workspace_bytes;
    int logged_status;
    char problem[256];
} logged_call;

/* Takes what call_in() gives. False, with `problem` set, for a bad line. Free it either way. */
bool parse_call(const char *text, logged_call *call);
void free_call(logged_call *call);

lt_kind descriptor_kind_named(const char *name);
static inline lt_kind descriptor_kind(const argument *descriptor) {
    return descriptor_kind_named(descriptor->is.name);
}
bool is_scalar_name(const char *name);

/* Each reads the first entry of a list with commas, and moves past it. False if it is none. */
bool next_integer(const char **list, const parameter *p, int64_t *value);
bool next_number(const char **list, number *value);
