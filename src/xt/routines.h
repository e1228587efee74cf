/* What the faces call for cublasXt's handles. */
#pragma once

#include "routines/routines.h"

routine ballast_xt_create, ballast_xt_destroy, ballast_xt_select, ballast_xt_count_boards,
    ballast_xt_most_boards;
routine ballast_xt_set_block, ballast_xt_get_block, ballast_xt_set_pinning, ballast_xt_get_pinning;
routine ballast_xt_set_cpu_routine, ballast_xt_set_cpu_ratio;
