/* One call of one export, with all its arguments drawn from a seed. */
#pragma once

#include "operand.h"

typedef struct trial trial;

/* The operands, named as in a signature. */
typedef enum { A, B, C, X, Y, ALPHA, BETA, RESULT, PIVOT, INFO, HOST_INFO, OPERAND_COUNT } slot;

/* The right value, the sum of its terms' magnitudes, and their count. */
typedef struct {
    wide value;
    long double size;
    int64_t terms;
} expectation;

enum {
    CUBIC = 1,        /* the work is the largest operand times the smallest size */
    ON_VECTORS = 2,   /* level 1 */
    FORWARD_ONLY = 4, /* a negative increment means no work */
    CONJUGATES = 8,
    BANDED = 16,
    IS_PACKED = 32,
    REAL_ALPHA = 64,
    REAL_BETA = 128,
    REAL_ONLY = 256,
    MIRRORS = 512, /* adds the mirror image of its product */
    SEEKS_LEAST = 1024,
    REAL_RESULT = 2048
};

typedef struct {
    const char *name;
    /* The arguments after the handle. An array's name stands for its address, type, step and
     * stride, as far as the export has them. */
    const char *signature;
    unsigned traits;
    void (*shape)(trial *t);
    /* Either what one entry of an output must be, or a check of the whole answer. */
    expectation (*entry)(const trial *t, slot output, int64_t entry, int64_t i, int64_t j);
    void (*judge)(trial *t, int64_t entry);
} routine;

/* Each ends with a routine that has no name. */
extern const routine vector_routines[], product_routines[], solver_routines[];

/* What an export's name says about it. */
typedef struct {
    const char *name;
    const routine *routine;
    cudaDataType input, output, scalar; /* unless `stated` */
    bool typed;                         /* by a prefix */
    bool stated;                        /* the arrays' types are arguments */
    bool legacy, xt, wide_integers, grouped;
    batching batching;
} export;

/* False for the exports that compute nothing. */
bool parse_export(const char *name, bool has_v2_twin, export *parsed);

/* With DISTINCT sizes, no two arguments are equal. The next three bound the work. With
 * ONE_LONG, the seed picks one of m, n, k and the count to be past a grid's limit of 65,535. */
typedef enum { DISTINCT, SMALL, MEDIUM, LARGE, ONE_LONG } scale;

enum { SPOILS_NOTHING = -1 };

struct trial {
    const export *export;
    uint64_t seed;
    scale scale;
    generator random;
    int transa, transb, side, uplo, diag, compute;
    int64_t m, n, k, kl, ku, count;
    cudaDataType input, output, scalar;
    value alpha, beta;
    bool small_integers, in_place, device_scalars, captured, with_workspace, sliced;
    bool long_side_refused; /* it would have made a huge square */
    operand operands[OPERAND_COUNT];
    void *handle;
    int spoiled;       /* the argument that is given a bad value */
    char verdict[256]; /* the first thing that is wrong */
};

static inline bool has_trait(const trial *t, unsigned trait) {
    return t->export->routine->traits & trait;
}

bool takes(const export *e, const char *argument);

/* Draws all but the operands' values. */
trial draw_trial(const export *e, uint64_t seed, scale scale);

/* For a routine's `shape`. Each returns the operand, to be refined. */
operand *add_matrix(trial *t, slot s, role role, int op, int64_t rows, int64_t cols);
operand *add_half(trial *t, slot s, role role, int64_t order); /* in the routine's storage */
operand *add_vector(trial *t, slot s, role role, int64_t length);
operand *add_scalars(trial *t, slot s, role role, cudaDataType type, int64_t length);
/* Adds alpha, or beta. If it is zero, the operands that it multiplies become NaN. */
void add_alpha(trial *t, slot one, slot other);
void add_beta(trial *t, slot scaled);

enum { CANNOT_SPOIL = -1, NO_SUCH_ARGUMENT = -2 };

/* Returns the status, or one of the above. */
int invoke(trial *t);

__attribute__((format(printf, 2, 3))) void object(trial *t, const char *format, ...);

/* Makes the call and judges it. Fails the test, with the command that repeats it. */
void run_trial(const export *e, uint64_t seed, scale scale);
/* The same with each argument bad in turn. */
void run_spoiled_trials(const export *e);

/* An entry of op(operand) before the call. */
static inline wide input_at(const trial *t, slot s, int op, int64_t entry, int64_t i, int64_t j) {
    const operand *o = &t->operands[s];
    value v = o->before[op == CUBLAS_OP_N ? place_of(o, entry, i, j) : place_of(o, entry, j, i)];
    return op == CUBLAS_OP_C ? conj(v) : v;
}

static inline void add_term(expectation *sum, wide factor, wide other) {
    sum->value += times(factor, other);
    sum->size += magnitude(factor) * magnitude(other);
    sum->terms++;
}

/* Rounding errors add up like a random walk (Higham and Mary, 2019); this is far in its tail. */
static inline long double tolerance(const trial *t, long double size, int64_t terms) {
    return 4 * (sqrt((double)terms) + 2) * facts_of(facts_of(t->output)->arithmetic)->roundoff *
           size;
}

/* The oracle checks all of an answer that costs less than this, and else a sample and the edges. */
#define ORACLE_TERMS 4e6
