"""The best threshold on each numeric column at each node."""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Floats, Ints
from dtcore.kernels import scans
from dtcore.kernels.criteria import TINY, VARIANCE, add_case, set_row, weight_of
from dtcore.kernels.items import MISSING_RANK, RANK_SHIFT, case_of, end_of_known, rank_of
from dtcore.kernels.jit import helper, kernel, span, unsigned
from dtcore.kernels.scans import NO_ROOM, RIGHT, Found, Stretch
from dtcore.kernels.splits import NO_BRANCH

LARGEST_SCALED_MINIMUM = 25.0
NO_GAP = NO_ROOM - 1
_NEAR = 1 - 1e-6


class CutTask(NamedTuple):
    impurity: int
    minimum: float  # these two are for `smallest_side`
    minimum_share: float
    skip_losers: bool  # whether a column that gains less than another may be left out
    place_missing: bool  # whether missing values are tried on each side, in place of being left out
    by_count: Floats  # n log n for each count n, or for VARIANCE 1 / n
    # For each node:
    starts: Ints
    sums: Floats  # its tally
    node_sizes: Floats
    whole: Bools  # whether every case has a weight and size of 1
    margins: Floats  # by how much a later cut must beat the best so far, so that ties go low
    # For each case:
    target: Floats
    weights: Floats
    sizes: Floats


class Cuts(NamedTuple):
    """The best cuts, as lines × nodes."""

    position: Ints  # of the first item above the cut; or NO_ROOM, or NO_GAP
    known_end: Ints  # the position at which the missing values begin
    missing: Ints  # their branch, or NO_BRANCH
    tries: Ints  # the number of cuts that were allowed
    gained: Floats  # the purity gained
    known: Floats  # the weight that has a value
    left: Floats  # the weight below the cut


@kernel
def smallest_side(minimum: float, share: float, known: float) -> float:
    """Quinlan's rule: a side needs a share of the rows that have a value, within fixed bounds."""
    return max(minimum, min(share * known, LARGEST_SCALED_MINIMUM))


@kernel
def best_cuts(task: CutTask, items: Ints, first_node: int, end_node: int, out: Cuts) -> None:
    width = task.sums.shape[1]
    sides, counts = np.empty((4, width)), np.empty((2, width), np.int64)
    screens = task.skip_losers and task.impurity == VARIANCE
    excess, most_gain = np.empty(len(task.target) if screens else 0), np.empty(len(items))
    spare = np.empty(items.shape[1] if task.place_missing else 0, np.int64)
    for node in range(first_node, end_node):
        for line in range(len(items)):
            most_gain[line] = np.inf
        hope = 0.0
        if screens and task.whole[node] and task.starts[node + 1] - task.starts[node] > 2:
            hope = _screen(task, items, node, excess, most_gain)
        # First look only for a cut near the most that the screen allows, which is usually there.
        for floor in hope, 0.0:
            room = sides, counts, spare
            if _search_node(task, items, node, floor, most_gain, room, out) or not floor:
                break


@helper
def _search_node(
    task: CutTask,
    items: Ints,
    node: int,
    floor: float,
    most_gain: Floats,
    room: tuple[Floats, Ints, Ints],
    out: Cuts,
) -> bool:
    """Enter each line's best cut, and say whether any has one that gains more than `floor`."""
    start, stop, (sides, counts, spare) = task.starts[node], task.starts[node + 1], room
    known, least, previous_end, is_found = 0.0, 0.0, -1, False
    for index in range(len(items)):
        if floor > 0 and most_gain[index] <= floor:
            continue
        line = items[index]
        known_end = end_of_known(line, start, stop)
        end = stop if task.place_missing else known_end
        if not end == previous_end == stop:  # lines with no missing values share these figures
            known, least = _tally_known(task, line, node, end, sides)
        previous_end, found, missing = end, (NO_GAP, 0, 0.0, 0.0), NO_BRANCH
        if end - start >= 2 and rank_of(line[start]) != rank_of(line[end - 1]):
            # Missing values are sorted last, so the first scan has them above the cut.
            for turn in range(1 + (known_end < end)):
                if turn:
                    line = spare
                    _missing_first(items[index], start, known_end, stop, spare)
                at, n_tried, gain, below = _scan(task, line, node, end, least, floor, sides, counts)
                if not turn:
                    found, missing = (at, n_tried, gain, below), 1 if known_end < end else NO_BRANCH
                elif at > start + stop - known_end and (
                    found[0] < 0 or gain > found[2] + task.margins[node]
                ):
                    found, missing = (at - (stop - known_end), n_tried, gain, below), 0
        position, tries, gained, left = found
        if position >= 0 or not task.skip_losers:
            out.position[index, node], out.tries[index, node] = position, tries
            out.gained[index, node], out.left[index, node] = gained, left
            out.known[index, node], out.known_end[index, node] = known, known_end
            out.missing[index, node] = missing
        if position >= 0 and task.skip_losers:
            floor, is_found = max(floor, gained), True
            if stop - start == 2:  # two cases part in only one way
                break
    return is_found


