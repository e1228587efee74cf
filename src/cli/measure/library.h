/* The libraries that can answer a case. */
#pragma once

#include "cli/measure/problem.h"

typedef struct library {
    void *file, *handle;
    const char *witness; /* a function whose address names the file */
    void (*call)(const struct library *library, const problem *p);
    void (*close)(const struct library *library);
    void *work;
    int work_elements;
} library;

/* Ballast's face, or NVIDIA's library. */
library open_cublas(void *file, const problem *p);
library open_cusolver(void *file, const problem *p);
library open_openblas(void *file, const problem *p);

/* Looks up `format` with the type's letter and the routine's name in it. */
void *typed_function(const library *l, const char *format, char letter, const char *routine);

typedef struct {
    _Alignas(number) char bytes[sizeof(number)];
} typed_scalar;

static inline typed_scalar scalar_for(const problem *p, number value) {
    typed_scalar s;
    write_element(p->what.type, s.bytes, value);
    return s;
}
