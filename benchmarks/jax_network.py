"""Times a TF32 training step of a JAX network. Run it alone, and under `ballast run`."""

import itertools
import os
import statistics
import time

# XLA would otherwise write some products itself, with no BLAS.
os.environ["XLA_FLAGS"] = "--xla_gpu_enable_triton_gemm=false"

import jax
import jax.numpy as jnp

WIDTHS, EXAMPLES = [1024, 4096, 4096, 2048, 1024], 8192
Layers = list[tuple[jax.Array, jax.Array]]


def loss(layers: Layers, x: jax.Array) -> jax.Array:
    y = x
    for weights, bias in layers:
        y = jax.nn.relu(y @ weights + bias)
    return jnp.mean((y - x) ** 2)


def descend(layers: Layers, x: jax.Array) -> object:
    return jax.tree.map(lambda p, g: p - 1e-3 * g, layers, jax.grad(loss)(layers, x))


if __name__ == "__main__":
    key = jax.random.key(0)
    values = jax.random.normal(key, (EXAMPLES, max(WIDTHS)))
    sides = itertools.pairwise(WIDTHS)
    model = [(values[:m, :n] / m**0.5, jnp.zeros(n)) for m, n in sides]
    inputs, step, times = values[:, : WIDTHS[0]], jax.jit(descend), []
    for _ in range(30):
        start = time.perf_counter()
        model = jax.block_until_ready(step(model, inputs))
        times.append(1e3 * (time.perf_counter() - start))
    print(f"{'jax-tf32':16} {statistics.median(times[5:]):9.3f} ms")
