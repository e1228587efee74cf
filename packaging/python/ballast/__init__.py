"""Puts this process on Ballast, where `ballast run` cannot be put in front of it.

import ballast
ballast.activate()
import torch
"""

import ctypes
import os
import re
from functools import cache
from importlib.metadata import files
from pathlib import Path
from typing import Any

__all__ = ["ActivationError", "activate", "calls_served"]

_MAJORS = ("13", "12", "11")
_CUBLAS = re.compile(r"libcublas(?P<kind>Lt)?(-[0-9a-f]+)*\.so(\.(?P<major>\d+)[.\d]*)?")


class ActivationError(RuntimeError):
    """Ballast cannot take cuBLAS's place in this process."""


@cache
def _engine_file() -> Path:
    for file in files("ballast") or []:
        if file.name == "libballast.so":
            return Path(str(file.locate())).resolve()
    raise ActivationError("this install of Ballast has no libballast.so; install it again")


def _face(kind: str, major: str) -> str:
    return str(_engine_file().parent / "ballast" / f"libcublas{kind}.so.{major}")


def _loaded_rival() -> str | None:
    mappings = os.fsdecode(Path("/proc/self/maps").read_bytes()).split("\n")
    paths = {mapping[mapping.find("/") :] for mapping in mappings if "/" in mapping}
    for path in sorted(paths):
        is_cublas = _CUBLAS.fullmatch(Path(path).name)
        if is_cublas and not hasattr(ctypes.CDLL(path, os.RTLD_NOLOAD), "ballast_version"):
            return path
    return None


@cache
def _take_over() -> None:
    # The loader gives a library that is asked for by name the one of that soname that it has.
    # cuBLASLt comes first, or cuBLAS would find NVIDIA's through LD_LIBRARY_PATH.
    for major in _MAJORS:
        for kind in ("Lt", ""):
            ctypes.CDLL(_face(kind, major), os.RTLD_GLOBAL)

    # Frameworks also open the copy in NVIDIA's wheel by its path, which no soname catches.
    open_library = vars(ctypes)["_dlopen"]

    def open_ours_instead(name: Any, *mode: int) -> Any:
        wanted = name and _CUBLAS.fullmatch(Path(os.fsdecode(name)).name)
        if wanted and (major := wanted["major"] or _MAJORS[0]) in _MAJORS:
            name = _face(wanted["kind"] or "", major)
        return open_library(name, *mode)

    vars(ctypes)["_dlopen"] = open_ours_instead


def activate() -> None:
    """Makes Ballast serve cuBLAS and cuBLASLt. Call it before importing a framework.

    Calling it again does no harm. Processes that this one starts afresh must call it themselves.
    """
    if not _take_over.cache_info().currsize and (rival := _loaded_rival()):
        raise ActivationError(
            f"NVIDIA's cuBLAS is already loaded, from {rival}. Restart Python or the notebook's "
            "kernel, and call ballast.activate() before importing PyTorch, CuPy or JAX."
        )
    _take_over()


def calls_served() -> int:
    """How many of this process's calls have computed or copied something on Ballast."""
    count = ctypes.CDLL(str(_engine_file())).ballast_calls_served
    count.restype = ctypes.c_ulonglong
    return int(count())
