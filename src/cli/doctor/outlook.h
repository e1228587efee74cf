/* What speed to expect of Ballast on a GPU. */
#pragma once

#include "cli/doctor/findings.h"
#include "cli/doctor/survey.h"

/* Adds "architecture", "tensor_cores" and "prices" to the GPU's `entry`, and findings to the
 * report. */
void judge_outlook(json_t *report, json_t *entry, const gpu_survey *survey, int index);
