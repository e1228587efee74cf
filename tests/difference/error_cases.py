"""One call of each routine on seeded data, and its relative error against long double."""

import ctypes
import math

import numpy
from library import Batch

TYPES = {"S": numpy.float32, "D": numpy.float64, "C": numpy.complex64, "Z": numpy.complex128}
LOWER = LEFT = NON_UNIT = N = 0
T, C = 1, 2
# Long double is slow, so only this many lines of a result, or systems of a batch, are judged.
JUDGED_LINES, JUDGED_SYSTEMS = 48, 48
# Errors of solutions vary with the condition number, so those need more.
JUDGED_SOLUTIONS = 400


def wide(x):
    return x.astype(numpy.clongdouble if numpy.iscomplexobj(x) else numpy.longdouble)


def adjoint(x):
    return x.swapaxes(-1, -2).conj()


def under(op, x):
    return x if op == N else x.swapaxes(-1, -2) if op == T else adjoint(x)


def half(uplo, x):
    return numpy.tril(x) if uplo == LOWER else numpy.triu(x)


def spread(count, wanted=JUDGED_LINES):
    return numpy.unique(numpy.linspace(0, count - 1, wanted).astype(int))


def distance(got, right):
    """Of a batch, the geometric mean, which one badly conditioned system does not sway."""
    norms = [numpy.sqrt((abs(x) ** 2).sum(axis=(-1, -2))) for x in (got - right, right)]
    return float(numpy.exp(numpy.log(norms[0] / norms[1] + 1e-30).mean()))


def refined(a, b, solve):
    a, b = wide(a), wide(b)
    x = wide(solve(b))
    for _ in range(2):
        x += solve(b - a @ x)
    return x


def solution(a, b):
    double = numpy.result_type(a, float)
    inverse = numpy.linalg.inv(a.astype(double))
    return refined(a, b, lambda rest: inverse @ rest.astype(double))


