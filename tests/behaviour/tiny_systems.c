/* QR and least squares in batches large enough that each system has one thread. */
#include "behaviour.h"
#include "cli/random.h"
#include "kernels.h"
#include "values.h"

#include <stdlib.h>

enum { BATCH = 70, MOST_ROWS = 8, SIDES = 3, LEADING = MOST_ROWS + 1 };
/* A system's columns are A's, B's, and one for tau. */
enum {
    B_PLACE = LEADING * MOST_ROWS,
    TAU_PLACE = B_PLACE + LEADING * SIDES,
    ROOM = TAU_PLACE + LEADING
};
enum { SINGULAR = 5, HUGE_ENTRIES = 6, SMALL_ENTRIES = 7 }; /* of the batch */

typedef struct {
    cudaDataType type;
    int rows, cols;
    bool solves;
} systems;

typedef struct {
    value entries[BATCH][ROOM];
    int info[BATCH];
} outcome;

static value drawn(const systems *s, generator *g, int system, int place) {
    int row = place % LEADING, col = place / LEADING;
    value x = __builtin_complex(draw_fraction(g) - 0.5, draw_fraction(g) - 0.5) + 4 * (row == col);
    /* Their squares would leave the range. */
    int far = facts_of(s->type)->real == CUDA_R_64F ? 600 : 80;
    return system == SINGULAR && col == s->cols - 1 ? 0
                                                    : x * ldexp(1, system == HUGE_ENTRIES    ? far
                                                                   : system == SMALL_ENTRIES ? -far
                                                                                             : 0);
}

static outcome *run_systems(const systems *s, int sms, const char *kernel) {
    size_t size = (size_t)facts_of(s->type)->size, bytes = (size_t)BATCH * ROOM * size;
    char *host = malloc(bytes), *places[3][BATCH];
    generator g = {1};
    for (int e = 0; e < BATCH * ROOM; e++)
        encode(s->type, drawn(s, &g, e / ROOM, e % ROOM), host + (size_t)e * size);
    char *all = device_copy(host, bytes);
    for (size_t e = 0; e < BATCH; e++) {
        places[0][e] = all + e * ROOM * size;
        places[1][e] = places[0][e] + B_PLACE * size;
        places[2][e] = places[0][e] + TAU_PLACE * size;
    }
    outcome *found = calloc(1, sizeof *found);
    void *a = device_copy((void *)places[0], sizeof places[0]),
         *other = device_copy((void *)places[s->solves ? 1 : 2], sizeof places[0]);
    int *info = device_copy(found->info, sizeof found->info), refused;
    SUCCEEDS(cublasSetSmCountTarget(handle, sms));
    watch_kernels();
    SUCCEEDS(s->solves ? BY_TYPE(s->type, gelsBatched, N, s->rows, s->cols, SIDES, a, LEADING,
                                 other, LEADING, &refused, info, BATCH)
                       : BY_TYPE(s->type, geqrfBatched, s->rows, s->cols, a, LEADING, other,
                                 &refused, BATCH));
    SUCCEEDS(cublasSetSmCountTarget(handle, 0));
    assert_kernel_ran(kernel);
    fetch_bytes(host, all, bytes);
    fetch_bytes(found->info, info, sizeof found->info);
    for (int e = 0; e < BATCH * ROOM; e++)
        found->entries[e / ROOM][e % ROOM] = decode(s->type, host + (size_t)e * size);
    free(host);
    return found;
}

static void compare_with_teams(const systems *s) {
    outcome *alone = run_systems(s, 1, "tiny_qr"), *teams = run_systems(s, 0, "small_qr");
    double tolerance = facts_of(s->type)->real == CUDA_R_64F ? 0x1p-47 : 0x1p-18;
    for (int system = 0; system < BATCH; system++) {
        assert_int_equal(alone->info[system], s->solves && system == SINGULAR ? s->cols : 0);
        for (int e = 0; e < (system == SINGULAR && s->solves ? B_PLACE : ROOM); e++) {
            value got = alone->entries[system][e], right = teams->entries[system][e];
            bool has_scale = e % LEADING <= e / LEADING && e < B_PLACE;
            bool is_residual = e >= B_PLACE && e < TAU_PLACE && e % LEADING >= s->cols;
            double unit = has_scale || is_residual ? cabs(teams->entries[system][0]) : 1;
            if (!(cabs(got - right) <= tolerance * unit))
                fail_msg("%s, %d x %d: entry %d of system %d is %g, not %g",
                         facts_of(s->type)->name, s->rows, s->cols, e, system, creal(got),
                         creal(right));
        }
    }
    free(alone);
    free(teams);
    tidy_up(NULL);
}

/* The numeric tests hold the teams' results to their definitions. */
TEST(tiny_qr_and_least_squares_agree_with_those_of_teams) {
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    SKIP_UNLESS(target != ON_CPU, "it needs a GPU or the simulator");
    for (size_t t = 0; t < COUNT_OF(types); t++)
        for (int rows = 2; rows <= MOST_ROWS; rows++)
            for (int way = 0; way < 4; way++)
                compare_with_teams(
                    &(systems){types[t], rows, way < 2 ? rows : rows / 2 + 1, way % 2});
}

int test_tiny_systems(void) {
    RUN_TESTS(TIDY_TEST(tiny_qr_and_least_squares_agree_with_those_of_teams));
}