@helper
def _missing_first(line: Ints, start: int, known_end: int, stop: int, out: Ints) -> None:
    """The node's items, with the missing values ranked below all others."""
    n_missing = stop - known_end
    for position in range(known_end, stop):
        out[position - known_end + start] = line[position] & ((1 << RANK_SHIFT) - 1)
    for position in range(start, known_end):
        out[position + n_missing] = line[position] + (1 << RANK_SHIFT)


@helper
def _tally_known(
    task: CutTask, line: Ints, node: int, end: int, sides: Floats
) -> tuple[float, float]:
    """Tally the cases that have a value in sides[RIGHT]. Gives their weight, and the size that
    each side of a cut must exceed."""
    set_row(sides, RIGHT, task.sums, node)
    size = task.node_sizes[node]
    for position in span(end, task.starts[node + 1]):
        case = case_of(line[position])
        add_case(task.impurity, sides, RIGHT, task.target[case], -task.weights[case])
        size -= task.sizes[case]
    known = weight_of(task.impurity, sides, RIGHT) if end > task.starts[node] else 0.0
    return known, smallest_side(task.minimum, task.minimum_share, size) - TINY


@helper
def _scan(
    task: CutTask,
    line: Ints,
    node: int,
    end: int,
    least: float,
    floor: float,
    sides: Floats,
    counts: Ints,
) -> Found:
    """Take the quickest scan that suits the node."""
    start, margin, impurity = task.starts[node], task.margins[node], task.impurity
    if task.whole[node]:
        edge = max(int(np.ceil(least)), 1)
        at = Stretch(start, end, start + edge, end - edge)
        if impurity == VARIANCE:
            return scans.scan_variance(line, at, sides, task.target, task.by_count, margin, floor)
        return scans.scan_counts(impurity, line, at, sides, counts, task.by_count, margin, floor)
    lowest = _past(line, task.sizes, start, end, 1, least)
    at = Stretch(start, end, lowest, _past(line, task.sizes, end - 1, start - 1, -1, least) + 1)
    if at.lowest > at.highest:
        return NO_ROOM, 0, 0.0, 0.0
    if impurity == VARIANCE:
        return scans.scan_weighted_variance(line, at, sides, task.target, task.weights, margin)
    return scans.scan_weights(impurity, line, at, sides, task.weights, margin)


@helper
def _past(line: Ints, sizes: Floats, position: int, end: int, step: int, least: float) -> int:
    """Step along the line until the items passed are larger than `least`."""
    size = 0.0
    while position != end and size <= least:
        size += sizes[case_of(line[unsigned(position)])]
        position += step
    return position


@helper
def _screen(task: CutTask, items: Ints, node: int, excess: Floats, most_gain: Floats) -> float:
    """Bound each line's gain in `most_gain`, and give a little less than the highest bound.

    A line with missing values has another mean, and so no bound.
    """
    start, stop = task.starts[node], task.starts[node + 1]
    mean, highest = task.sums[node, 1] / task.sums[node, 0], 0.0
    for case in span(start, stop):
        excess[case] = task.target[case] - mean
    scans.screen_variance(items, start, stop, excess, task.by_count, most_gain)
    for line in range(len(items)):
        if rank_of(items[line, unsigned(stop - 1)]) == MISSING_RANK:
            most_gain[line] = np.inf
        else:
            highest = max(highest, most_gain[line])
    return max(_NEAR * highest - 100 * task.margins[node], 0.0)
