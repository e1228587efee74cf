"""Times torch._scaled_mm with DeepSeek's block scales. Run it alone, and under `ballast run`."""

import statistics

import torch
from timing import in_a_graph, median_ms

BLOCK = 128
LAYERS = [(2048, 7168), (7168, 2048), (4096, 4096)]
TOKENS = [16, 64, 256, 1024, 4096]
COLD_BYTES = 150e6


def measure(tokens: int, outputs: int, inputs: int) -> tuple[float, float]:
    """Gives the microseconds of a call, with weights that L2 does not hold, and its error."""
    copies = 1 + int(COLD_BYTES / (outputs * inputs))
    x = torch.randn(tokens, inputs).to(torch.float8_e4m3fn)
    weights = torch.randn(copies, outputs, inputs).to(torch.float8_e4m3fn)
    x_scales = (torch.rand(inputs // BLOCK, tokens) + 0.5).T
    weight_scales = (torch.rand(outputs // BLOCK, inputs // BLOCK) + 0.5).T

    def product(w: torch.Tensor) -> torch.Tensor:
        return torch._scaled_mm(x, w.T, x_scales, weight_scales, out_dtype=torch.bfloat16)

    each_weight = weight_scales.repeat_interleave(BLOCK, 0).repeat_interleave(BLOCK, 1)
    right = (x.float() * x_scales.repeat_interleave(BLOCK, 1)) @ (
        weights[0].T.float() * each_weight
    )
    error = float((product(weights[0]) - right).norm() / right.norm())
    step = in_a_graph(lambda: [product(w) for w in weights])
    return 1e3 * median_ms(step) / copies, error


if __name__ == "__main__":
    torch.manual_seed(0)
    times = []
    with torch.device("cuda"):
        for outputs, inputs in LAYERS:
            for tokens in TOKENS:
                us, error = measure(tokens, outputs, inputs)
                times.append(us)
                print(f"{outputs:5} x {tokens:4} x {inputs:4} {us:8.2f} us, error {error:.1e}")
    print(f"geometric mean      {statistics.geometric_mean(times):8.2f} us")
