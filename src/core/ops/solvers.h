/* Triangular systems, factorisations and inverses. */
#pragma once

typedef struct solve_op solve_op;
typedef struct factor_op factor_op;
typedef struct invert_op invert_op;
typedef struct interchange_op interchange_op;
