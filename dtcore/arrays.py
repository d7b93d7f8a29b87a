"""Array types, and helpers for many short lists pooled in one array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]


def offsets_of(lengths: Ints) -> Ints:
    """Where each list starts in the pool, followed by the pool's size."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners_of(offsets: Ints) -> Ints:
    """For each pooled entry, the list that it belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The ranges laid end to end: their offsets, and the numbers in them."""
    offsets = offsets_of(lengths)
    return offsets, np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def take_lists(offsets: Ints, lists: Ints) -> tuple[Ints, Ints]:
    """The offsets of the chosen lists in a new pool, and their entries in the old one."""
    return ranges(offsets[lists], offsets[lists + 1] - offsets[lists])
