"""Times PyTorch's products beside a Triton kernel that is held to mma.sync.

On a Hopper GPU, `ballast run --kernels=sm_86 -- python triton_peer.py` then compares two kernels
that a GeForce could run. Triton has the best of several tiles that fit the same 99 KiB.
"""

import os
import statistics
from functools import partial

os.environ["DISABLE_MMA_V3"] = "1"

import torch
import triton
import triton.language as tl
from timing import in_a_graph, median_ms

ORDERS = [768, 1024, 1536, 2048, 3072, 4096, 8192]
# Rows, columns, bytes of k, stages and warps.
TILES = [(128, 256, 64, 4, 8), (128, 128, 128, 3, 4), (128, 128, 64, 4, 4), (64, 128, 128, 4, 4)]
TILES += [(64, 64, 128, 4, 4)]
KINDS = {"bf16": torch.bfloat16, "tf32": torch.float32, "int8": torch.int8}


@triton.jit  # type: ignore[untyped-decorator]
def multiply(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    order: tl.tensor,
    ROWS: tl.constexpr,
    COLS: tl.constexpr,
    DEPTH: tl.constexpr,
    SUM: tl.constexpr,
) -> None:
    """C = A B^T, for orders that are multiples of 256. Two rows of tiles go together, for L2."""
    across, tile = order // COLS, tl.program_id(0)
    rows = (tile // (2 * across) * 2 + tile % 2) * ROWS + tl.arange(0, ROWS)
    cols = tile // 2 % across * COLS + tl.arange(0, COLS)
    a_tile = a + rows[:, None] * order + tl.arange(0, DEPTH)[None, :]
    b_tile = b + cols[None, :] * order + tl.arange(0, DEPTH)[:, None]
    total = tl.zeros((ROWS, COLS), SUM)
    for k in range(0, order, DEPTH):
        total = tl.dot(tl.load(a_tile + k), tl.load(b_tile + k), total, out_dtype=SUM)
    tl.store(c + rows[:, None] * order + cols[None, :], total.to(c.dtype.element_ty))


def call_ms(call: partial[object], order: int) -> float:
    count = max(1, 4096 // order) ** 2
    return median_ms(in_a_graph(lambda: [call() for _ in range(count)]), 3) / count


def speed_up(dtype: torch.dtype, order: int) -> float:
    a, b = (8 * torch.randn(2, order, order, device="cuda")).to(dtype)
    routine = torch.mm if dtype.is_floating_point else torch._int_mm
    ours = routine(a, b.t())
    theirs, times = torch.empty_like(ours), []
    for rows, cols, depth, stages, warps in TILES:
        launch = multiply[(order // rows * (order // cols),)]
        sums = tl.float32 if dtype.is_floating_point else tl.int32
        arguments = (a, b, theirs, order, rows, cols, depth // dtype.itemsize, sums)
        times.append(
            call_ms(partial(launch, *arguments, num_stages=stages, num_warps=warps), order)
        )
        assert (ours - theirs).float().norm() <= 0.01 * ours.float().norm()
    return min(times) / call_ms(partial(routine, a, b.t(), out=ours), order)


if __name__ == "__main__":
    torch.set_float32_matmul_precision("high")
    print("type ", *(f"{order:5}" for order in ORDERS), " mean")
    for name, kind in KINDS.items():
        ratios = [speed_up(kind, order) for order in ORDERS]
        print(f"{name:5}", *(f"{x:5.2f}" for x in [*ratios, statistics.geometric_mean(ratios)]))
