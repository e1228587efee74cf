/* The functions of the public headers, whose parameters' names are the words of a log. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name, *parameters;
} prototype;

/* NULL if there is no such function. A legacy routine gives its _v2 form. */
const prototype *prototype_named(const char *name);

/* In the order of their names; NULL past the last. */
const prototype *prototype_at(int index);

/* False for the functions that only set up, copy or ask. */
bool computes(const char *name);

typedef enum {
    HANDLE,
    INTEGER,
    INTEGERS, /* one for each group, on the host */
    ARRAY,    /* or a scalar passed by address */
    DESCRIPTOR,
    STREAM,
    WORKSPACE,
    WORKSPACE_SIZE,
    ALGORITHM
} parameter_kind;

typedef struct {
    char name[32];
    parameter_kind kind;
    int bytes;           /* of an integer */
    const char *letters; /* that stand for an option's values, or "" */
    bool is_written;
} parameter;

/* Reads the first of some parameters, and moves past it. False at their end. */
bool next_parameter(const char **parameters, parameter *p);
