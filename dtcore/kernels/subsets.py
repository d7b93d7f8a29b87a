"""The best division of a column's levels into two sets."""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import TINY, VARIANCE, add_row, clear_row, purity_of, weight_of
from dtcore.kernels.jit import helper, kernel
from dtcore.kernels.tallies import Tallies

MOST_LEVELS_TRIED_IN_FULL = 12
_ORDERINGS = 8
_PASSES = 10


class _Cell(NamedTuple):
    impurity: int
    minimum: float
    margin: float  # by how much a later division must beat the best so far
    counts: Floats  # each level's tally
    sizes: Floats  # and its size
    side: Ints  # and its side in the best division so far
    sides: Floats  # the two tallies of the division that is being tried
    side_sizes: Floats


@kernel
def best_subsets(
    impurity: int, tallies: Tallies, sizes: Floats, minimum: float, margins: Floats
) -> Ints:
    """Each entry's side. Where no division has two large enough sides, all are on side 0.

    For a number or two classes, the best division is a cut in the levels ordered by their mean.
    For more classes, all divisions of a few levels are tried. With many, the levels are ordered
    by each of the commonest classes in turn, and the best cut is improved one level at a time.
    """
    side = np.zeros(len(tallies.level), np.int64)
    sides, side_sizes = np.empty((2, tallies.counts.shape[1])), np.empty(2)
    for index in range(len(margins)):
        own = slice(tallies.first_entry[index], tallies.first_entry[index + 1])
        n_levels = own.stop - own.start
        if n_levels < 2:
            continue
        counts, margin = tallies.counts[own], margins[index]
        cell = _Cell(impurity, minimum, margin, counts, sizes[own], side[own], sides, side_sizes)
        _gather(cell)
        n_classes = 0 if impurity == VARIANCE else np.count_nonzero(sides[0])
        if n_levels <= MOST_LEVELS_TRIED_IN_FULL and (n_classes > 2 or n_levels == 2):
            _try_all(cell)
        elif n_classes <= 2:
            _try_order(cell, 1 if impurity == VARIANCE else int(np.argmax(sides[0] > 0)), -np.inf)
        else:
            best = -np.inf
            for by in _order(-sides[0])[: min(n_classes, _ORDERINGS)]:
                best = _try_order(cell, by, best)
            _improve(cell, best)
    return side


@kernel
def _order(keys: Floats) -> Ints:
    return np.argsort(keys, kind="mergesort")


@helper
def _gather(cell: _Cell) -> None:
    """Put every level on side 0."""
    for side in range(2):
        clear_row(cell.sides, side)
        cell.side_sizes[side] = 0.0
    for level in range(len(cell.counts)):
        add_row(cell.sides, 0, cell.counts, level, 1.0)
        cell.side_sizes[0] += cell.sizes[level]


@helper
def _move(cell: _Cell, level: int, to: int) -> float:
    """Gives the purity afterwards, or minus infinity if a side is then too small."""
    for side, sign in (to, 1.0), (1 - to, -1.0):
        add_row(cell.sides, side, cell.counts, level, sign)
        cell.side_sizes[side] += sign * cell.sizes[level]
    if min(cell.side_sizes[0], cell.side_sizes[1]) < cell.minimum - TINY:
        return -np.inf
    return purity_of(cell.impurity, cell.sides, 0) + purity_of(cell.impurity, cell.sides, 1)


@helper
def _try_all(cell: _Cell) -> None:
    """In Gray-code order, where each division differs from the last by one level's bit."""
    best, best_bits, bits = -np.inf, 0, 0
    for step in range(1, 1 << (len(cell.counts) - 1)):
        level = 0
        while not (step >> level) & 1:
            level += 1
        bits ^= 1 << level
        purity = _move(cell, level, (bits >> level) & 1)
        if purity > best + cell.margin:
            best, best_bits = purity, bits
    for level in range(len(cell.counts)):
        cell.side[level] = (best_bits >> level) & 1


@kernel
def _try_order(cell: _Cell, by: int, best: float) -> float:
    means = np.empty(len(cell.counts))
    for level in range(len(means)):
        means[level] = cell.counts[level, by] / weight_of(cell.impurity, cell.counts, level)
    _gather(cell)
    order, best_size = _order(means), 0
    for size in range(1, len(means)):
        purity = _move(cell, order[size - 1], 1)
        if purity > best + cell.margin:
            best, best_size = purity, size
    for position in range(len(means) if best_size else 0):
        cell.side[order[position]] = position < best_size
    return best


@helper
def _improve(cell: _Cell, best: float) -> None:
    side = cell.side
    _gather(cell)
    for level in range(len(side)):
        if side[level]:
            _move(cell, level, 1)
    for _ in range(_PASSES):
        before = best
        for level in range(len(side)):
            purity = _move(cell, level, 1 - side[level])
            if purity > best + cell.margin:
                best, side[level] = purity, 1 - side[level]
            else:
                _move(cell, level, side[level])
        if best == before:
            break
