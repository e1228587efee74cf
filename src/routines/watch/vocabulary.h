/* The words that the log's writer and its reader share. */
#pragma once

#include "core/integer.h"
#include "core/text.h"

typedef struct {
    const char *name; /* as in the headers, less the prefix that its kind shares */
    int value;
} enumerator;

typedef struct {
    const char *prefix;
    const enumerator *enumerators; /* the last has no name */
} enumeration;

/* Of an argument or an attribute such as "Atype" or "EPILOGUE". NULL if it is a plain number. */
const enumeration *enumeration_of(const char *argument);
/* NULL if it has none. */
const char *name_of_value(const char *argument, int64_t value);

/* Adds "argument=value", with the value's own name if it has one. */
void add_word(text *line, const char *argument, int64_t value);
/* Takes a name in any case, after any number of its prefix's last words. False if it is none. */
bool value_named(const enumeration *kind, const char *name, int64_t *value);

/* False for the functions that only set up, copy or ask. */
bool is_computation(const char *function);
