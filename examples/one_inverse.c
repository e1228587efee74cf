/* The inverse of one large matrix, as a batch of one. */
#include "example.h"

static int n;

/* n I plus a matrix of ones, whose inverse is I / n minus ones / (2 n^2). */
static float entry(int i) { return i % (n + 1) ? 1 : (float)(n + 1); }

int main(int argc, char **argv) {
    n = size_from(argc, argv, 1600, 46340);
    cublasHandle_t handle;
    check(cublasCreate_v2(&handle));
    float *matrices[] = {device_floats(n * n, entry), device_floats(n * n, NULL)}, **on_device;
    int *info;
    check(cublasAlloc(2, sizeof(float *), (void **)&on_device));
    check(cublasSetVector(2, sizeof(float *), (void *)matrices, 1, (void *)on_device, 1));
    check(cublasAlloc(1 + n, sizeof(int), (void **)&info));
    int *pivots = info + 1;

    check(cublasSgetrfBatched(handle, n, on_device, n, pivots, info, 1));
    check(cublasSgetriBatched(handle, n, (const float **)on_device, n, pivots, on_device + 1, n,
                              info, 1));
    check(cublasDestroy_v2(handle));
    int wrong = compare("The first entry", matrices[1], 1.0 / n - 0.5 / n / n, 1e-4);
    check(cublasFree(matrices[0]));
    check(cublasFree(matrices[1]));
    check(cublasFree(on_device));
    check(cublasFree(info));
    return wrong;
}
