"""The best threshold on each numeric column at each node."""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.criteria import TINY, VARIANCE, add_case, clear_row, set_row, weight_of
from dtcore.kernels.items import case_of, end_of_known, rank_of
from dtcore.kernels.jit import kernel, span
from dtcore.kernels.scans import LEFT, NO_ROOM, RIGHT, scan_counts, scan_variance, scan_weights

LARGEST_SCALED_MINIMUM = 25.0
NO_GAP = NO_ROOM - 1


class Cuts(NamedTuple):
    """Columns × nodes. `position` is that of the first item above the cut, NO_ROOM or NO_GAP."""

    position: Ints
    known_end: Ints
    tries: Ints
    gained: Floats
    known: Floats
    left: Floats


@kernel
def smallest_side(minimum: float, share: float, known: float) -> float:
    """Quinlan's rule: a side needs a share of the known weight, within fixed bounds."""
    return max(minimum, min(share * known, LARGEST_SCALED_MINIMUM))


@kernel
def best_cuts(
    impurity: int,
    items: Ints,
    starts: Ints,
    sums: Floats,
    whole: Bools,
    target: Floats,
    weights: Floats,
    minimum: float,
    minimum_share: float,
    margins: Floats,
    table: Floats,
    skip_losers: bool,
    out: Cuts,
) -> None:
    """A later cut must beat the best so far by the node's margin, so ties go to the lowest.

    `table` holds n log n for each count n, or for VARIANCE 1 / n. With `skip_losers`, a column
    that gains no more than an earlier one may be given as having NO_ROOM.
    """
    sides = np.empty((4, sums.shape[1]))
    counts = np.empty((2, sums.shape[1]), np.int64)
    for node in range(len(sums)):
        start, stop, margin, floor = starts[node], starts[node + 1], margins[node], 0.0
        known, least, edge, is_complete = 0.0, 0.0, 0, False
        for column in range(len(items)):
            line = items[column]
            end = end_of_known(line, start, stop)
            if end < stop or not is_complete:  # else these hold from the last column
                set_row(sides, RIGHT, sums, node)
                for position in span(end, stop):
                    case = case_of(line[position])
                    add_case(impurity, sides, RIGHT, target[case], -weights[case])
                known = weight_of(impurity, sides, RIGHT) if end > start else 0.0
                least = smallest_side(minimum, minimum_share, known) - TINY
                edge, is_complete = max(int(np.ceil(least)), 1), end == stop
            if end - start < 2 or rank_of(line[start]) == rank_of(line[end - 1]):
                found = NO_GAP, 0, 0.0, 0.0
            elif floor > 0 and stop - start == 2:  # two cases part in only one way
                found = NO_ROOM, 0, 0.0, 0.0
            elif impurity == VARIANCE:
                mean = sides[RIGHT, 1] / known
                found = scan_variance(line, start, end, edge, target, mean, table, margin, floor)
            elif whole[node]:
                found = scan_counts(
                    impurity, line, start, end, edge, sides, counts, table, margin, floor
                )
            else:
                clear_row(sides, LEFT)
                found = scan_weights(impurity, line, start, end, sides, weights, least, margin)
            out.position[column, node], out.tries[column, node] = found[0], found[1]
            out.gained[column, node] = found[2] if found[0] >= 0 else 0.0
            out.left[column, node], out.known[column, node] = found[3], known
            out.known_end[column, node] = end
            floor = max(floor, found[2]) if skip_losers and found[0] >= 0 else floor
