"""Prints how much longer each product of a benchmark takes when it is batch-invariant."""

import argparse
import collections
import json
import os
import statistics
import subprocess
from typing import Any


def timed_cases(ballast: str, suites: list[str], invariance: str) -> Any:
    environment = {**os.environ, "BALLAST_BATCH_INVARIANT": invariance}
    command = [ballast, "bench", "--json", "--no-peer", *suites]
    report = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(report.stdout)["cases"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=["models:decode", "models:prefill"])
    parser.add_argument("--ballast", default="ballast", help="the command")
    given = parser.parse_args()
    ratios = collections.defaultdict(list)
    runs = [timed_cases(given.ballast, given.suites, setting) for setting in ("off", "on")]
    for free, invariant in zip(*runs, strict=True):
        ratio = invariant["ballast"]["ms"] / free["ballast"]["ms"]
        ratios[free["group"]].append(ratio)
        print(f"{free['case']:32} {1e3 * free['ballast']['ms']:9.2f} us {ratio - 1:+7.1%}")
    ratios["all"] = [ratio for group in ratios.values() for ratio in group]
    for name, group in ratios.items():
        print(f"{name:12} mean {statistics.mean(group) - 1:+7.1%}, most {max(group) - 1:+7.1%}")
