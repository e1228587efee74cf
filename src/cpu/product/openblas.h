/* OpenBLAS's gemm, on Ballast's matrices. */
#pragma once

#include "core/call.h"
#include "core/view.h"

/* Loads the library on first use. False with the call failed. */
bool needs_openblas(call *call);

/* A matrix as gemm takes it. `leading` is 0 if it cannot. */
typedef struct {
    char *first;
    int transpose, leading;
} gemm_operand;

/* `base` is a batch_address(). */
gemm_operand as_gemm_operand(matrix m, char *base, element_type compute);
bool can_take_result(gemm_operand c);

void openblas_gemm(element_type type, int64_t m, int64_t n, int64_t k, number alpha, gemm_operand a,
                   gemm_operand b, number beta, gemm_operand c);
