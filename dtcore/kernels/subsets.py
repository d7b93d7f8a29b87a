"""The best division of a column's levels into two sets."""

import numpy as np

from dtcore.arrays import Floats, Ints
from dtcore.kernels.criteria import (
    TINY,
    VARIANCE,
    add_row,
    clear_row,
    purity_of,
    weight_of,
)
from dtcore.kernels.jit import helper, kernel
from dtcore.kernels.tallies import Tallies

MOST_LEVELS_TRIED_IN_FULL = 12
_ORDERINGS = 8
_PASSES = 10


@kernel
def best_subsets(impurity: int, tallies: Tallies, minimum: float, margins: Floats) -> Ints:
    """Each entry's side. Where no division has two large enough sides, all are on side 0.

    For a number or two classes, the best division is a cut in the levels ordered by their mean.
    For more classes, all divisions of a few levels are tried. With many, the levels are ordered
    by each of the commonest classes in turn, and the best cut is improved one level at a time.
    """
    side = np.zeros(len(tallies.level), np.int64)
    sides = np.empty((2, tallies.counts.shape[1]))
    for cell in range(len(margins)):
        first, end = tallies.first_entry[cell], tallies.first_entry[cell + 1]
        if end - first < 2:
            continue
        counts, own, margin = tallies.counts[first:end], side[first:end], margins[cell]
        _gather(counts, own, sides)
        n_classes = 0 if impurity == VARIANCE else np.count_nonzero(sides[0])
        if len(counts) <= MOST_LEVELS_TRIED_IN_FULL and (n_classes > 2 or len(counts) == 2):
            _try_all(impurity, counts, sides, minimum, margin, own)
        elif n_classes <= 2:
            by = 1 if impurity == VARIANCE else int(np.argmax(sides[0] > 0))
            _try_order(impurity, counts, sides, by, minimum, margin, -np.inf, own)
        else:
            best = -np.inf
            for by in _order(-sides[0])[: min(n_classes, _ORDERINGS)]:
                best = _try_order(impurity, counts, sides, by, minimum, margin, best, own)
            _improve(impurity, counts, sides, minimum, margin, best, own)
    return side


@kernel
def _order(keys: Floats) -> Ints:
    return np.argsort(keys, kind="mergesort")


@helper
def _gather(counts: Floats, side: Ints, sides: Floats) -> None:
    clear_row(sides, 0)
    clear_row(sides, 1)
    for level in range(len(counts)):
        add_row(sides, side[level], counts, level, 1.0)


@helper
def _move(counts: Floats, level: int, to: int, sides: Floats) -> None:
    add_row(sides, to, counts, level, 1.0)
    add_row(sides, 1 - to, counts, level, -1.0)


@helper
def _purity(impurity: int, sides: Floats, minimum: float) -> float:
    if min(weight_of(impurity, sides, 0), weight_of(impurity, sides, 1)) < minimum - TINY:
        return -np.inf
    return purity_of(impurity, sides, 0) + purity_of(impurity, sides, 1)


@helper
def _try_all(
    impurity: int, counts: Floats, sides: Floats, minimum: float, margin: float, side: Ints
) -> None:
    """In Gray-code order, where each division differs from the last by one level."""
    best, best_code, code = -np.inf, 0, 0
    for step in range(1, 1 << (len(counts) - 1)):
        level = 0
        while not (step >> level) & 1:
            level += 1
        code ^= 1 << level
        _move(counts, level, (code >> level) & 1, sides)
        purity = _purity(impurity, sides, minimum)
        if purity > best + margin:
            best, best_code = purity, code
    for level in range(len(counts)):
        side[level] = (best_code >> level) & 1


@kernel
def _try_order(
    impurity: int,
    counts: Floats,
    sides: Floats,
    by: int,
    minimum: float,
    margin: float,
    best: float,
    side: Ints,
) -> float:
    means = np.empty(len(counts))
    clear_row(sides, 0)
    clear_row(sides, 1)
    for level in range(len(counts)):
        means[level] = counts[level, by] / weight_of(impurity, counts, level)
        add_row(sides, 0, counts, level, 1.0)
    order, best_size = _order(means), 0
    for size in range(1, len(counts)):
        _move(counts, order[size - 1], 1, sides)
        purity = _purity(impurity, sides, minimum)
        if purity > best + margin:
            best, best_size = purity, size
    for position in range(len(counts) if best_size else 0):
        side[order[position]] = position < best_size
    return best


@helper
def _improve(
    impurity: int,
    counts: Floats,
    sides: Floats,
    minimum: float,
    margin: float,
    best: float,
    side: Ints,
) -> None:
    _gather(counts, side, sides)
    for _ in range(_PASSES):
        before = best
        for level in range(len(counts)):
            _move(counts, level, 1 - side[level], sides)
            purity = _purity(impurity, sides, minimum)
            if purity > best + margin:
                best, side[level] = purity, 1 - side[level]
            else:
                _move(counts, level, side[level], sides)
        if best == before:
            break
