"""JAX: products at each precision, a compiled network's gradient, and linear algebra."""

import functools
import os

import jax
import linear_algebra
import numpy
from jax import numpy as jnp

# Otherwise XLA compiles kernels of its own for many products, which is slow and tests nothing here.
os.environ["XLA_FLAGS"] = "--xla_gpu_enable_triton_gemm=false"
jax.config.update("jax_enable_x64", True)
jax.config.update("jax_default_matmul_precision", "highest")


def product(kind, precision):
    a = jnp.asarray(linear_algebra.random(700, 500), kind)
    return numpy.asarray(jnp.matmul(a.T, a, precision=precision), "float64")


def loss(layers, x):
    for weights, bias in layers:
        x = jax.nn.gelu(x @ weights + bias)
    return jnp.mean(x**2)


def gradient():
    layers = [(linear_algebra.random(256, 256) / 8, linear_algebra.random(256))] * 3
    gradients = jax.jit(jax.grad(loss))(layers, linear_algebra.random(128, 256))
    return numpy.concatenate([numpy.ravel(part) for part in jax.tree.leaves(gradients)])


def cases():
    for kind in ("bfloat16", "float16", "float32"):
        for precision in ("default", "high", "highest"):
            tolerance = 1e-5 if (kind, precision) == ("float32", "highest") else 1e-2
            yield (
                f"matmul {kind} {precision}",
                tolerance,
                functools.partial(product, kind, precision),
            )
    yield "gradient", 1e-4, gradient
    kinds = ("float32", "float64", "complex64")
    yield from linear_algebra.cases(jnp.linalg, jnp.asarray, numpy.asarray, kinds)
