"""Draws the charts of `ballast bench --json` or `ballast compare --json`."""

import argparse
import json
import statistics
import textwrap
from pathlib import Path
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure

Case = dict[str, Any]
OURS, PEER = "#1f6fb2", "#c4572b"
MOST_CALLS_DRAWN = 20


def speed_ups(cases: list[Case], machine: str) -> Figure:
    cases = sorted(cases, key=lambda case: case["ratio"])
    ratios = [case["ratio"] for case in cases]
    figure = Figure(figsize=(9, 1.2 + 0.15 * len(cases)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(
        range(len(cases)),
        [ratio - 1 for ratio in ratios],
        left=1,
        color=[OURS if ratio >= 1 else PEER for ratio in ratios],
    )
    labels = [f"{ratio:.2f}×" if ratio < 10 else f"{ratio:,.0f}×" for ratio in ratios]
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    names = [textwrap.shorten(case["case"], 54, placeholder=" …") for case in cases]
    axes.set_yticks(range(len(cases)), names, fontsize=8, parse_math=False)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlim=(min(*ratios, 1) / 4, max(*ratios, 1) * 4), ylim=(-1, len(cases)))
    axes.set_xlabel("The peer's time over Ballast's")
    axes.set_title(machine, parse_math=False)
    return figure


def groups(cases: list[Case], machine: str) -> Figure:
    """Gives each group of a suite a row, with a dot for each case."""
    names = list(dict.fromkeys(case["group"] for case in cases))
    figure = Figure(figsize=(8, 1.3 + 0.3 * len(names)), layout="constrained")
    axes = figure.subplots()
    for row, name in enumerate(names):
        ratios = [case["ratio"] for case in cases if case["group"] == name]
        colours = [OURS if ratio >= 1 else PEER for ratio in ratios]
        axes.scatter(ratios, [row] * len(ratios), s=16, c=colours, alpha=0.6, linewidths=0)
        axes.plot(statistics.geometric_mean(ratios), row, "k|", markersize=14)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.invert_yaxis()
    axes.set_xlabel("The peer's time over Ballast's, for each case and as a geometric mean")
    axes.set_title(machine, parse_math=False)
    return figure


def times(cases: list[Case], machine: str) -> Figure:
    cases = sorted(cases, key=lambda case: case["bytes"])
    sizes = [case["bytes"] for case in cases]
    figure = Figure(figsize=(8, 5), layout="constrained")
    axes = figure.subplots()
    axes.plot(sizes, [case["memory_floor_ms"] for case in cases], "k-", label="Memory floor")
    axes.plot(sizes, [case["peer"]["ms"] for case in cases], "x", color=PEER, label="Peer")
    axes.plot(sizes, [case["ballast"]["ms"] for case in cases], ".", color=OURS, label="Ballast")
    axes.set(xscale="log", yscale="log", xlabel="Bytes of operands", ylabel="Time in ms")
    axes.set_title(machine, parse_math=False)
    axes.legend()
    return figure


def shares(calls: list[Case], machine: str, verdict: str) -> Figure:
    """Shows where a program's time goes, on each library."""
    calls = calls[:MOST_CALLS_DRAWN]
    figure = Figure(figsize=(11, 1.8 + 0.45 * len(calls)), layout="constrained")
    axes = figure.subplots()
    ours = [100 * call["share"] for call in calls]
    theirs = [100 * call["share"] * call["ratio"] for call in calls]
    rows = range(len(calls))
    axes.barh([row - 0.2 for row in rows], ours, height=0.4, color=OURS, label="Ballast")
    axes.barh([row + 0.2 for row in rows], theirs, height=0.4, color=PEER, label="cuBLAS")
    names = [textwrap.fill(call["call"], 70, max_lines=3, placeholder=" …") for call in calls]
    axes.set_yticks(rows, names, fontsize=7, parse_math=False)
    axes.invert_yaxis()
    axes.set_xlabel("Time, in % of that of all the calls on Ballast")
    axes.legend()
    figure.suptitle(f"{machine}\n{textwrap.fill(verdict, 120)}", fontsize=10, parse_math=False)
    return figure


def charts_of(run: dict[str, Any]) -> dict[str, Figure]:
    if "verdict" in run:
        calls = [call for call in run["calls"] if call["ratio"]]
        return {"shares": shares(calls, run["machine"], run["verdict"])} if calls else {}
    cases = [case for case in run["cases"] if case["ratio"] and case["bytes"]]
    if not cases:
        return {}
    draw = groups if all("group" in case for case in cases) else speed_ups
    return {"speed-ups": draw(cases, run["machine"]), "times": times(cases, run["machine"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="the command's output")
    parser.add_argument("folder", type=Path, help="gets speed-ups.svg and times.svg, or shares.svg")
    arguments = parser.parse_args()
    rcParams["svg.fonttype"] = "none"
    try:
        charts = charts_of(json.loads(arguments.run.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError) as problem:
        parser.error(f"{arguments.run} is not the JSON of ballast bench or compare: {problem}")
    if not charts:
        parser.error(f"{arguments.run} has no case that a peer ran too")
    try:
        arguments.folder.mkdir(parents=True, exist_ok=True)
        for name, figure in charts.items():
            figure.savefig(arguments.folder / f"{name}.svg")
    except OSError as problem:
        parser.error(f"cannot write the charts in {arguments.folder}: {problem.strerror}")


if __name__ == "__main__":
    main()
