"""Prints the errors and times of large products on several kinds of data.

Run it alone, and under `ballast run`. An error is a norm over 32 x 32 entries, against long double,
in units of roundoff times the norm of |A||B|.
"""

import argparse
from collections.abc import Callable

import numpy as np
import torch
from timing import median_ms

Pair = tuple[torch.Tensor, torch.Tensor]
TYPES = {"s": torch.float32, "d": torch.float64, "c": torch.complex64, "z": torch.complex128}


def powers(count: int, widest: int) -> torch.Tensor:
    return torch.exp2(torch.randint(-widest, widest + 1, (count,)).float())


def cancelling(a: torch.Tensor, b: torch.Tensor) -> Pair:
    """The second half of each sum undoes the first."""
    half = len(b) // 2
    a[:, half:] = a[:, half:] / 2**16 - a[:, :half]
    b[half:] = b[half:] / 2**16 + b[:half]
    return a, b


def alternating(a: torch.Tensor, b: torch.Tensor) -> Pair:
    """Each term undoes the one before it."""
    return (1 + a / 2**12) * (1 - torch.arange(len(b)) % 2 * 2), 1 + b / 2**12


def paired(a: torch.Tensor, b: torch.Tensor) -> Pair:
    """The same with terms of normal sizes."""
    a[:, 1::2] = a[:, 1::2] / 2**12 - a[:, ::2]
    b[1::2] = b[1::2] / 2**12 + b[::2]
    return a, b


def k_scaled(a: torch.Tensor, b: torch.Tensor) -> Pair:
    scales = powers(len(b), 20)
    return a * scales, b / scales[:, None]


def dominant(a: torch.Tensor, b: torch.Tensor) -> Pair:
    a[:, len(b) // 3] += 1000
    b[len(b) // 3] += 1000
    return a, b


KINDS: dict[str, Callable[[torch.Tensor, torch.Tensor], Pair]] = {
    "normal": lambda a, b: (a, b),
    "lognormal": lambda a, b: (a * torch.randn(a.shape).exp(), b * torch.randn(b.shape).exp()),
    "sparse": lambda a, b: (a * (torch.rand(a.shape) < 0.1), b * (torch.rand(b.shape) < 0.1)),
    "triangular": lambda a, b: (a.tril(), b.triu()),
    "cancelling": cancelling,
    "alternating": alternating,
    "paired": paired,
    "line-scaled": lambda a, b: (a * powers(len(a), 20)[:, None], b * powers(len(b), 20)),
    "k-scaled": k_scaled,
    "dominant": dominant,
}


def error_of(a: torch.Tensor, b: torch.Tensor) -> float:
    picked = slice(None, None, len(a) // 32 | 1)
    wide = np.clongdouble if a.is_complex() else np.longdouble
    rows, cols, got = (
        x.cpu().numpy().astype(wide) for x in (a[picked], b[:, picked], (a @ b)[picked, picked])
    )
    size = np.linalg.norm(abs(rows) @ abs(cols)) * torch.finfo(a.dtype).eps / 2
    return float(np.linalg.norm(got - rows @ cols) / size)


def report(letter: str, order: int, kind: str) -> None:
    torch.manual_seed(0)
    with torch.device("cuda"):
        a, b = KINDS[kind](*torch.randn(2, order, order, dtype=TYPES[letter]))
    time = median_ms(lambda: a @ b, repeats=3)
    print(f"{letter}gemm {order} {kind:12} error {error_of(a, b):8.4f} {time:9.3f} ms", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("products", nargs="*", default=["s4096", "d8192"], help="such as z4096")
    torch.set_float32_matmul_precision("highest")
    for product in parser.parse_args().products:
        if product[:1] not in TYPES or not product[1:].isdigit() or int(product[1:]) % 2:
            parser.error(f"{product!r} is not s, d, c or z and an even order")
        for name in KINDS:
            report(product[0], int(product[1:]), name)
