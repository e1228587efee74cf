/* How an export hands its arguments to the engine. The cuBLAS header that a face includes may be
 * NVIDIA's, so that the compiler can check each definition against it. */
#pragma once

#include "cublas_parameters.h"
#include "routines/routines.h"

#define CALL(routine, ...) \
    (cublasStatus_t) ballast_call(__func__, handle, routine, &(arguments){__VA_ARGS__})
#define CALL_LEGACY(routine, ...) \
    (cublasStatus_t) ballast_call_legacy(__func__, routine, &(arguments){__VA_ARGS__})
#define CALL_BRIEFLY(routine, ...) \
    (cublasStatus_t) ballast_call_briefly(__func__, routine, &(arguments){__VA_ARGS__})
#define CALL_UNBOUND(routine, ...) \
    (cublasStatus_t) ballast_call_unbound(__func__, routine, &(arguments){__VA_ARGS__})
#define CALL_ASIDE(routine, ...) \
    (cublasStatus_t) ballast_call_aside(__func__, routine, &(arguments){__VA_ARGS__})
#define REFUSE(failure, reason) (cublasStatus_t) ballast_refuse(__func__, failure, reason)

/* clang-format off */
#define FORMS_OF(T, type) T: type, T *: type, const T *: type

/* The cudaDataType of an element, or of a pointer to one. */
#define TYPE_OF(element)                                                            \
    _Generic((element),                                                             \
             FORMS_OF(float, TYPE_R_32F), FORMS_OF(double, TYPE_R_64F),             \
             FORMS_OF(cuComplex, TYPE_C_32F), FORMS_OF(cuDoubleComplex, TYPE_C_64F), \
             FORMS_OF(__half, TYPE_R_16F), FORMS_OF(__nv_bfloat16, TYPE_R_16BF),    \
             unsigned char: TYPE_R_8U, int: TYPE_R_32I, int64_t: TYPE_R_64I)

#define VALUE(v) {#v, (int64_t)(v), _Generic((v), char: true, default: false)}
#define ENUM(v) {#v, (int)(v), false}

#define ITEM(p) {#p, (p), {.value = TYPE_OF(*(p))}, {0}, {0}}
#define BY_VALUE(v) {.name = #v, .address = &(v), .type = {.value = TYPE_OF(v)}}
#define ARRAY(p, ld) {#p, (p), {.value = TYPE_OF(*(p))}, VALUE(ld), {0}}
#define STRIDED(p, ld, stride) {#p, (p), {.value = TYPE_OF(*(p))}, VALUE(ld), VALUE(stride)}

/* The same, where the type is an argument too, or follows from the others. */
#define ITEM_EX(p, data_type) {.name = #p, .address = (p), .type = ENUM(data_type)}
#define ARRAY_EX(p, data_type, ld) {#p, (p), ENUM(data_type), VALUE(ld), {0}}
#define STRIDED_EX(p, data_type, ld, stride) {#p, (p), ENUM(data_type), VALUE(ld), VALUE(stride)}
#define UNTYPED(p) {.name = #p, .address = (const void *)(p), .type = {.value = TYPE_UNSTATED}}
#define BYTES(p, ld) {#p, (p), {.value = TYPE_UNSTATED}, VALUE(ld), {0}}
/* clang-format on */
