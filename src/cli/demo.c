/* The five workloads that Ballast exists for, sized to the machine. */
#include "cli/commands.h"
#include "cli/measurement.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *title;
    bench_case what;
} workload;

static bool show(worker *w, const workload *work, int number, int count) {
    printf("[%d/%d] %s\n      %-36s", number, count, work->title, name_of(&work->what).text);
    fflush(stdout);
    measurement m = ask(w, (request){.what = work->what});
    bool right = is_right(&m);
    if (m.problem[0]) {
        printf("FAILED: %s\n", m.problem);
        return false;
    }
    printf("%9.3f ms   error %.1e", m.ms, m.error);
    if (!isnan(m.trace.longest_ms)) printf("   longest launch %.3f ms", m.trace.longest_ms);
    printf("   %s\n", right ? "ok" : "WRONG");
    return right;
}

/* The size, up to `most`, whose square or cube takes a fraction of the allowance. */
static int64_t fitting(double allowance, double power, int64_t most) {
    return clamp((int64_t)pow(allowance, 1 / power), 16, most);
}

int demo_command(int argc, char **argv) {
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0))
        return puts("Usage: ballast demo\n\nRuns five workloads that go wrong with cuBLAS, sized "
                    "to this "
                    "machine, and checks the answers.\nThe exit status is 0 if all are right.") < 0;
    if (argc > 1) {
        fprintf(stderr, "ballast demo: takes no arguments, but got \"%s\"\n", argv[1]);
        return EXIT_USAGE;
    }
    worker w = {0};
    measurement probe = {0};
    for (int64_t n = 128; n <= 4096 && probe.ms < 20 && !probe.problem[0]; n *= 2)
        probe = ask(&w, (request){.what = {GEMM, F32, .m = n, .n = n, .k = n}});
    if (probe.problem[0]) {
        fprintf(stderr, "ballast demo: %s\n", probe.problem);
        return 1;
    }
    printf("Ballast %s, %s back end, on %s\n\n", BALLAST_VERSION, probe.on_gpu ? "cuda" : "cpu",
           probe.machine);

    /* Each workload gets under a second of arithmetic and half of the memory. */
    double terms = probe.flops / probe.ms * 350, floats = probe.free_bytes / 8;
    int64_t side = smaller(fitting(terms, 3, 32768), fitting(floats / 3, 2, 32768));
    side = side > 256 ? round_down(side, 256) : side;
    const workload workloads[] = {
        {"A large product, in launches that no watchdog stops",
         {GEMM, F32, .m = side, .n = side, .k = side}},
        {"A^H A of a tall, skinny complex matrix",
         {GEMM, C32, 2, 0, 3, 3, fitting(fmin(terms / 200, floats / 6), 1, 30000000),
          .options = B_IS_A}},
        {"The inverse of one large matrix, by getrfBatched and getriBatched",
         {INVERSE, F32, .n = fitting(terms / 4, 3, 1600)}},
        {"X^T X over many voxels, by syrk",
         {SYRK, F32, 1, .n = 64, .k = fitting(fmin(terms / 4096, floats / 64), 1, 1000000)}},
        {"From loading the library to a first result",
         {GEMM, F32, .m = 64, .n = 64, .k = 64, .options = COLD}}};
    int count = COUNT_OF(workloads), right = 0;
    for (int i = 0; i < count; i++) right += show(&w, &workloads[i], i + 1, count);
    dismiss(&w);
    printf("\n%d of %d answers are right.\n", right, count);
    return right != count;
}
