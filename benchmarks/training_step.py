"""Times a transformer's training step in PyTorch. Run it alone, and under `ballast run`."""

import itertools
import statistics

import torch
from torch import nn

WIDTH, LAYERS, SEQUENCES, TOKENS = 4096, 2, 16, 512


def step_ms(dtype: torch.dtype) -> tuple[float, float]:
    """Gives the median time of a step, and the last loss."""
    torch.manual_seed(0)
    with torch.device("cuda"):
        layer = nn.TransformerEncoderLayer(
            WIDTH, WIDTH // 128, 4 * WIDTH, dropout=0, activation="gelu", batch_first=True
        )
        model = nn.TransformerEncoder(layer, LAYERS).to(dtype)
        inputs = torch.randn(SEQUENCES, TOKENS, WIDTH, dtype=dtype)
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(10)]
    for mark in marks:
        optimiser.zero_grad()
        loss = nn.functional.mse_loss(model(inputs), inputs.sin())
        loss.backward()
        optimiser.step()
        mark.record()
    torch.cuda.synchronize()
    times = [start.elapsed_time(end) for start, end in itertools.pairwise(marks[2:])]
    return statistics.median(times), loss.item()


if __name__ == "__main__":
    torch.set_float32_matmul_precision("highest")
    for kind in (torch.float32, torch.bfloat16):
        milliseconds, last_loss = step_ms(kind)
        print(f"{kind}: {milliseconds:.2f} ms a step, loss {last_loss:.6f}")
