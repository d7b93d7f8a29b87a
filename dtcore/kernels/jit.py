"""How kernels are compiled and cached."""

import hashlib
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., object])


def _cache_folder() -> Path:
    """New when any kernel's file is, since numba alone misses an edit to a kernel's callee."""
    sources = sorted(Path(__file__).resolve().parent.glob("*.py"))
    stamps = [(str(path), path.read_bytes()) for path in sources]
    digest = hashlib.sha256(repr((numba.__version__, sys.version, stamps)).encode()).hexdigest()
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("decision-tree-explorer")
    return Path(root) / digest[:16]


CACHE_FOLDER = _cache_folder()
_SETTING_FOLDER = threading.Lock()  # numba has one for all threads, and the app imports on two


def kernel(function: Function) -> Function:
    """Serial and free of the GIL: numba's own parallel mode aborts when two threads call it."""
    options = {"nogil": True, "error_model": "numpy"}
    with _SETTING_FOLDER:
        others, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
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


unsigned: Callable[[Any], int] = int if numba.config.DISABLE_JIT else cast(Any, np.uint64)
"""Marks an index as never negative, which spares the compiled code a test at every use."""


@helper
def span(start: int, end: int) -> range:
    """A range of `unsigned` numbers."""
    return range(unsigned(start), unsigned(end))


def few_turns() -> None:
    """Put in a loop that usually turns two or three times, as over classes, to keep it as written.

    LLVM would unroll and vectorise it, and setting that up costs more than the loop itself.
    """


def prefetch(array: np.ndarray, index: int) -> None:
    """Start to load this element of a contiguous array, counting as if it were flat."""


@intrinsic
def _few_turns(_: object) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind", "readnone"))

    return numba.void(), generate


@intrinsic
def _prefetch(_: object, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        to_read, to_keep, as_data = (ir.IntType(32)(option) for option in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[to_read.type] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, to_read, to_keep, as_data])

    return numba.void(array, numba.int64), generate


if not numba.config.DISABLE_JIT:
    few_turns, prefetch = _few_turns, _prefetch
