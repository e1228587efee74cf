/* The logs that cuBLAS and cuBLASLt offer. They get the same lines as BALLAST_LOG=calls. */
#pragma once

#include "core/call.h"

bool cublas_log_is_on(void);
void add_to_cublas_log(const char *line);

bool lt_log_is_on(void);
void add_to_lt_log(const call *call, const char *line);