class Trial:
    """Half of the trials have positive data, on which a long chain of additions drifts most."""

    def __init__(self, library, letter, seed, side):
        self.library, self.letter, self.side = library, letter, side
        self.type, self.is_complex = TYPES[letter], letter in "CZ"
        self.one, self.zero = self.type(1), self.type(0)
        self.dice = numpy.random.default_rng(seed)
        self.uplo, self.hand, self.is_positive = (int(x) for x in self.dice.integers(2, size=3))
        self.weight = side ** float(self.dice.choice([0.5, 1]))
        self.op = int(self.dice.integers(2)) * (C if self.is_complex else T)
        self.few = round(side ** self.dice.random())
        self.count = max(int(10 ** self.dice.uniform(5, 7)) // side**2, JUDGED_SYSTEMS)

    def __str__(self):
        data = "positive" if self.is_positive else "signed"
        options = f"op={self.op} uplo={self.uplo} hand={self.hand} weight={self.weight:.0f}"
        return f"side={self.side} few={self.few} count={self.count} {options} {data}"

    def call(self, routine, *arguments):
        self.library.call(self.letter + routine, *arguments)

    def values(self, *shape):
        real = self.one.real.dtype
        parts = self.dice.random((*shape, 1 + self.is_complex), real)
        parts = (parts if self.is_positive else 2 * parts - 1) * real.type(math.pi / 3)
        return parts.view(self.type)[..., 0]

    def heavy_diagonal(self):
        return (1 + self.weight) * numpy.eye(self.side, dtype=self.type)

    def triangles(self, *count):
        """With a light diagonal, they would be singular to working precision."""
        return half(self.uplo, self.values(*count, self.side, self.side)) + self.heavy_diagonal()

    def mirrored(self, op):
        a = half(self.uplo, self.values(self.side, self.side))
        return a + under(op, a)

    def reflection(self, routine):
        return C if routine.startswith("h") else T


def product_error(got, a, b, mask=lambda x: x):
    rows, cols = (
        spread(len(a), JUDGED_LINES**2 // min(b.shape[1], JUDGED_LINES)),
        spread(b.shape[1]),
    )
    kept = mask(numpy.ones(got.shape, bool))[rows][:, cols]
    return distance(got[rows][:, cols] * kept, wide(a[rows]) @ wide(b[:, cols]) * kept)


def gemm(t, routine):
    n, m = t.side, t.few if t.hand else t.side
    a, b, c = t.values(n, n), t.values(n, m), t.values(n, m)
    t.call(routine, t.op, N, n, m, n, t.one, a, n, b, n, t.zero, c, n)
    return product_error(c, under(t.op, a), b)


def long_gemm(t, routine):
    k, (m, n) = t.side, (int(x) for x in t.dice.integers(6, 40, 2))
    a, b, c = t.values(*((k, m) if t.op else (m, k))), t.values(k, n), t.values(m, n)
    t.call(routine, t.op, N, m, n, k, t.one, a, len(a), b, k, t.zero, c, m)
    return product_error(c, under(t.op, a), b)


def gemm_batch(t, routine):
    n = t.side
    a, b, c = (t.values(t.count, n, n) for _ in range(3))
    inputs = Batch(a), n, Batch(b), n
    t.call(routine, t.op, N, n, n, n, t.one, *inputs, t.zero, Batch(c), n, t.count)
    a, b, c = (x[judged(t)] for x in (a, b, c))
    return distance(c, wide(under(t.op, a)) @ wide(b))


def symm(t, routine):
    n = t.side
    a, b, c = t.mirrored(t.reflection(routine)), t.values(n, n), t.values(n, n)
    t.call(routine, t.hand, t.uplo, n, n, t.one, a, n, b, n, t.zero, c, n)
    return product_error(c, *((a, b) if t.hand == LEFT else (b, a)))


def trmm(t, routine):
    n = t.side
    a, b, c = half(t.uplo, t.values(n, n)), t.values(n, n), t.values(n, n)
    t.call(routine, t.hand, t.uplo, t.op, NON_UNIT, n, n, t.one, a, n, b, n, c, n)
    return product_error(c, *((under(t.op, a), b) if t.hand == LEFT else (b, under(t.op, a))))


def rank_k(t, routine):
    n, mirror = t.side, t.reflection(routine)
    op, operands = t.op and mirror, [t.values(n, n) for _ in range(1 + ("2" in routine))]
    c, inputs = t.values(n, n), [x for a in operands for x in (a, n)]
    t.call(routine, t.uplo, op, n, n, t.one, *inputs, t.zero, c, n)
    lines = [under(op, a) for a in operands]
    left, right = numpy.hstack(lines), under(mirror, numpy.hstack(lines[::-1]))
    return product_error(c, left, right, lambda x: half(t.uplo, x))


def solve_error(t, a, b, x):
    """For op(A) X = B, or X op(A) = B on the right."""
    a = under(t.op, a)
    a, b, x = (a, b, x) if t.hand == LEFT else (under(T, y) for y in (a, b, x))
    cols = spread(b.shape[-1], 8)
    return distance(x[..., cols], solution(a, b[..., cols]))


def trsm(t, routine):
    count = [t.count] if "Batched" in routine else []
    m, n = (t.side, t.few) if t.hand == LEFT else (t.few, t.side)
    a, b = t.triangles(*count), t.values(*count, m, n)
    x, passed = b.copy(), Batch if count else numpy.asarray
    options = t.hand, t.uplo, t.op, NON_UNIT
    t.call(routine, *options, m, n, t.one, passed(a), t.side, passed(x), m, *count)
    return solve_error(t, *(y[:JUDGED_SYSTEMS] if count else y for y in (a, b, x)))


def gemv(t, routine):
    n = t.side
    a, x, y = t.values(n, n), t.values(n, 1), t.values(n, 1)
    t.call(routine, t.op, n, n, t.one, a, n, x, 1, t.zero, y, 1)
    return product_error(y, under(t.op, a), x)


def symv(t, routine):
    n = t.side
    a, x, y = t.mirrored(t.reflection(routine)), t.values(n, 1), t.values(n, 1)
    packed = a.T[half(t.uplo, numpy.ones(a.shape, bool)).T]
    t.call(routine, t.uplo, n, t.one, *([packed] if "p" in routine else [a, n]), x, 1, t.zero, y, 1)
    return product_error(y, a, x)


def gbmv(t, routine):
    n, k = t.side, min(t.few, t.side // 4)
    band, x, y = t.values(2 * k + 1, n), t.values(n, 1), t.values(n, 1)
    t.call(routine, t.op, n, n, k, k, t.one, band, 2 * k + 1, x, 1, t.zero, y, 1)
    rows, cols = numpy.indices((n, n))
    a = band[(k + rows - cols).clip(0, 2 * k), cols] * (abs(rows - cols) <= k)
    return product_error(y, under(t.op, a), x)


def trmv(t, routine):
    n, t.hand = t.side, LEFT
    a, b = t.triangles() if routine == "trsv" else half(t.uplo, t.values(n, n)), t.values(n, 1)
    x = b.copy()
    t.call(routine, t.uplo, t.op, NON_UNIT, n, a, n, x, 1)
    return solve_error(t, a, b, x) if routine == "trsv" else product_error(x, under(t.op, a), b)


def syr2(t, routine):
    n, mirror = t.side, t.reflection(routine)
    before, x, y = t.mirrored(mirror), t.values(n, 1), t.values(n, 1)
    a, rows = before.copy(), spread(n)
    t.call(routine, t.uplo, n, t.one, x, 1, y, 1, a, n)
    right = wide(numpy.hstack([x, y])[rows]) @ wide(under(mirror, numpy.hstack([y, x])))
    kept = half(t.uplo, numpy.ones(a.shape, bool))[rows]
    return distance(a[rows] * kept, (right + before[rows]) * kept)


def reduction(t, routine):
    """One sum's error is a matter of luck, so this takes many."""
    n, sums = t.side, 64
    x, y = t.values(n + sums), t.values(n + sums)
    got, right = numpy.zeros((sums, 1), t.type), wide(numpy.zeros((sums, 1), t.type))
    for s in range(sums):
        u, v, result = x[s:][: n - s], y[sums - s :][: n - s], got[s].ctypes
        t.call(routine, n - s, u, 1, *([] if routine == "nrm2" else [v, 1]), result)
        square = wide(u).conj() @ wide(u if routine == "nrm2" else v)
        right[s] = numpy.sqrt(square) if routine == "nrm2" else square
    return distance(got, right)


def factored(t):
    n = t.side
    heavy = t.dice.permutation(t.heavy_diagonal()) if t.uplo else t.heavy_diagonal()
    a = t.values(t.count, n, n) + (heavy if t.weight == n else 0)
    lu, pivots, info = a.copy(), numpy.zeros(t.count * n, "i"), numpy.zeros(t.count, "i")
    t.call("getrfBatched", n, Batch(lu), n, pivots, info, t.count)
    return a, lu, pivots, info


def judged(t):
    return slice(max(4, min(JUDGED_SYSTEMS, 40000 // t.side**2)) if t.side > 8 else 400)


def getrf(t, _):
    a, lu, pivots, _ = factored(t)
    a, lu = a[judged(t)], wide(lu[judged(t)])
    for matrix, own in zip(a, pivots.reshape(-1, t.side)):
        for row, other in enumerate(own - 1):
            matrix[[row, other]] = matrix[[other, row]]
    return distance((numpy.tril(lu, -1) + numpy.eye(t.side)) @ numpy.triu(lu), wide(a))


def getrs(t, routine):
    n, t.hand = t.side, LEFT
    (a, lu, pivots, _), b = factored(t), t.values(t.count, n, t.few)
    x, info = b.copy(), ctypes.byref(ctypes.c_int())
    t.call(routine, t.op, n, t.few, Batch(lu), n, pivots, Batch(x), n, info, t.count)
    return solve_error(t, *(y[:JUDGED_SOLUTIONS] for y in (a, b, x)))


def inverse(t, routine):
    n, t.hand, t.op = t.side, LEFT, N
    a, lu, pivots, info = factored(t)
    x = numpy.zeros_like(a)
    given = [Batch(lu), n, pivots] if routine == "getriBatched" else [Batch(a), n]
    t.call(routine, n, *given, Batch(x), n, info, t.count)
    identities = numpy.broadcast_to(numpy.eye(n, dtype=t.type), a.shape)
    return solve_error(t, *(y[:JUDGED_SOLUTIONS] for y in (a, identities, x)))


def columns_for_qr(t):
    widest = t.side if t.side <= 128 else t.side // 3
    return widest if t.hand else min(max(t.few, 2), widest)


def geqrf(t, routine):
    m, n = t.side, columns_for_qr(t)
    a, tau = t.values(t.count, m, n), t.values(t.count, n, 1)
    qr, info = a.copy(), ctypes.byref(ctypes.c_int())
    t.call(routine, m, n, Batch(qr), m, Batch(tau), info, t.count)
    a, qr, tau = (wide(x[judged(t)]) for x in (a, qr, tau))
    vectors, rebuilt = numpy.tril(qr, -1) + numpy.eye(m, n), numpy.triu(qr)
    for j in reversed(range(n)):
        v = vectors[..., [j]]
        rebuilt -= tau[:, [j]] * v @ (adjoint(v) @ rebuilt)
    return distance(rebuilt, a)


def gels(t, routine):
    m, n, sides = t.side, columns_for_qr(t), 4
    a, b, info = t.values(t.count, m, n), t.values(t.count, m, sides), numpy.zeros(t.count, "i")
    x, bad = b.copy(), ctypes.byref(ctypes.c_int())
    t.call(routine, N, m, n, sides, Batch(a.copy()), m, Batch(x), m, bad, info, t.count)
    a, b, x = a[:JUDGED_SOLUTIONS], b[:JUDGED_SOLUTIONS], x[:JUDGED_SOLUTIONS, :n]
    double = numpy.result_type(a, float)
    pseudo, reflected = numpy.linalg.pinv(a.astype(double)), adjoint(wide(a))
    # The residual of the normal equations shrinks, though the problem's own does not.
    gram_inverse = pseudo @ adjoint(pseudo)
    return distance(x, refined(a, b, lambda rest: gram_inverse @ (reflected @ rest)))


LENGTHS, VECTORS = (200, 10**4, 10**5, 10**6), (100, 400, 1500, 4000)
MATRICES, SYSTEMS, COLUMNS = (24, 200, 1000, 3000), (3, 12, 64, 200), (3, 12, 64, 256)

# The case, the bounds of its three ranges of sizes, and its real and complex routines.
CASES = [
    (reduction, LENGTHS, "dot nrm2", "dotc"),
    (gemv, VECTORS, "gemv", "gemv"),
    (gbmv, VECTORS, "gbmv", "gbmv"),
    (symv, VECTORS, "symv spmv", "symv hemv hpmv"),
    (trmv, VECTORS, "trmv trsv", "trmv trsv"),
    (syr2, VECTORS, "syr2", "syr2 her2"),
    (gemm, MATRICES, "gemm", "gemm gemm3m"),
    (long_gemm, (300, 3000, 20000, 10**5), "gemm", "gemm"),
    (gemm_batch, SYSTEMS, "gemmBatched", "gemmBatched"),
    (symm, MATRICES, "symm", "symm hemm"),
    (trmm, MATRICES, "trmm", "trmm"),
    (rank_k, MATRICES, "syrk syr2k", "syrk syr2k herk her2k"),
    (trsm, MATRICES, "trsm", "trsm"),
    (trsm, SYSTEMS, "trsmBatched", "trsmBatched"),
    (getrf, SYSTEMS, "getrfBatched", "getrfBatched"),
    (getrs, SYSTEMS, "getrsBatched", "getrsBatched"),
    (inverse, SYSTEMS, "getriBatched", "getriBatched"),
    (inverse, (3, 8, 16, 32), "matinvBatched", "matinvBatched"),
    (geqrf, COLUMNS, "geqrfBatched", "geqrfBatched"),
    (gels, COLUMNS, "gelsBatched", "gelsBatched"),
]
