/* What a call may compute on tensor cores that are narrower than its type. BALLAST_EMULATION sets
 * the limit, and cuBLAS's own settings choose within it. */
#pragma once

#include "core/handle.h"

/* The bits of a cublasMath_t that ask for an emulation. */
enum { BF16X9_MATH = 4, FIXED_POINT_MATH = 8 };

/* How many bits FP64 keeps of each line's largest entry. All zeros leave that to the guard. */
typedef struct {
    bool is_fixed; /* at `most` */
    int most;      /* 0 for no limit */
    int offset;    /* from what the guard asks for */
} mantissa_rule;

typedef struct {
    bool allows_fp16x3, allows_bf16x6, allows_moduli;
    bool is_eager; /* even where native arithmetic would be quicker */
    mantissa_rule mantissa;
    int32_t *bit_count; /* on the device; or NULL */
} emulation_rules;

emulation_rules emulation_rules_for(const handle_modes *modes);
