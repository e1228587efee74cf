"""Times work that PyTorch queues on a GPU."""

import itertools
import statistics
from collections.abc import Callable

import torch

Step = Callable[[], object]


def median_ms(step: Step, repeats: int = 7) -> float:
    """Runs the step back to back, and leaves out the first two runs."""
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(repeats + 2)]
    for mark in marks:
        step()
        mark.record()
    torch.cuda.synchronize()
    return float(statistics.median(a.elapsed_time(b) for a, b in itertools.pairwise(marks[1:])))


def in_a_graph(step: Step) -> Step:
    """Captures the step, after a run on the same stream that lets libraries start."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        step()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        step()
    return lambda: graph.replay()
