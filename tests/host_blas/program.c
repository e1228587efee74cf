/* Usage: program PLUGIN ORDER ALPHA BETA [DRIVER_FUNCTION_THAT_FAILS AFTER]
 * Works out C = alpha A A + beta C on matrices of ones, and says what became of it. */
#include "sim.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc < 5) return 2;
    void (*square)(int, float, const float *, float, float *) =
        dlsym(dlopen(argv[1], RTLD_NOW), "square");
    if (argc > 6)
        ((sim_controls *)dlsym(dlopen("libcuda.so.1", RTLD_NOW), "sim"))->fault =
            (sim_fault){CU_LAUNCH_FAILED, argv[5], strtol(argv[6], NULL, 10), false};
    size_t n = strtoul(argv[2], NULL, 10);
    float *a = malloc(2 * n * n * sizeof *a), *c = a + n * n;
    for (size_t i = 0; i < 2 * n * n; i++) a[i] = 1;
    square((int)n, strtof(argv[3], NULL), a, strtof(argv[4], NULL), c);
    printf("C is %g to %g\n", c[0], c[n * n - 1]);
    free(a);

    void *simulator = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    const sim_record *seen = simulator ? dlsym(simulator, "sim_seen") : NULL;
    puts(!seen                  ? "CUDA was not started"
         : seen->launches_on[1] ? "GPU 1 worked"
         : seen->launches       ? "GPU 0 worked"
                                : "no GPU worked");
    return 0;
}
