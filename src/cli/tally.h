/* The mean and the least of the ratios, over all cases and for each group of a suite. */
#pragma once

#include "cli/report.h"

#include <jansson.h>

void add_to_tally(const comparison *c);
void print_tallies(void);
void add_tallies_to(json_t *document);
