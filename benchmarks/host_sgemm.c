/* Usage: host_sgemm ORDER...
 * A CPU program, to run alone and under `ballast run --host-blas`. */
#include "benchmark.h"

enum { COLUMN_MAJOR = 102, AS_IS = 111 };
void cblas_sgemm(int order, int transa, int transb, int m, int n, int k, float alpha,
                 const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);

static double seconds_per_call(int calls, int n, const float *a, const float *b, float *c) {
    double start = seconds();
    for (int i = 0; i < calls; i++)
        cblas_sgemm(COLUMN_MAJOR, AS_IS, AS_IS, n, n, n, 1, a, n, b, n, 0, c, n);
    return (seconds() - start) / calls;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        long order = strtol(argv[i], NULL, 10);
        require(order >= 1 && order <= 1 << 20, "An order must be from 1 to 2^20");
        int n = (int)order, calls = (int)(1 + 1e8 / (pow(n, 3) + 1e4));
        float *a = random_square(n, 1), *b = random_square(n, 2), *c = random_square(n, 3);
        double first = seconds_per_call(1, n, a, b, c), best = first, start = seconds();
        while (first < 5 && seconds() - start < 0.3)
            best = fmin(best, seconds_per_call(calls, n, a, b, c));
        printf("n = %d: first call %.4g s, best call %.4g s, error %.1e\n", n, first, best,
               relative_error(n, a, b, c));
        fflush(stdout);
        free(a);
        free(b);
        free(c);
    }
    return 0;
}
