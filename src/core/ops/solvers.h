/* Triangular systems, factorisations and inverses. The matrices of one operation have the same
 * type, F32, F64, C32 or C64, and the batch is at least 1. Only a triangle may be conjugated.
 *
 * `pivots` is a column of I32 for each entry of the batch: step k exchanged row k with the row
 * numbered pivots[k], counting from 1. Without an address, no rows are exchanged. `info` has an
 * integer for each entry: the number, from 1, of the first zero on the diagonal, or else 0. */
#pragma once

#include "core/matrix.h"

/* B = alpha inv(A) B, for a triangular A in any storage and a dense B that is not empty.
 * alpha = 0 gives zeros, whatever A and B hold. A single row is never declined. */
typedef struct {
    scalar alpha;
    matrix a, b;
    int64_t batch;
} solve_op;

SHARED_INLINE bool is_lower(const matrix *triangular) { return triangular->above == 0; }

typedef enum { FACTOR_LU, FACTOR_QR } factor_kind;

/* Factors `count` columns of a column-major A, from its diagonal entry `first` down, in LAPACK's
 * form. The columns have had the updates from all earlier ones. One column with an empty `rhs` is
 * never declined.
 *
 * - LU exchanges whole rows, but eliminates only within those columns. It starts `info` when
 *   `first` is 0.
 * - QR also reflects `rhs`, which is column-major and has A's rows. */
typedef struct {
    factor_kind kind;
    matrix a;
    int64_t first, count;
    int64_t batch;
    matrix pivots;
    int32_t *info;
    matrix tau, rhs;
} factor_op;

/* Beyond these, products on the whole GPU beat one block. */
enum { MOST_QR_PANEL_ROWS = 4096, MOST_QR_PANEL_COLUMNS = 32 };

/* B = inv(A) B in one pass, for dense matrices that are not empty. May be declined.
 *
 * - LU: A holds the factors, or if `is_transposed`, their transpose or adjoint.
 * - QR: A is factored first, and B's first rows get the least-squares solution. `info` may be NULL.
 */
typedef struct {
    factor_kind kind;
    matrix a, b, pivots;
    bool is_transposed;
    int32_t *info;
    int64_t batch;
} system_op;

/* The inverse of a column-major A, or of the matrix whose LU factors A holds. That of a singular
 * matrix is unspecified. If `inverse` is empty, factors only yield `info`: never declined. */
typedef struct {
    matrix a, inverse;
    bool factored;
    matrix pivots;
    int32_t *info;
    int64_t batch;
} invert_op;

/* Exchanges the rows of a dense A as `pivots` says, or undoes that. A pivot that names no row is
 * ignored. Never declined. */
typedef struct {
    matrix a, pivots;
    bool undo;
    int64_t batch;
} interchange_op;

SHARED_INLINE int64_t pivot_row(int32_t pivot, int64_t step, int64_t rows) {
    return pivot >= 1 && pivot <= rows ? pivot - 1 : step;
}
