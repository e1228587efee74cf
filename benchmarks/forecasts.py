"""Checks what `ballast compare` foretells for programs of torch_programs.py, by running them."""

import json
import subprocess
import sys
import time
from pathlib import Path

PROGRAM = [sys.executable, str(Path(__file__).with_name("torch_programs.py"))]
EAGER_STEPS = 7  # as torch_programs.py runs them; a graph has one more, before its capture


def output_of(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def step_times(*command: str) -> list[float]:
    return [float(line.split()[1]) for line in output_of(*command).splitlines()]


if __name__ == "__main__":
    names = sys.argv[1:] or sys.exit("Usage: forecasts.py PROGRAM...")
    theirs = step_times(*PROGRAM, *names)
    ours = step_times("ballast", "run", "--", *PROGRAM, *names)
    print("program           cuBLAS ms  saved ms  foretold  error  compare's seconds")
    for name, peer_ms, ms in zip(names, theirs, ours, strict=True):
        start = time.monotonic()
        forecast = json.loads(output_of("ballast", "compare", "--json", "--", *PROGRAM, name))
        steps = EAGER_STEPS + any(call["in_graph"] for call in forecast["calls"])
        foretold = (forecast["peer_calls_ms"] - forecast["calls_ms"]) / steps
        error = (foretold - (peer_ms - ms)) / peer_ms
        print(
            f"{name:16} {peer_ms:10.3f} {peer_ms - ms:9.3f} {foretold:9.3f} {error:6.1%}"
            f" {time.monotonic() - start:6.1f}",
            flush=True,
        )
