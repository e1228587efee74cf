"""Makes the same calls of cuBLAS and of Ballast, and lists those where Ballast errs twice as much."""

import argparse
import fnmatch
import functools
import itertools
import multiprocessing
import random
import statistics
import sys

import numpy
from compare import nvidia_folder
from error_cases import CASES, TYPES, Trial
from library import Library

MOST_RATIO = 2

open_library = functools.cache(Library)


def calls_of(given):
    for (case, bounds, real, complex_), letter in itertools.product(CASES, TYPES):
        for routine in (complex_ if letter in "CZ" else real).split():
            dice = random.Random(f"{given.seed} {letter}{routine}")
            for low, high in list(itertools.pairwise(bounds))[: given.ranges] * given.draws:
                side, seed = round(low * (high / low) ** dice.random()), dice.getrandbits(32)
                if fnmatch.fnmatch(letter + routine, given.routines):
                    yield case, letter, routine, seed, side


def errors_of(folders, call):
    """In units of roundoff."""
    case, letter, routine, seed, side = call
    trials = [Trial(open_library(folder), letter, seed, side) for folder in folders]
    theirs, ours = (case(t, routine) / (numpy.finfo(t.type).eps / 2) for t in trials)
    return routine, ours / theirs, f"{letter}{routine} {trials[0]}: {ours:.3g}, cuBLAS {theirs:.3g}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ballast", help="the folder of Ballast's libcublas.so.13")
    parser.add_argument("routines", nargs="?", default="*", help="such as '?trsm*'")
    parser.add_argument("--peer", help="NVIDIA's folder; by default, that of its Python package")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--draws", type=int, default=1, help="in each range of sizes")
    parser.add_argument("--ranges", type=int, default=3, help="how many, from the smallest")
    parser.add_argument("--processes", type=int, default=4)
    parser.add_argument("--verbose", action="store_true", help="list every call")
    given = parser.parse_args()

    # The peer loads first, or else it would find our libcublasLt by its soname.
    measure = functools.partial(errors_of, [given.peer or nvidia_folder(), given.ballast])
    ratios = {}
    with multiprocessing.Pool(given.processes) as pool:
        for routine, ratio, line in pool.imap_unordered(measure, calls_of(given)):
            ratios.setdefault(routine, []).append(ratio)
            if given.verbose or not ratio <= MOST_RATIO:
                print(f"{ratio:.2f} {line}", flush=True)
    for routine, own in ratios.items():
        print(f"{routine:14} mean {statistics.geometric_mean(own):.2f}, most {max(own):.2f}")
    return not ratios or not all(r <= MOST_RATIO for own in ratios.values() for r in own)


if __name__ == "__main__":
    sys.exit(main())
