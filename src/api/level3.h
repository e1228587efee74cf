/* The level 3 arguments, which have the same names in cuBLAS and in cublasXt. */
#pragma once

#define GEMM_ARGUMENTS                                                                           \
    .transa = ENUM(transa), .transb = ENUM(transb), .m = VALUE(m), .n = VALUE(n), .k = VALUE(k), \
    .alpha = ITEM(alpha), .a = ARRAY(A, lda), .b = ARRAY(B, ldb), .beta = ITEM(beta),            \
    .c = ARRAY(C, ldc)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): an initialiser */
#define SYMM_ARGUMENTS(symmetric, kind)                                                         \
    .side = ENUM(side), .uplo = ENUM(uplo), .m = VALUE(m), .n = VALUE(n), .alpha = ITEM(alpha), \
    .a = symmetric, .b = ARRAY(B, ldb), .beta = ITEM(beta), .c = ARRAY(C, ldc),                 \
    .structure = (kind)

#define SYRK_ARGUMENTS(kind)                                                                       \
    .uplo = ENUM(uplo), .transa = ENUM(trans), .n = VALUE(n), .k = VALUE(k), .alpha = ITEM(alpha), \
    .a = ARRAY(A, lda), .beta = ITEM(beta), .c = ARRAY(C, ldc), .structure = (kind)

#define TRSM_ARGUMENTS                                                                 \
    .side = ENUM(side), .uplo = ENUM(uplo), .transa = ENUM(trans), .diag = ENUM(diag), \
    .m = VALUE(m), .n = VALUE(n), .alpha = ITEM(alpha), .a = ARRAY(A, lda), .b = ARRAY(B, ldb)
