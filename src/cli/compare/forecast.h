/* What a census and its times say about a program, as JSON and as text. */
#pragma once

#include "cli/compare/call_kinds.h"

/* Sorts the census's kinds by their time on Ballast. */
json_t *make_forecast(census *c, const char *machine, const char *peer, bool program_succeeded);
void print_forecast(const json_t *forecast);
