"""The cut on each numeric column that best imitates a node's own split.

A case's `pull` is a whole number: its weight if the node's split sends it down the first branch,
minus that for the second, and 0 if it lacks the value. The `lead` of a cut is the sum of the pulls
below it. So the higher the lead, the more cases agree if low values take the first branch, and the
lower, the more agree if the cut is flipped and low values take the second.
"""

from typing import NamedTuple

import numpy as np

from dtcore.arrays import Bools, Ints
from dtcore.kernels.items import case_of, end_of_known, is_gap
from dtcore.kernels.jit import helper, kernel, span, unsigned


class Imitations(NamedTuple):
    """Nodes × features. The other two mean something only where `agreed` beats the majority."""

    agreed: Ints  # the weight that goes the same way as in the node's own split
    position: Ints  # of the first item above the cut
    flipped: Bools


@kernel
def branch_pulls(starts: Ints, nodes: Ints, pull: Ints) -> Ints:
    """For each of `nodes`: the weights of its two branches, and the cases that have no pull."""
    totals = np.empty((len(nodes), 3), np.int64)
    for index, node in enumerate(nodes):
        first = second = n_unplaced = 0
        for case in span(starts[node], starts[node + 1]):
            first, second = first + max(int(pull[case]), 0), second - min(int(pull[case]), 0)
            n_unplaced += pull[case] == 0
        totals[index, 0], totals[index, 1], totals[index, 2] = first, second, n_unplaced
    return totals


@kernel
def imitate(
    items: Ints,
    columns: Ints,
    starts: Ints,
    nodes: Ints,
    totals: Ints,
    pull: Ints,
    least: int,
    out: Imitations,
) -> None:
    """Each side of a cut needs `least` weight. `totals` and `out` go by `nodes`."""
    for index, node in enumerate(nodes):
        start, stop = starts[node], starts[node + 1]
        first, second, n_unplaced = totals[index, 0], totals[index, 1], totals[index, 2]
        # To beat the majority, one side of the cut must hold mostly cases of the smaller branch.
        reach = 2 * min(first, second) + n_unplaced
        for line in range(len(items) if min(first, second) >= least else 0):
            found = _best_cut(items[line], pull, start, stop, first, second, reach, least)
            at = index, unsigned(columns[line])
            out.agreed[at], out.position[at], out.flipped[at] = found


@helper
def _best_cut(
    line: Ints, pull: Ints, start: int, stop: int, first: int, second: int, reach: int, least: int
) -> tuple[int, int, bool]:
    """The lowest of the best cuts within `reach` items of either end.

    `first` and `second` are the weights of the node's two branches.
    """
    agreed, best, flipped = max(first, second), 0, False
    end = end_of_known(line, start, stop)
    for position in span(end, stop):
        own = int(pull[case_of(line[position])])
        first, second = first - max(own, 0), second + min(own, 0)
    if first + second < 2 * least:
        return agreed, best, flipped
    lowest = _reaching(line, pull, start, 1, least) + 1
    highest = _reaching(line, pull, end - 1, -1, least)
    near_start = min(highest, start + reach)
    for low, high in (lowest, near_start), (max(end - reach, near_start + 1, lowest), highest):
        if low > high:
            continue
        if low == lowest:
            lead = _lead(line, pull, start, low - 1)
        else:
            lead = first - second - _lead(line, pull, low - 1, end)
        for position in range(low, high + 1):
            lead += int(pull[case_of(line[unsigned(position - 1)])])
            if (lead > agreed - second or lead < first - agreed) and is_gap(line, position):
                flipped = first - lead > second + lead
                agreed, best = max(first - lead, second + lead), position
    return agreed, best, flipped


@helper
def _lead(line: Ints, pull: Ints, start: int, end: int) -> int:
    lead = 0
    for position in span(start, end):
        lead += int(pull[case_of(line[position])])
    return lead


@helper
def _reaching(line: Ints, pull: Ints, position: int, step: int, least: int) -> int:
    """Step along the line to the item with which the weight passed comes to `least`."""
    weight = abs(int(pull[case_of(line[unsigned(position)])]))
    while weight < least:
        position += step
        weight += abs(int(pull[case_of(line[unsigned(position)])]))
    return position


@kernel
def best_imitators(agreed: Ints, main: Ints, majority: Ints, most: int) -> tuple[Ints, Ints]:
    """The nodes and columns of each node's `most` surrogates: best first, and then in order."""
    found, n = np.empty((2, len(main) * most + 1), np.int64), 0
    for node in range(len(main)):
        first = n
        for column in range(agreed.shape[1]):
            if agreed[node, column] > majority[node] and column != main[node]:
                place = n
                while place > first and agreed[node, found[1, place - 1]] < agreed[node, column]:
                    found[1, place] = found[1, place - 1]
                    place -= 1
                found[0, n], found[1, place] = node, column
                n = min(n + 1, first + most)
    return found[0, :n], found[1, :n]
