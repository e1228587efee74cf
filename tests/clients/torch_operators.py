"""PyTorch's own sample inputs for its products and linear algebra, judged against the CPU."""

import functools
import os

import numpy
import torch
from torch.testing._internal.common_methods_invocations import op_db

DEVICE = os.environ.get("CLIENT_DEVICE", "cuda")
PRODUCTS = {"addbmm", "addmm", "addmv", "addr", "baddbmm", "bmm", "dot", "einsum", "matmul", "mm"}
PRODUCTS |= {"mv", "nn.functional.bilinear", "nn.functional.linear", "tensordot", "vdot"}
TOLERANCES = {torch.float16: 2e-2, torch.bfloat16: 1e-1, torch.float32: 2e-3, torch.float64: 1e-7}
TOLERANCES |= {torch.complex64: 2e-3, torch.complex128: 1e-7}


def agrees_with_cpu(operator, sample, tolerance):
    on_cpu = sample.transform(lambda x: x.cpu() if torch.is_tensor(x) else x)
    got, expected = (
        s.output_process_fn_grad(operator(s.input, *s.args, **s.kwargs)) for s in (sample, on_cpu)
    )
    torch.testing.assert_close(
        got, expected, rtol=tolerance, atol=tolerance, equal_nan=True, check_device=False
    )
    return numpy.ones(1)


def cases():
    for operator in op_db:
        if operator.name not in PRODUCTS and not operator.name.startswith("linalg."):
            continue
        for dtype, tolerance in TOLERANCES.items():
            if dtype not in operator.supported_dtypes(DEVICE):
                continue
            torch.manual_seed(0)
            for index, sample in enumerate(operator.sample_inputs(DEVICE, dtype)):
                name = f"{operator.name}.{operator.variant_test_name} {dtype} {index}"
                yield name, 0, functools.partial(agrees_with_cpu, operator, sample, tolerance)
