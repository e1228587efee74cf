"""Sends the same borderline calls to cuBLAS and to Ballast, and lists where Ballast falls short."""

import argparse
import math
import re
import subprocess
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Answer = namedtuple("Answer", "status digest arguments sentence")

# Ballast's sentences for calls that cuBLAS accepts, and the row of the manual that gives the reason.
REASONS = {
    r"inc[xy] is 0|desc's ld is \d+, but must be at least|BIAS_BATCH_STRIDE is 0": "written twice",
    r"(lda|'s ld) is -\d+, but must be 0 or more": "A negative leading dimension",
    r"which is no cublasLtEpilogue_t|trans is 3": "in no enumeration",
    r"[AB]desc's batch count is 0|but the other layouts make it": "smaller than the output",
}

# Calls whose results are not defined, or where cuBLAS strays from its manual.
UNCOMPARED = [
    r"^cublas.(get..|matinv|geqrf|gels)Batched",  # the data is often singular
    r"stride[Cy]=[01] |D=\S*batch2\*0",  # outputs that overlap
    r"^cublasLtMatmul .* alpha=0",
    r"^cublasLtMatrixTransform .*(pointerMode=3|pointers|batch2)",
    r"^cublasLtMatrixTransform .* C=7:",  # cuBLAS writes only half of a complex-int8 C
    r"Attribute ",
    r"3mEx .*Ctype=(?!4 )",  # cuBLAS does not check that C is complex
    r" lda=-",
    r"EPILOGUE=4 A=0:\d+x1,.* beta=1 ",  # cuBLAS makes fractions of whole numbers
]


def answers_of(program, folder, first, end):
    command = [program, folder, str(first), str(end)]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    answers = {}
    for line in lines.splitlines():
        seed, function, status, digest, arguments, sentence = line.split("\t")
        answer = Answer(int(status), [float(x) for x in digest.split()], arguments, sentence)
        answers.setdefault((int(seed), function), answer)
    return answers


def agree(ours, theirs):
    (our_sum, our_scale), (their_sum, their_scale) = ours.digest, theirs.digest
    share = 0 if ours.arguments.startswith(" exact") else 0.05
    tolerance = share * max(our_scale, their_scale) + 1e-3
    return not math.isfinite(their_sum) or abs(our_sum - their_sum) <= tolerance


def fault_in(function, ours, theirs):
    if ours.status:
        excused = any(re.search(pattern, ours.sentence) for pattern in REASONS)
        return None if excused else f"refused: {ours.sentence}"
    call = f"{function} {ours.arguments} "
    if agree(ours, theirs) or any(re.search(pattern, call) for pattern in UNCOMPARED):
        return None
    return f"gave {ours.digest}, not {theirs.digest}"


def faults_of(ours, theirs):
    for (seed, function), answer in ours.items():
        peer = theirs.get((seed, function))
        if function == "crash":
            yield f"seed {seed}: Ballast crashed"
        elif peer and not peer.status and (fault := fault_in(function, answer, peer)):
            yield f"seed {seed}: {function}{answer.arguments}: {fault}"


def nvidia_folder():
    import nvidia

    return str(Path(next(iter(nvidia.__path__))) / "cu13/lib")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("ballast", help="the folder of Ballast's libcublas.so.13")
    parser.add_argument("--peer", help="NVIDIA's folder; by default, that of its Python package")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=8000)
    given = parser.parse_args()

    manual = (Path(__file__).parents[2] / "docs/compatibility.md").read_text()
    assert all(row in manual for row in REASONS.values())

    def run(folder):
        return answers_of(given.program, folder, given.first, given.first + given.seeds)

    with ThreadPoolExecutor() as pool:
        ours, theirs = pool.map(run, [given.ballast, given.peer or nvidia_folder()])
    faults = list(faults_of(ours, theirs))
    accepted = sum(answer.status == 0 for answer in theirs.values())
    print(*faults, f"{len(faults)} faults in {accepted} calls that the peer accepts", sep="\n")
    return bool(faults) or accepted < given.seeds / 2


if __name__ == "__main__":
    sys.exit(main())
