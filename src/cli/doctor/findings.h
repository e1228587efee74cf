/* The conclusions of either kind of examination, and how they are printed. */
#pragma once

#include "cli/json.h"

#include <stdbool.h>

typedef enum { NOTE, WARNING, FAULT } severity;

/* Adds to the report's "findings". */
__attribute__((format(printf, 4, 5))) void find(json_t *report, severity severity,
                                                const char *remedy, const char *format, ...);

bool has_fault(const json_t *report);
void print_findings(const json_t *report);

/* Prints an array of strings after a label, unless it is empty. */
void print_list(const char *label, const json_t *list);
