"""Array types, and helpers for many short lists pooled in one array."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]


def offsets_of(lengths: Ints) -> Ints:
    """Where each list starts in the pool, followed by the pool's size."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def owners_of(offsets: Ints) -> Ints:
    """For each pooled entry, the list that it belongs to."""
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """The ranges laid end to end: their offsets, and the numbers in them."""
    offsets = offsets_of(lengths)
    return offsets, np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths)


def take_lists(offsets: Ints, lists: Ints) -> tuple[Ints, Ints]:
    """The offsets of the chosen lists in a new pool, and their entries in the old one."""
    return ranges(offsets[lists], offsets[lists + 1] - offsets[lists])


def part_in(numbers: Ints, block: slice) -> slice:
    """Where those of some rising numbers are that lie in a block."""
    return slice(*numbers.searchsorted([block.start, block.stop]))


def across(combine: np.ufunc, table: Floats) -> Floats:
    """Each row reduced to one number. NumPy's own way is slow on rows of only a few."""
    if not 1 < table.shape[1] < 8:
        return combine.reduce(table, axis=1)
    return reduce(combine, table.T)


def bin_edges(values: Floats, most: int) -> Floats:
    """For a histogram. Whole numbers get bins of a whole width, so none is empty by accident."""
    low, high = values.min(), values.max()
    if low == high:
        return np.array([low - 0.5 - abs(low) * 1e-9, high + 0.5 + abs(high) * 1e-9])
    if max(abs(low), abs(high)) < 1e12 and (values == np.round(values)).all():
        width = np.ceil((high - low + 1) / most)
        return np.arange(low - 0.5, high + width, width)
    return np.linspace(low / 2, high / 2, most + 1) * 2  # their difference could overflow
