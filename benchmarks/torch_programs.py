"""Times a step of ordinary PyTorch programs. Run it alone, and under `ballast run`."""

import argparse
from collections.abc import Callable

import torch
from timing import Step, in_a_graph, median_ms
from torch import nn
from torch.nn.functional import linear, rms_norm, scaled_dot_product_attention, silu


def decoding(width: int, hidden: int, layers: int, tokens: int) -> Step:
    """One token of each sequence through a Llama-like model, with 256 tokens in its cache."""
    vocabulary, head, cached = 32000, 128, 256

    def draw(*sizes: int) -> torch.Tensor:
        return torch.randn(sizes, dtype=torch.bfloat16) / sizes[-1] ** 0.5

    sides = [(3 * width, width), (width, width), (2 * hidden, width), (width, hidden)]
    blocks = [[draw(*side) for side in sides] for _ in range(layers)]
    cache = draw(tokens, width // head, cached, head)
    words, inputs = draw(vocabulary, width), draw(tokens, width)

    def step() -> torch.Tensor:
        x = inputs
        for qkv, mix, gate_and_up, down in blocks:
            queries = linear(rms_norm(x, [width]), qkv)[:, :width].reshape(tokens, -1, 1, head)
            attended = scaled_dot_product_attention(queries, cache, cache)
            x = x + linear(attended.reshape(tokens, width), mix)
            gate, up = linear(rms_norm(x, [width]), gate_and_up).chunk(2, dim=1)
            x = x + linear(silu(gate) * up, down)
        return linear(x, words).argmax(1)

    return in_a_graph(step)


def encoder(width: int, layers: int, dtype: torch.dtype) -> nn.Module:
    heads = width // (64 if width <= 1024 else 128)
    layer = nn.TransformerEncoderLayer(
        width, heads, 4 * width, dropout=0, activation="gelu", batch_first=True
    )
    return nn.TransformerEncoder(layer, layers).to(dtype)


def bert_inference() -> Step:
    model = encoder(768, 12, torch.float16).eval().requires_grad_(False)
    inputs = torch.randn(32, 128, 768, dtype=torch.float16)
    return in_a_graph(lambda: model(inputs))


def training(width: int, layers: int, sequences: int, tokens: int, dtype: torch.dtype) -> Step:
    model = encoder(width, layers, dtype)
    inputs = torch.randn(sequences, tokens, width, dtype=dtype)
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-5, fused=True)

    def step() -> None:
        optimiser.zero_grad()
        nn.functional.mse_loss(model(inputs), inputs.sin()).backward()
        optimiser.step()

    return step


def linear_algebra(routine: Callable[..., object], *shapes: tuple[int, ...], wide: bool) -> Step:
    dtype = torch.float64 if wide else torch.float32
    operands = [torch.randn(shape, dtype=dtype) for shape in shapes]
    return lambda: routine(*operands)


PROGRAMS: dict[str, Callable[[], Step]] = {
    "decode-1b": lambda: decoding(2048, 5632, 22, tokens=8),
    "decode-7b": lambda: decoding(4096, 11008, 32, tokens=32),
    "bert-inference": bert_inference,
    "train-wide-bf16": lambda: training(4096, 2, 16, 512, torch.bfloat16),
    "train-gpt2-bf16": lambda: training(768, 12, 16, 1024, torch.bfloat16),
    "train-wide-f32": lambda: training(4096, 2, 16, 512, torch.float32),
    "train-gpt2-f32": lambda: training(768, 12, 8, 1024, torch.float32),
    "train-bert-f32": lambda: training(1024, 12, 32, 128, torch.float32),
    "qr-f64": lambda: linear_algebra(torch.linalg.qr, (6000, 6000), wide=True),
    "eigh-f64": lambda: linear_algebra(torch.linalg.eigh, (6000, 6000), wide=True),
    "inverses": lambda: linear_algebra(torch.linalg.inv_ex, (200000, 6, 6), wide=False),
    "least-squares": lambda: linear_algebra(
        torch.linalg.lstsq, (2000, 128, 16), (2000, 128, 1), wide=False
    ),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"of {', '.join(PROGRAMS)}; by default, all")
    names = parser.parse_args().programs or list(PROGRAMS)
    if unknown := [name for name in names if name not in PROGRAMS]:
        parser.error(f"there is no program {unknown[0]!r}")
    torch.set_float32_matmul_precision("highest")
    for name in names:
        torch.manual_seed(0)
        with torch.device("cuda"):
            program = PROGRAMS[name]()
        print(f"{name:16} {median_ms(program, repeats=5):9.3f} ms", flush=True)
