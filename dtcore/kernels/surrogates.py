"""The cut on each numeric column that best imitates a node's own split."""

import numpy as np

from dtcore.arrays import Ints
from dtcore.kernels.items import CASE_MASK, case_of, end_of_known, rank_of
from dtcore.kernels.jit import helper, kernel

_SHIFT = 32
_NONE = -(1 << 62)


@kernel
def imitate(
    items: Ints, starts: Ints, nodes: Ints, side: Ints, agreeing: Ints, positions: Ints
) -> None:
    """`side` is 1 for a case on the first branch, -1 on the second and 0 if it lacks the value.

    Fills in columns × `nodes` arrays: the cases that agree, negative if low values take the
    second branch, and the position of the first item above the cut.
    """
    firsts, seconds = np.zeros(len(nodes), np.int64), np.zeros(len(nodes), np.int64)
    for index, node in enumerate(nodes):
        for case in range(starts[node], starts[node + 1]):
            firsts[index] += side[case] > 0
            seconds[index] += side[case] < 0
    for column in range(len(items)):
        line = items[column]
        for index, node in enumerate(nodes):
            start = starts[node]
            end = end_of_known(line, start, starts[node + 1])
            first, second = firsts[index], seconds[index]
            for position in range(end, starts[node + 1]):
                first -= side[case_of(line[position])] > 0
                second -= side[case_of(line[position])] < 0
            agreeing[column, index] = positions[column, index] = 0
            if first + second < 4:
                continue
            lowest, highest = _second(line, side, start, 1) + 1, _second(line, side, end - 1, -1)
            lead = 0
            for position in range(start, lowest - 1):
                lead += side[case_of(line[position])]
            # The lead and the position share one integer, so that max finds the first best cut.
            straight = flipped = _NONE
            for position in range(lowest, highest + 1):
                item = line[np.uint64(position - 1)]
                lead += side[case_of(item)]
                is_gap = rank_of(item) != rank_of(line[np.uint64(position)])
                early = CASE_MASK - position if is_gap else _NONE
                straight = max(straight, early + (lead << _SHIFT))
                flipped = max(flipped, early - (lead << _SHIFT))
            straight, flipped = straight + (second << _SHIFT), flipped + (first << _SHIFT)
            best = max(straight, flipped)
            if best > 0:
                agreeing[column, index] = (best >> _SHIFT) * (1 if straight >= flipped else -1)
                positions[column, index] = CASE_MASK - (best & CASE_MASK)


@helper
def _second(line: Ints, side: Ints, position: int, step: int) -> int:
    """Each side of the cut needs two cases that the node's own split places."""
    seen = abs(side[case_of(line[position])])
    while seen < 2:
        position += step
        seen += abs(side[case_of(line[position])])
    return position
