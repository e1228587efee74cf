/* The BALLAST_ variables. They are read once, on first use. */
#pragma once

#include "core/integer.h"

typedef enum { BACKEND_CUDA, BACKEND_CPU, BACKEND_AUTO } backend_choice;
/* Each level of these two includes those before it. */
typedef enum { LOG_OFF, LOG_ERROR, LOG_SUMMARY, LOG_CALLS, LOG_ALL } log_level;
typedef enum { CHECK_OFF, CHECK_POINTERS, CHECK_RESULTS } check_level;
typedef enum { OFFLOAD_OFF, OFFLOAD_AUTO, OFFLOAD_ALWAYS } offload_policy;

typedef enum { EMULATION_AUTO, EMULATION_EXACT, EMULATION_ALWAYS, EMULATION_OFF } emulation_policy;
typedef enum { EMULATION_UNSTATED, EMULATION_REFUSED, EMULATION_ASKED } emulation_wish;

typedef struct {
    emulation_policy policy;
    emulation_wish fp32, fp64; /* CUBLAS_EMULATE_SINGLE_PRECISION, and DOUBLE */
    bool is_eager;             /* CUBLAS_EMULATION_STRATEGY */
} emulation_settings;

typedef enum { INVARIANCE_AUTO, INVARIANCE_ON, INVARIANCE_OFF } invariance_policy;

typedef struct {
    backend_choice backend;
    bool backend_is_stated;
    double launch_budget_ms;
    int64_t scratch_bytes;
    bool scratch_is_stated;
    int kernel_ceiling;           /* as apply_architecture() takes it */
    invariance_policy invariance; /* ON, too, if CUBLAS_WORKSPACE_CONFIG asks and may */
    bool asks_for_invariance;     /* CUBLAS_BATCH_INVARIANCE_FLAGS does, for cuBLASLt */
    const char *profile;          /* NULL for the usual one */
    bool ignores_profiles;
    bool vetoes_tf32; /* NVIDIA_TF32_OVERRIDE is 0 */
    log_level log;
    check_level check;
    offload_policy host_blas;
    const char *log_file; /* NULL for stderr */
    const char *problem;  /* about the first variable with a bad value; NULL if there is none */
} settings;

settings current_settings(void);
emulation_settings current_emulation(void);

/* Whether a product is to be batch invariant, given whether its own arguments ask for that. */
bool grants_invariance(bool is_asked);

/* False, changing nothing, unless the value is a positive number. */
bool set_launch_budget(double milliseconds);

typedef enum {
    SET_BACKEND,
    SET_LAUNCH_BUDGET,
    SET_SCRATCH,
    SET_KERNELS,
    SET_PROFILE,
    SET_EMULATION,
    SET_INVARIANCE,
    SET_LOG,
    SET_LOG_FILE,
    SET_CHECK,
    SET_HOST_BLAS,
    SETTING_COUNT
} setting_name;

/* One of some words; else a number from `least`, if that is positive; else any text. */
typedef struct {
    const char *variable, *flag, *meaning, *rule;
    const char *words[7];
    double least, usual;
} setting;

extern const setting all_settings[SETTING_COUNT];

/* Whatever its case and the spaces around it. `text` may be NULL. */
bool is_word(const char *text, const char *word);

/* Gives the number, or the word's index; for blank text, the usual one. False for a bad value. */
bool parse_setting(const setting *s, const char *text, double *value);
