/* A small case for each kernel family. */
#pragma once

#include "cli/doctor/findings.h"

/* Fills the report's "self_test", and adds to its findings. True if it ran on a GPU. */
bool run_self_test(json_t *report);
