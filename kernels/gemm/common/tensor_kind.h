#pragma once

/* What narrow tensor cores multiply. */
typedef enum {
    KIND_F16,
    KIND_BF16,
    KIND_TF32,
    KIND_I8,
    KIND_FP8,
    KIND_FP8_FAST /* they may keep the whole sum, in 13 bits */
} tensor_kind;
