/* Runs a trial and judges its answer. */
#include "trial.h"

#include "target.h"

#include <cublasXt.h>
#include <stdio.h>

void object(trial *t, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!t->verdict[0]) vsnprintf(t->verdict, sizeof t->verdict, format, values);
    va_end(values);
}

static void judge_entry(trial *t, slot s, int64_t entry, int64_t i, int64_t j, expectation right) {
    const operand *o = &t->operands[s];
    value got = o->after[place_of(o, entry, i, j)];
    bool exact = t->small_integers && right.size < 0x1p24 && right.terms > 0;
    long double allowed = exact ? 0 : tolerance(t, right.size, right.terms);
    if (facts_of(o->type)->size == 2)
        allowed += facts_of(o->type)->roundoff * magnitude(right.value) + 0x1p-24;
    bool real_diagonal = o->symmetry != HERMITIAN || i != j || cimag(got) == 0;
    if (got == rounded(o->type, (value)right.value)) return;
    if (!(magnitude(got - right.value) <= allowed) || !real_diagonal)
        object(t,
               "operand %d has %.10g%+.10gi at (%lld, %lld) of matrix %lld, not %.10Lg%+.10Lgi "
               "within %.2Lg",
               s, creal(got), cimag(got), (long long)i, (long long)j, (long long)entry,
               creall(right.value), cimagl(right.value), allowed);
}

static void judge_output(trial *t, slot s) {
    const operand *o = &t->operands[s];
    double share = 1, count = (double)(o->entries * o->rows * o->cols);
    for (int64_t entry = 0; entry < o->entries; entry++)
        for (int64_t j = 0; j < o->cols; j++)
            for (int64_t i = 0; i < o->rows && !t->verdict[0]; i++) {
                if (!is_stored_entry(o, i, j)) continue;
                bool edge = i == o->rows - 1 || j == o->cols - 1;
                if (draw_fraction(&t->random) < (edge ? 16 : 1) * share ||
                    !isfinite((double)magnitude(o->after[place_of(o, entry, i, j)]))) {
                    expectation right = t->export->routine->entry(t, s, entry, i, j);
                    share = ORACLE_TERMS / (count * (double)(right.terms + 1));
                    judge_entry(t, s, entry, i, j, right);
                }
            }
}

static void judge(trial *t) {
    const routine *r = t->export->routine;
    for (slot s = 0; s < OPERAND_COUNT && r->entry; s++)
        if (t->operands[s].role == UPDATED) judge_output(t, s);
    for (int64_t entry = 0; entry < t->count && r->judge; entry++) r->judge(t, entry);
}

/* Tiles are small enough for there to be several, and each matrix lies on the host or the GPU. */
static cublasXtHandle_t prepare_xt(trial *t) {
    static cublasXtHandle_t xt;
    int gpus = 1;
    if (!xt && target != ON_CPU) SUCCEEDS(cuda.cuDeviceGetCount(&gpus));
    if (!xt)
        SUCCEEDS(cublasXtCreate(&xt) ||
                 cublasXtDeviceSelect(xt, (int)smaller(gpus, 2), (int[]){0, 1}));
    int64_t longest = larger(t->m, larger(t->n, t->k));
    SUCCEEDS(cublasXtSetBlockDim(xt, (int)(1 + longest / draw_between(&t->random, 1, 5))));
    SUCCEEDS(cublasXtSetPinningMemMode(xt, one_in(&t->random, 4)));
    for (slot s = A; s <= C; s++) t->operands[s].on_host = !one_in(&t->random, 3);
    return xt;
}

static int call(trial *t) {
    t->handle = t->export->xt ? (void *)prepare_xt(t) : handle;
    enum { WORKSPACE_BYTES = 4 << 20 };
    for (slot s = 0; s < OPERAND_COUNT; s++)
        if (t->operands[s].role != ABSENT) realise(&t->operands[s], &t->random, t->small_integers);
    char *workspace = t->with_workspace ? device_bytes(WORKSPACE_BYTES) : NULL;
    SUCCEEDS(cublasSetPointerMode(handle, t->device_scalars));
    SUCCEEDS(ballast_set_launch_budget_ms(t->sliced ? 1e-3 : 100));
    if (t->captured) begin_capture();
    if (workspace) SUCCEEDS(cublasSetWorkspace(handle, workspace, WORKSPACE_BYTES));
    int status = invoke(t);
    if (t->captured) end_capture();
    return status;
}

static void collect_all(trial *t, bool frozen) {
    for (slot s = 0; s < OPERAND_COUNT; s++)
        if (t->operands[s].role != ABSENT && !collect(&t->operands[s], frozen && s != HOST_INFO))
            object(t, "operand %d was written where it must not be", s);
}

static void clear_away(trial *t) {
    for (slot s = 0; s < OPERAND_COUNT; s++) discard(&t->operands[s]);
    tidy_up(NULL);
}

static char logged_line[2000];

static void keep_line(const char *line) {
    if (strncmp(line, "cublasSet", 9) != 0) snprintf(logged_line, sizeof logged_line, "%s", line);
}

/* Trials run with the log off, as programs do. One that fails runs again for its line. */
static void conclude(trial *t) {
    clear_away(t);
    if (!t->verdict[0]) return;
    trial again = draw_trial(t->export, t->seed, t->scale);
    again.spoiled = t->spoiled;
    again.captured = false;
    cublasSetLoggerCallback(keep_line);
    cublasLoggerConfigure(true, false, false, NULL);
    call(&again);
    cublasLoggerConfigure(false, false, false, NULL);
    clear_away(&again);
    fail_msg("%s\n%s\nCaptured %d, sliced %d. Repeat it with: test_numeric %s %d %llu", t->verdict,
             logged_line, t->captured, t->sliced, t->export->name, t->scale,
             (unsigned long long)t->seed);
}

void run_trial(const export *e, uint64_t seed, scale scale) {
    trial t = draw_trial(e, seed, scale);
    int status = call(&t);
    if (status) object(&t, "status %d: %s", status, ballast_last_error());
    collect_all(&t, false);
    if (!t.verdict[0]) judge(&t);
    conclude(&t);
}

void run_spoiled_trials(const export *e) {
    int status = 0;
    for (int argument = 0; status != NO_SUCH_ARGUMENT; argument++) {
        trial t = draw_trial(e, 0, DISTINCT);
        t.spoiled = argument;
        t.captured = t.with_workspace = false;
        status = call(&t);
        int wanted = argument == 0 && !e->legacy ? CUBLAS_STATUS_NOT_INITIALIZED
                                                 : CUBLAS_STATUS_INVALID_VALUE;
        const char *sentence = ballast_last_error();
        if (status >= 0) {
            if (status != wanted) object(&t, "status %d, not %d", status, wanted);
            if (strstr(sentence, e->name) != sentence || !strstr(sentence, " is ") ||
                strstr(sentence, "(null)"))
                object(&t, "\"%s\" does not name the routine and the argument", sentence);
            collect_all(&t, true);
        }
        conclude(&t);
    }
}
