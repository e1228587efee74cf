"""The cases that every client with NumPy's interface shares. Each result is unique up to rounding."""

import numpy


def random(*shape, kind="float32"):
    generator = numpy.random.default_rng(sum(shape))
    values = generator.uniform(-1, 1, shape)
    if kind.startswith("complex"):
        values = values + 1j * generator.uniform(-1, 1, shape)
    return values.astype(kind)


def cases(linalg, to_device, to_host, kinds):
    routines = {
        "matmul": lambda a, b: a @ b,
        "inv": lambda a, b: linalg.inv(a),
        "solve": linalg.solve,
        "cholesky": lambda a, b: linalg.cholesky(a),
        "qr": lambda a, b: abs(linalg.qr(b)[1]),
        "svd": lambda a, b: linalg.svd(b, full_matrices=False)[1],
        "eigh": lambda a, b: linalg.eigh(a)[0],
        "lstsq": lambda a, b: linalg.lstsq(b, a, rcond=None)[0],
    }
    for kind in kinds:
        tolerance = 1e-10 if kind in ("float64", "complex128") else 1e-3
        for shape in ((300, 300), (1100, 1100), (50, 12, 12)):
            root = random(*shape, kind=kind)
            a = root @ root.conj().swapaxes(-1, -2) / shape[-1] + numpy.eye(shape[-1], dtype=kind)
            b = random(*shape[:-1], shape[-1] // 3, kind=kind)
            for name, routine in routines.items():
                yield (
                    f"{name} {kind} {shape}",
                    tolerance,
                    lambda r=routine, a=a, b=b: to_host(r(to_device(a), to_device(b))),
                )
