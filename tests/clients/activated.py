"""Usage: activated.py BUILD_FOLDER FRAMEWORK

ballast.activate() puts a framework on Ballast, with no `ballast run` in front of the process.
"""

import importlib.util
import os
import sys
import tempfile
from pathlib import Path

from compare import SKIPPED


def product_of_ones(framework, order):
    os.environ["XLA_FLAGS"] = "--xla_gpu_enable_triton_gemm=false"
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    arrays = importlib.import_module("jax.numpy" if framework == "jax" else framework)
    ones = arrays.ones((order, order), **({"device": "cuda"} if framework == "torch" else {}))
    return float((ones @ (2 * ones))[1, 2])


def main(build, framework):
    if not importlib.util.find_spec(framework):
        print(f"Skipped: {framework} is not installed")
        return SKIPPED
    with tempfile.TemporaryDirectory() as site:
        record = Path(site, "ballast-0.dist-info/RECORD")
        record.parent.mkdir()
        record.with_name("METADATA").write_text("Name: ballast\nVersion: 0\n")
        Path(site, "lib").symlink_to(Path(build, "lib").resolve())
        record.write_text("lib/libballast.so,,\n")
        sys.path[:0] = [site, str(Path(__file__).parents[2] / "packaging/python")]
        import ballast

        ballast.activate()
    assert ballast.calls_served() == 0
    assert product_of_ones(framework, 512) == 1024
    assert ballast.calls_served() > 0
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
