/* BALLAST_LOG=summary: calls and time by routine and shape, written when the process exits. */
#pragma once

#include "core/watch/inspection.h"

void add_to_summary(const char *routine, const inspection *seen);
