/* The BLAS that each caller would have called. Two plug-ins may have different ones. */
#pragma once

#include <stdint.h>

typedef struct binding {
    uintptr_t start, size; /* of the callers' code */
    void *function;
    struct binding *next;
} binding;

void *bind_own_function(const char *name, binding *_Atomic *bindings, const void *caller);

static inline void *own_function(const char *name, binding *_Atomic *bindings, const void *caller) {
    for (const binding *b = *bindings; b; b = b->next)
        if ((uintptr_t)caller - b->start < b->size) return b->function;
    return bind_own_function(name, bindings, caller);
}

/* As ballast_host_small_size(). */
extern int small_size;
