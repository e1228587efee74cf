#include "cli/doctor/self_test.h"

#include "cli/replay/crew.h"

#include <stdio.h>

/* A product names its family, which the prices might not choose. A GPU that lacks it uses another.
 */
typedef struct {
    const char *text, *family;
} self_test;

static const self_test cases[] = {{"sgemm NN 16", "direct"},
                                  {"sgemm TN 200", "simt"},
                                  {"sgemm NN 384", "planes"},
                                  {"sgemm NT 200", "inline_planes"},
                                  {"dgemm NN 100", "modular"},
                                  {"sgemm NT 150x70x200", "irregular"},
                                  {"bgemm NT 150x70x200", "irregular"},
                                  {"dgemm TN 300", "mma_double"},
                                  {"hgemm TN 256", "mma"},
                                  {"bgemm TN 384", "wgmma"},
                                  {"bgemm NN 383", "copied"},
                                  {"cgemm CN 3x3x50000", "small_mn"},
                                  {"sgemm NN 50000x4x4", "small_nk"},
                                  {"sgemm NN 901x800x4", "small_k"},
                                  {"bgemm NN 901x800x9", "small_k"},
                                  {"sgemm NN 2500x6x900", "small_n"},
                                  {"sgemm NN 8 batch=2000", "batched"},
                                  {"dgemm NT 12 batch=200", "direct_mma"},
                                  {"sgemm NT 21 batch=200", "batched_mma"},
                                  {"ssyrk T 48x20000", "long_k"},
                                  {"dgemv N 900", "gemv_n"},
                                  {"dtrmv N 900", "gemv"},
                                  {"dgemv T 900", "gemv_t"},
                                  {"dgemv T 40x20000", "short_columns"},
                                  {"ssymv 600", "symv"},
                                  {"sgbmv N 4000x8", "gbmv"},
                                  {"strsv N 300", ""},
                                  {"strsm N 150", ""},
                                  {"sinverse 20", ""},
                                  {"sinverse 50", ""},
                                  {"sinverse 150", ""},
                                  {"saxpy 50000", ""},
                                  {"sdot 50000", ""}};

static const char gelu_product[] =
    "cublasLtMatmul alpha=1 beta=0 computeDesc.COMPUTE_TYPE=68 computeDesc.EPILOGUE=32 "
    "Adesc.ROWS=40 Adesc.COLS=30 Adesc.LD=40 Bdesc.ROWS=30 Bdesc.COLS=20 Bdesc.LD=30 "
    "Ddesc.ROWS=40 Ddesc.COLS=20 Ddesc.LD=40";

/* Families that no case reaches. */
static const char *const calls[] = {
    "cublasSrotg_v2 pointerMode=1",
    "cublasSgetrsBatched trans=N n=5 nrhs=9 lda=5 ldb=5 batchSize=9",
    "cublasSgetrsBatched trans=N n=24 nrhs=1 lda=24 ldb=24 batchSize=9",
    "cublasSgeqrfBatched m=9 n=4 batchSize=20 lda=9",
    "cublasSgeqrfBatched m=90 n=40 batchSize=2 lda=90",
    gelu_product};

/* After one failure the rest would only repeat it. */
static bool record(json_t *report, const char *name, const measurement *m, bool right) {
    json_array_append_new(json_object_get(report, "self_test"),
                          json_pack("{s:s, s:s}", "case", name, "result", right ? "ok" : "FAILED"));
    if (m->problem[0])
        find(report, FAULT,
             "If that names no remedy, restart the machine; then report it, with this output.",
             "The self-test failed: %s.", m->problem);
    else if (!right)
        find(report, FAULT,
             "Undo any overclocking, and try BALLAST_KERNELS=portable; then report it, with this "
             "output.",
             "\"%s\" has a wrong result, with an error of %.2g.", name, m->error);
    return right;
}

static measurement ask_for(worker *w, self_test test) {
    request r = {.is_brief = true};
    snprintf(r.family, sizeof r.family, "%s", test.family);
    const char *flaw = parse_case(test.text, &r.what);
    if (!flaw) return ask(w, r);
    measurement refused = {0};
    snprintf(refused.problem, sizeof refused.problem, "%s", flaw);
    return refused;
}

static bool run_cases(json_t *report) {
    worker w = {0};
    bool right = true;
    for (size_t i = 0; right && i < COUNT_OF(cases); i++) {
        measurement m = ask_for(&w, cases[i]);
        right = record(report, cases[i].text, &m, is_right(&m));
    }
    dismiss(&w);
    return right;
}

bool run_self_test(json_t *report) {
    worker w = {0};
    measurement first = ask_for(&w, (self_test){"sgemm NN 64 cold", ""});
    json_object_set_new(json_object_get(report, "start_up_ms"), "Ballast, to its first result",
                        figure(first.ms));
    bool right = record(report, "sgemm NN 64 cold", &first, is_right(&first)) && run_cases(report);
    crew c = make_crew(false, NULL);
    for (size_t i = 0; right && first.on_gpu && i < COUNT_OF(calls); i++) {
        char name[32];
        sscanf(calls[i], "%31s", name);
        replayed r = replay_call(&c, calls[i]);
        right = record(report, name, &r.ours, !r.ours.problem[0]);
    }
    dismiss_crew(&c);
    return first.on_gpu;
}
