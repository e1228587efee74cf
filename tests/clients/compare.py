"""Usage: compare.py BALLAST CLIENT

Runs a client's cases on NVIDIA's libraries and then on Ballast. Each result must agree, and each
case that works there must work here. A client is a module whose cases() yields (name, tolerance,
function), and whose name starts with that of the package that it needs.
"""

import importlib
import importlib.util
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
ALSO_NEEDS = {"torch_operators": ["expecttest"]}


def record(client, file):
    results = {}
    for name, tolerance, function in importlib.import_module(client).cases():
        try:
            results[name] = (tolerance, function())
        except Exception as problem:  # noqa: BLE001 - either library may refuse a case
            results[name] = (tolerance, repr(problem))
    lines = Path("/proc/self/maps").read_text().splitlines()
    libraries = {line.split(maxsplit=5)[-1] for line in lines if "libcublas" in line}
    Path(file).write_bytes(pickle.dumps((results, libraries)))


def faults(theirs, ours):
    import numpy

    for name, (tolerance, expected) in theirs.items():
        got = ours[name][1]
        if isinstance(expected, str):
            print(f"{name} fails on cuBLAS too: {expected[:100]}")
        elif isinstance(got, str):
            yield f"{name}: {got}"
        elif not numpy.abs(got - expected).max() <= tolerance * numpy.abs(expected).max():
            yield f"{name}: differs by {numpy.abs(got - expected).max():.3g}"


def compare(ballast, client):
    for package in [client.split("_")[0], *ALSO_NEEDS.get(client, [])]:
        if not importlib.util.find_spec(package):
            print(f"Skipped: {package} is not installed")
            return SKIPPED
    # JAX would take most of the GPU's memory from the other tests.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    with tempfile.TemporaryDirectory() as folder:
        their_file, our_file, log = (Path(folder, name) for name in ("theirs", "ours", "log"))
        command = [sys.executable, __file__, "--record", client]
        with subprocess.Popen([*command, their_file]):
            on_ballast = [ballast, "run", "--summary", "--log-file", log, "--"]
            subprocess.run([*on_ballast, *command, our_file], check=True)
        theirs, _ = pickle.loads(their_file.read_bytes())
        ours, libraries = pickle.loads(our_file.read_bytes())
        summary = log.read_text()
    print(summary)
    found = list(faults(theirs, ours))
    found += [f"{path} is NVIDIA's" for path in libraries if "/lib/ballast/" not in path]
    if " in all" not in summary:
        found.append("Ballast served no call")
    if sum(isinstance(result, str) for _, result in theirs.values()) * 2 >= len(theirs):
        found.append("half of the cases do not run on cuBLAS, so little was compared")
    print(*found, f"{len(theirs)} cases, {len(found)} faults", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(record(*sys.argv[2:]) if sys.argv[1] == "--record" else compare(*sys.argv[1:]))
