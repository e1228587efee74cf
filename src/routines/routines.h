/* The private interface between the faces and the engine. */
#pragma once

#include "core/call.h"
#include "routines/arguments.h"

/* Checks its arguments, and runs its operations. */
typedef void routine(call *call, const arguments *args);

/* The ways to call a routine: on the caller's handle; on the one that the legacy interface keeps
 * for the current context; on one that lasts for the call; or on none. All but the first record
 * their status for ballast_take_legacy_status(). */
status ballast_call(const char *name, void *handle, routine *routine, const arguments *args);
status ballast_call_legacy(const char *name, routine *routine, const arguments *args);
status ballast_call_briefly(const char *name, routine *routine, const arguments *args);
status ballast_call_unbound(const char *name, routine *routine, const arguments *args);
status ballast_take_legacy_status(void);
/* On no handle, and out of the legacy interface's sight. */
status ballast_call_aside(const char *name, routine *routine, const arguments *args);

/* Fails with a fixed sentence. */
status ballast_refuse(const char *name, status failure, const char *reason);

/* For messages: a letter in quotes, or a number. */
typedef struct {
    char text[40];
} shown_value;
shown_value shown(value_argument v);
/* Its name, if it has one. */
shown_value shown_type(value_argument type);

/* For the ballast command, from one thread: each call that has work leaves its inspection here, and
 * only describes that work if `latest` says so. NULL ends this. */
void ballast_inspect_calls(struct inspection *latest);

typedef void log_callback(const char *line);
log_callback *ballast_logger_callback(void);
void ballast_set_logger_callback(log_callback *callback);
status ballast_configure_logger(const char *name, bool on, bool to_stdout, bool to_stderr,
                                const char *file_name);
void ballast_xerbla(const char *name, int position);

routine ballast_create, ballast_destroy, ballast_init, ballast_shutdown;
routine ballast_get_mode, ballast_set_mode, ballast_get_stream, ballast_set_stream,
    ballast_set_workspace, ballast_get_bit_count_pointer, ballast_set_bit_count_pointer;
routine ballast_alloc, ballast_free, ballast_transfer_vector, ballast_transfer_matrix;

routine ballast_amax, ballast_amin, ballast_asum, ballast_nrm2, ballast_dot, ballast_dotc;
routine ballast_axpy, ballast_scal, ballast_copy, ballast_swap;
routine ballast_rot, ballast_rotm, ballast_rotg, ballast_rotmg;

routine ballast_gemv, ballast_symv;
routine ballast_ger, ballast_gerc, ballast_syr, ballast_syr2;

routine ballast_gemm, ballast_gemm_grouped, ballast_gemm_quantised;
routine ballast_symm, ballast_syrk, ballast_syrkx, ballast_syr2k, ballast_trmm, ballast_trsm;
routine ballast_geam, ballast_dgmm, ballast_tpttr, ballast_trttp;

routine ballast_getrf, ballast_getrs, ballast_getri, ballast_matinv, ballast_geqrf, ballast_gels;
