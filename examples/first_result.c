/* How long a program waits for its first result. The time includes starting the driver. */
#include "example.h"

#include <time.h>

static float two(int i) {
    (void)i;
    return 2.f;
}

static double seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    int n = size_from(argc, argv, 64, 4096);
    double start = seconds();
    check(cublasInit());
    float *a = device_floats(n * n, two), *c = device_floats(n * n, NULL);
    cublasSgemm('N', 'N', n, n, n, 1, a, n, a, n, 0, c, n);
    check(cublasGetError());
    int wrong = compare("The first entry", c, 4.0 * n, 0);
    printf("It took %.3f s\n", seconds() - start);
    check(cublasFree(a));
    check(cublasFree(c));
    check(cublasShutdown());
    return wrong;
}
