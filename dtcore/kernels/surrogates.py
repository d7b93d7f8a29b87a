"""The cut on each numeric column that best imitates a node's own split."""

import numpy as np

from dtcore.arrays import Ints
from dtcore.kernels.items import CASE_MASK, case_of, end_of_known, is_gap
from dtcore.kernels.jit import helper, kernel, span

_BLOCK = 16
_SHIFT = 32
_NONE = -(1 << 62)


@kernel
def imitate(
    items: Ints, starts: Ints, nodes: Ints, side: Ints, agreeing: Ints, positions: Ints
) -> None:
    """`side` is 1 for a case on the first branch, -1 on the second and 0 if it lacks the value.

    Fills in columns × `nodes` arrays of zeros: the cases that agree, negative if low values take
    the second branch, and the first position above the cut. Only a cut that does better than the
    majority is sure to be found.
    """
    for index, node in enumerate(nodes):
        start, stop, n_first, n_second = starts[node], starts[node + 1], 0, 0
        for case in span(start, stop):
            n_first, n_second = n_first + (side[case] > 0), n_second + (side[case] < 0)
        # To beat the majority, one side of the cut must hold mostly cases of the smaller branch.
        reach = stop - start - abs(n_first - n_second)
        for column in range(len(items) if min(n_first, n_second) >= 2 else 0):
            line = items[column]
            end, first, second = end_of_known(line, start, stop), n_first, n_second
            for position in range(end, stop):
                first -= side[case_of(line[position])] > 0
                second -= side[case_of(line[position])] < 0
            if first + second < 4:
                continue
            lowest, highest = _second(line, side, start, 1) + 1, _second(line, side, end - 1, -1)
            near_start = min(highest, start + reach)
            near_end = max(end - reach, near_start + 1, lowest)
            # Agreement and position share one integer, so that max finds the first best cut.
            straight = flipped = (max(n_first, n_second) << _SHIFT) | CASE_MASK
            for low, high in (lowest, near_start), (near_end, highest):
                if low == lowest:
                    lead = _lead(line, side, start, low - 1)
                else:
                    lead = first - second - _lead(line, side, low - 1, end if low <= high else 0)
                for block in range(low, high + 1, _BLOCK):
                    if block + _BLOCK <= high:
                        step = _lead(line, side, block - 1, block - 1 + _BLOCK)
                        most = max(2 * (second + lead) + step, 2 * (first - lead) - step) + _BLOCK
                        if most < 2 * (max(straight, flipped) >> _SHIFT):
                            lead += step
                            continue
                    for position in range(block, min(block + _BLOCK, high + 1)):
                        lead += side[case_of(line[np.uint64(position - 1)])]
                        early = CASE_MASK - position if is_gap(line, position) else _NONE
                        straight = max(straight, early + ((second + lead) << _SHIFT))
                        flipped = max(flipped, early + ((first - lead) << _SHIFT))
            best = max(straight, flipped)
            agreeing[column, index] = (best >> _SHIFT) * (1 if straight >= flipped else -1)
            positions[column, index] = CASE_MASK - (best & CASE_MASK)


@helper
def _lead(line: Ints, side: Ints, start: int, end: int) -> int:
    """How many more of these items take the first branch than the second."""
    lead = 0
    for position in span(start, end):
        lead += side[case_of(line[position])]
    return lead


@helper
def _second(line: Ints, side: Ints, position: int, step: int) -> int:
    """Each side of the cut needs two cases that the node's own split places."""
    seen = abs(side[case_of(line[position])])
    while seen < 2:
        position += step
        seen += abs(side[case_of(line[position])])
    return position


@kernel
def best_imitators(agreeing: Ints, main: Ints, majority: Ints, most: int) -> tuple[Ints, Ints]:
    """The nodes and columns of each node's `most` surrogates, the best and then the first first."""
    found, n_found = np.empty((2, len(main) * min(most, len(agreeing)) + 1), np.int64), 0
    for node in range(len(main)):
        first = n_found
        for column in range(len(agreeing)):
            agreed = agreeing[column, node]
            if agreed > majority[node] and column != main[node]:
                place = n_found
                while place > first and agreeing[found[1, place - 1], node] < agreed:
                    found[1, place] = found[1, place - 1]
                    place -= 1
                found[0, n_found], found[1, place] = node, column
                n_found = min(n_found + 1, first + most)
    return found[0, :n_found], found[1, :n_found]
