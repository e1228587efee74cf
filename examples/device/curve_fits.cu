// Fits a polynomial to each of many series inside one kernel, by the normal equations:
//
//     nvcc curve_fits.cu $(pkg-config --cflags ballast) -o curve_fits
#include <device.cuh>

#include <stdio.h>

constexpr int SERIES = 10000, POINTS = 64, TERMS = 3;

// Each block has one series, and each thread one of its points.
__global__ void fit(double *errors) {
    __shared__ double powers[POINTS * TERMS], values[POINTS], gram[TERMS * TERMS], terms[TERMS];
    __shared__ int pivots[TERMS];
    double x = 2.0 * threadIdx.x / POINTS - 1, truth[TERMS] = {double(blockIdx.x), -2, 0.5};
    for (int t = 0; t < TERMS; t++) powers[threadIdx.x + t * POINTS] = pow(x, t);
    values[threadIdx.x] = truth[0] + truth[1] * x + truth[2] * x * x;

    auto a = ballast::by_columns(powers, POINTS, TERMS, POINTS);
    auto g = ballast::by_columns(gram, TERMS, TERMS, TERMS);
    ballast::gemm(1, transposed(a), a, 0, g);
    ballast::gemv(1, transposed(a), values, 0, terms);
    ballast::getrf(g, pivots);
    ballast::getrs(g, pivots, ballast::column(terms, TERMS));

    if (threadIdx.x < TERMS)
        errors[blockIdx.x * TERMS + threadIdx.x] = fabs(terms[threadIdx.x] - truth[threadIdx.x]);
}

int main() {
    double *errors;
    cudaError_t status = cudaMallocManaged(&errors, SERIES * TERMS * sizeof *errors);
    if (!status) {
        fit<<<SERIES, POINTS>>>(errors);
        status = cudaGetLastError();
    }
    if (!status) status = cudaDeviceSynchronize();
    if (status) {
        fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 1;
    }
    int wrong = 0;
    for (int i = 0; i < SERIES * TERMS; i++) wrong += !(errors[i] < 1e-8);
    printf("%d of %d coefficients are wrong\n", wrong, SERIES * TERMS);
    return cudaFree(errors) || wrong;
}
