#pragma once

#include "core/ops/epilogue.h"
#include "gemm/common/dense_matrix.h"

/* The operands that are scalars or vectors. A block works them into three "terms" for each row and
 * column of its tile: a factor, a bias and a beta. */
enum {
    FACTOR_OPERANDS = 1 << EPILOGUE_ALPHA | 1 << EPILOGUE_A_SCALE | 1 << EPILOGUE_B_SCALE,
    BETA_OPERANDS = 1 << EPILOGUE_BETA | 1 << EPILOGUE_C_SCALE,
    TERM_OPERANDS = FACTOR_OPERANDS | BETA_OPERANDS | 1 << EPILOGUE_BIAS,
    TERMS_PER_LINE = 3
};

/* A warp turns its accumulators into runs of D's rows, a piece at a time, in shared memory. */
enum { PIECE_ROWS = 16, PIECE_COLS = 32, PIECE_STAGING_BYTES = 2560 };

/* An epilogue_op, for a kernel. */
typedef struct {
    int64_t rows, cols;
    float alpha, beta;
    uint16_t present; /* a bit for each operand */
    uint8_t activation;
    bool is_integer;    /* D = alpha X + beta C, in wrapping 32-bit arithmetic */
    bool is_simple;     /* D = f(factor X + bias), in 16 or 32 bits, and nothing else */
    bool is_transposed; /* the caller's rows are these columns */
    float *amax, *aux_amax;
    double exact_alpha, exact_beta;
    dense_matrix with[EPILOGUE_OPERANDS];
} epilogue_params;
