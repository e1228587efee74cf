/* One large sgemm. As a single kernel, it can outlast a display's watchdog. */
#include "example.h"

static float digit(int i) { return (float)(i % 7); }

int main(int argc, char **argv) {
    int n = size_from(argc, argv, 16384, 46340);
    check(cublasInit());
    float *a = device_floats(n * n, digit), *c = device_floats(n * n, NULL);
    cublasSgemm('N', 'N', n, n, n, 1, a, n, a, n, 0, c, n);
    check(cublasGetError());

    double corner = 0;
    for (int k = 0; k < n; k++) corner += digit(n - 1 + k * n) * digit(k + (n - 1) * n);
    int wrong = compare("The last entry", c + (n * n - 1), corner, 0);
    check(cublasFree(a));
    check(cublasFree(c));
    return wrong;
}
