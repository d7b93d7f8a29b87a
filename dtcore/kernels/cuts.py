"""The best threshold on each numeric column at each node."""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels.criteria import TINY, VARIANCE, add_case, clear_row, set_row, weight_of
from dtcore.kernels.items import MISSING_RANK, case_of, end_of_known, rank_of
from dtcore.kernels.jit import helper, kernel, span
from dtcore.kernels.scans import (
    LEFT,
    NO_ROOM,
    RIGHT,
    Found,
    scan_counts,
    scan_variance,
    scan_weights,
    screen_variance,
)

LARGEST_SCALED_MINIMUM = 25.0
NO_GAP = NO_ROOM - 1
_NEAR = 1 - 1e-6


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
    first_node: int,
    end_node: int,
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
    that gains less than another may be left out of `out`.
    """
    sides, counts = np.empty((4, sums.shape[1])), np.empty((2, sums.shape[1]), np.int64)
    screens = skip_losers and impurity == VARIANCE
    excess, reach = np.empty(len(target) if screens else 0), np.empty(len(items))
    for column in range(len(items)):
        reach[column] = np.inf
    for node in range(first_node, end_node):
        start, stop, margin, hope = starts[node], starts[node + 1], margins[node], 0.0
        if screens and stop - start > 2:
            mean = sums[node, 1] / sums[node, 0]
            hope = _screen(items, start, stop, target, mean, table, excess, reach) - 100 * margin
        # First look only for a cut near the most that the screen allows, which is usually there.
        for attempt in range(2 if hope > 0 else 1):
            floor, is_found = max(hope, 0.0) if attempt == 0 else 0.0, False
            known, least, edge, is_complete = 0.0, 0.0, 0, False
            for column in range(len(items)):
                if stop - start > 2 and floor > 0 and reach[column] <= floor:
                    continue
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
                elif impurity == VARIANCE:
                    mean = sides[RIGHT, 1] / known
                    found = scan_variance(
                        line, start, end, edge, target, mean, table, margin, floor
                    )
                elif whole[node]:
                    found = scan_counts(
                        impurity, line, start, end, edge, sides, counts, table, margin, floor
                    )
                else:
                    clear_row(sides, LEFT)
                    found = scan_weights(impurity, line, start, end, sides, weights, least, margin)
                if not skip_losers or found[0] >= 0:
                    _enter(out, column, node, found, known, end)
                if skip_losers and found[0] >= 0:
                    floor, is_found = max(floor, found[2]), True
                    if stop - start == 2:  # two cases part in only one way
                        break
            if is_found:
                break


@helper
def _screen(
    items: Ints,
    start: int,
    stop: int,
    target: Floats,
    mean: float,
    table: Floats,
    excess: Floats,
    reach: Floats,
) -> float:
    """Bound each column's gain in `reach`, and give a little less than the highest bound.

    A column with missing values has another mean, and so no bound.
    """
    for case in span(start, stop):
        excess[case] = target[case] - mean
    screen_variance(items, start, stop, excess, table, reach)
    furthest = 0.0
    for column in range(len(items)):
        if rank_of(items[column, np.uint64(stop - 1)]) == MISSING_RANK:
            reach[column] = np.inf
        else:
            furthest = max(furthest, reach[column])
    return _NEAR * furthest


@helper
def _enter(out: Cuts, column: int, node: int, found: Found, known: float, end: int) -> None:
    out.position[column, node], out.tries[column, node] = found[0], found[1]
    out.gained[column, node], out.left[column, node] = found[2], found[3]
    out.known[column, node], out.known_end[column, node] = known, end
