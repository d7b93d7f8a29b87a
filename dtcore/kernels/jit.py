"""How kernels are compiled and cached."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import numpy as np
import platformdirs

Function = TypeVar("Function", bound=Callable[..., object])


def _cache_folder() -> Path:
    """New when any kernel's file is, since numba alone misses an edit to a kernel's callee."""
    sources = sorted(Path(__file__).resolve().parent.glob("*.py"))
    stamps = [(str(path), path.read_bytes()) for path in sources]
    digest = hashlib.sha256(repr((numba.__version__, sys.version, stamps)).encode()).hexdigest()
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("decision-tree-explorer")
    return Path(root) / digest[:16]


CACHE_FOLDER = _cache_folder()


def kernel(function: Function) -> Function:
    """Serial and free of the GIL: numba's own parallel mode aborts when two threads call it."""
    others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    options = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # nowhere to write, so each launch compiles
        return cast(Function, numba.njit(**options)(function))
    finally:
        numba.config.CACHE_DIR = others


def helper(function: Function) -> Function:
    """A function that only kernels call. It may not make or return an array.

    It counts no references to its arguments, which would cost many times its own work.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", _nrt=False, **options)(function))


@helper
def span(start: int, end: int) -> range:
    """A range of unsigned numbers, which index an array without a test for being negative."""
    return range(np.uint64(start), np.uint64(end))
