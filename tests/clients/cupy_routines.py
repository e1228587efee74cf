"""CuPy: its linear algebra, and its direct wrappers of cuBLAS."""

import cupy
import cupy.cublas
import linear_algebra


def cases():
    kinds = ("float32", "float64", "complex64", "complex128")
    yield from linear_algebra.cases(cupy.linalg, cupy.asarray, cupy.asnumpy, kinds)
    for kind in kinds:
        a = cupy.asarray(linear_algebra.random(200, 200, kind=kind))
        routines = {
            "gemm": lambda a=a: cupy.cublas.gemm("T", "N", a, a),
            "geam": lambda a=a: cupy.cublas.geam("T", "N", 2, a, 3, a),
            "syrk": lambda a=a: cupy.cublas.syrk("N", a),
            "dgmm": lambda a=a: cupy.cublas.dgmm("L", a, a[0]),
            "nrm2": lambda a=a: cupy.cublas.nrm2(a[0]),
            "asum": lambda a=a: cupy.cublas.asum(a[0]),
            "iamax": lambda a=a: cupy.cublas.iamax(a[0]),
        }
        for name, routine in routines.items():
            yield f"{name} {kind}", 1e-5, lambda routine=routine: cupy.asnumpy(routine())
