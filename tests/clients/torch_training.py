"""PyTorch: training, cuDNN's layers, cuSOLVER's routines, and 8-bit products."""

import functools
import os

import linear_algebra
import torch
from torch import nn

DEVICE = os.environ.get("CLIENT_DEVICE", "cuda")
torch.backends.cudnn.allow_tf32 = False


def to_device(array):
    return torch.from_numpy(array).to(DEVICE)


def to_host(tensor):
    return tensor.detach().to(torch.complex128).cpu().numpy()


def train(make_model, shape, dtype=torch.float32, steps=5, as_graph=False):
    torch.manual_seed(0)
    model = make_model().to(DEVICE, dtype)
    inputs = torch.randn(shape).to(DEVICE, dtype)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1)

    def step():
        optimiser.zero_grad(set_to_none=True)
        output = model(inputs)
        output = output[0] if isinstance(output, tuple) else output
        loss = (output.float() - inputs.float().sin()).square().mean()
        loss.backward()
        optimiser.step()
        return loss.detach()

    if not as_graph:
        return to_host(torch.stack([step() for _ in range(steps)]))
    with torch.cuda.stream(torch.cuda.Stream()):
        step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = step()
    return to_host(torch.stack([graph.replay() or loss.clone() for _ in range(steps)]))


def transformer():
    layer = nn.TransformerEncoderLayer(256, 4, 1024, dropout=0, activation="gelu", batch_first=True)
    return nn.TransformerEncoder(layer, 2)


def convolutions():
    return nn.Sequential(nn.Conv2d(8, 32, 3, padding=1), nn.ReLU(), nn.Conv2d(32, 8, 1))


def narrow_operands(dtype):
    a, b = (to_device(9 * linear_algebra.random(rows, 256)).to(dtype) for rows in (128, 64))
    return a, b.t()


def scaled_product(by_rows):
    a, b = narrow_operands(torch.float8_e4m3fn)
    shapes = ((128, 1), (1, 64)) if by_rows else ((1,), (1,))
    scales = [to_device(linear_algebra.random(*shape) + 2) for shape in shapes]
    return to_host(torch._scaled_mm(a, b, *scales, out_dtype=torch.bfloat16))


def block_scaled_product():
    a, b = (
        to_device(linear_algebra.random(rows, 512)).to(torch.float8_e4m3fn) for rows in (64, 256)
    )
    of_a, of_b = (to_device(linear_algebra.random(*shape) + 2).t() for shape in ((4, 64), (2, 4)))
    return to_host(torch._scaled_mm(a, b.t(), of_a, of_b, out_dtype=torch.bfloat16))


def cases():
    for dtype, tolerance in ((torch.float32, 1e-4), (torch.bfloat16, 2e-2)):
        for as_graph in (False, True):
            run = functools.partial(train, transformer, (8, 64, 256), dtype, 50, as_graph)
            yield f"transformer {dtype} graph={as_graph}", tolerance, run
    yield "convolutions", 1e-4, lambda: train(convolutions, (4, 8, 32, 32))
    yield "LSTM", 1e-4, lambda: train(lambda: nn.LSTM(128, 128, 2), (20, 16, 128))
    yield "_int_mm", 0, lambda: to_host(torch._int_mm(*narrow_operands(torch.int8)))
    for by_rows in (False, True):
        yield f"_scaled_mm by_rows={by_rows}", 1e-2, functools.partial(scaled_product, by_rows)
    yield "_scaled_mm by blocks", 1e-2, block_scaled_product
    kinds = ("float32", "float64", "complex64")
    yield from linear_algebra.cases(torch.linalg, to_device, to_host, kinds)
