/* What `ballast doctor` examines. Each gives a report with "findings" and a "verdict". */
#pragma once

#include "cli/doctor/findings.h"

json_t *examine_machine(void);
void print_machine(const json_t *report);

/* For a GPU of that capability, or with 0 for the machine's first. NULL, with the reason printed,
 * if the file is no program. */
json_t *examine_program(const char *name, int capability);
void print_program(const json_t *report);
