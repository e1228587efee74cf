#include "kernel.cuh"

#include "device.cuh"
#include "device_calls.h"

struct user_complex {
    double x, y;
};

template <class T> DEVICE void call_routine(const device_call_params &p, T alpha, T beta) {
    using ballast::by_columns;
    const int ld = DEVICE_CALL_LEADING;
    auto a = p.adjoint_a ? adjoint(by_columns((const T *)p.a, p.k, p.m, ld))
                         : by_columns((const T *)p.a, p.m, p.k, ld);
    auto square = by_columns((T *)p.a, p.m, p.k, ld), c = by_columns((T *)p.c, p.m, p.n, ld);
    if (p.routine == p.CALL_GEMM) gemm(alpha, a, by_columns((T *)p.b, p.k, p.n, ld), beta, c);
    if (p.routine == p.CALL_GEMV) gemv(alpha, a, (T *)p.b, beta, (T *)p.c);
    if (p.routine == p.CALL_TRSM) trsm(ballast::triangle(p.half), alpha, a, c);
    if (p.routine == p.CALL_GEQRF) p.info[threadIdx.x] = geqrf(square, (T *)p.b);
    if (p.routine == p.CALL_GELS) p.info[threadIdx.x] = gels(square, c);
    if (p.routine == p.CALL_GETRF || p.routine == p.CALL_SOLVE)
        p.info[threadIdx.x] = getrf(square, p.pivots);
    if (p.routine == p.CALL_SOLVE) getrs(square, p.pivots, c);
}

template <class> DEVICE void device_call(const device_call_params &p, slice) {
    if (p.is_complex)
        call_routine<user_complex>(p, {p.alpha, p.alpha / 2}, {p.beta, -p.beta});
    else
        call_routine<float>(p, p.alpha, p.beta);
}

DEVICE_CALL_KERNELS(DEFINE_KERNEL)
