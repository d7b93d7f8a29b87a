"""The cut on each numeric column that best imitates a node's own split."""

import numpy as np

from dtcore.arrays import Ints
from dtcore.kernels.items import CASE_MASK, case_of, end_of_known, is_gap
from dtcore.kernels.jit import few_turns, helper, kernel, prefetch, span

SHIFT = 32
FLIPPED = 1 << 31
"""An imitation packs, from the top: the cases that agree, whether low values take the second
branch, and the first position above the cut."""
_BLOCK = 16
_FEW_CASES = 200
_AHEAD = 64  # items
_NONE = -(1 << 62)


def _walks() -> Ints:
    """For up to 8 cases' sides, as bits after a leading 1: the highest and the lowest lead along
    the way, each less the steps to it, and the lead at the end. Leads are shifted up."""
    walks = np.zeros((512, 3), np.int64)
    for bits in range(2, len(walks)):
        leads = np.cumsum([2 * int(bit) - 1 for bit in f"{bits:b}"[1:]], dtype=np.int64) << SHIFT
        steps = np.arange(1, len(leads) + 1)
        walks[bits] = (leads - steps).max(), (-leads - steps).max(), leads[-1]
    return walks


_WALKS = _walks()


@kernel
def imitate(items: Ints, columns: Ints, starts: Ints, nodes: Ints, side: Ints, out: Ints) -> None:
    """`side` is 1 for a case on the first branch, -1 on the second and 0 if it lacks the value.

    Enters imitations in `out`, which is `nodes` × features. Only a cut that does better than the
    majority is sure to be found.
    """
    for index, node in enumerate(nodes):
        start, stop, n_first, n_second = starts[node], starts[node + 1], 0, 0
        for case in span(start, stop):
            n_first, n_second = n_first + (side[case] > 0), n_second + (side[case] < 0)
        is_small = n_first + n_second == stop - start <= _FEW_CASES
        for column in range(len(items) if min(n_first, n_second) >= 2 else 0):
            line, is_found = items[column], False
            end = end_of_known(line, start, stop)
            if is_small and end == stop:
                straight, flipped = _walk(line, side, start, stop, n_first, n_second)
                is_found = is_gap(line, _position(max(straight, flipped)))
            if not is_found:
                straight, flipped = _scan(line, side, start, end, stop, n_first, n_second)
            best = max(straight, flipped)
            imitation = best >> SHIFT << SHIFT | FLIPPED * (straight < flipped) | _position(best)
            out[index, np.uint64(columns[column])] = imitation


@helper
def _position(cut: int) -> int:
    """Agreement and position share one integer, so that max finds the first best cut."""
    return CASE_MASK - (cut & CASE_MASK)


@helper
def _walk(
    line: Ints, side: Ints, start: int, end: int, n_first: int, n_second: int
) -> tuple[int, int]:
    """The best cut each way round, eight items at a time and blind to ties."""
    lead, straight, flipped = np.int64(side[case_of(line[np.uint64(start)])]) << SHIFT, _NONE, _NONE
    for block in range(start + 1, end - 2, 8):
        bits = 3
        prefetch(line, block + _AHEAD)
        for position in span(block, min(block + 8, end - 2)):
            few_turns()
            bits = 2 * bits + side[case_of(line[position])]
        walk = np.uint64(bits >> 1)
        straight = max(straight, _WALKS[walk, 0] + lead - block)
        flipped = max(flipped, _WALKS[walk, 1] - lead - block)
        lead += _WALKS[walk, 2]
    return straight + (n_second << SHIFT | CASE_MASK), flipped + (n_first << SHIFT | CASE_MASK)


@helper
def _scan(
    line: Ints, side: Ints, start: int, end: int, stop: int, n_first: int, n_second: int
) -> tuple[int, int]:
    """The best cut each way round, passing over the blocks of items that cannot hold it."""
    first, second = n_first, n_second
    for position in span(end, stop):
        first -= side[case_of(line[position])] > 0
        second -= side[case_of(line[position])] < 0
    straight = flipped = (max(n_first, n_second) << SHIFT) | CASE_MASK
    if first + second < 4:
        return straight, flipped
    # To beat the majority, one side of the cut must hold mostly cases of the smaller branch.
    reach = stop - start - abs(n_first - n_second)
    lowest, highest = _second(line, side, start, 1) + 1, _second(line, side, end - 1, -1)
    near_start = min(highest, start + reach)
    near_end = max(end - reach, near_start + 1, lowest)
    for low, high in (lowest, near_start), (near_end, highest):
        if low == lowest:
            lead = _lead(line, side, start, low - 1)
        else:
            lead = first - second - _lead(line, side, low - 1, end if low <= high else 0)
        for block in range(low, high + 1, _BLOCK):
            if block + _BLOCK <= high:
                step = _lead(line, side, block - 1, block - 1 + _BLOCK)
                most = max(2 * (second + lead) + step, 2 * (first - lead) - step) + _BLOCK
                if most < 2 * (max(straight, flipped) >> SHIFT):
                    lead += step
                    continue
            for position in range(block, min(block + _BLOCK, high + 1)):
                lead += side[case_of(line[np.uint64(position - 1)])]
                early = CASE_MASK - position if is_gap(line, position) else _NONE
                straight = max(straight, early + ((second + lead) << SHIFT))
                flipped = max(flipped, early + ((first - lead) << SHIFT))
    return straight, flipped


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
def best_imitators(imitations: Ints, main: Ints, majority: Ints, most: int) -> tuple[Ints, Ints]:
    """The nodes and columns of each node's `most` surrogates, the best and then the first first."""
    n_columns = imitations.shape[1]
    found, n_found = np.empty((2, len(main) * min(most, n_columns)), np.int64), 0
    ranks = np.empty(n_columns + 1, np.int64)
    for node in range(len(main)):
        n = 0
        for column in range(n_columns):
            agreed = imitations[node, column] >> SHIFT
            ranks[np.uint64(n)] = agreed << SHIFT | CASE_MASK - column
            n += (agreed > majority[node]) & (column != main[node])
        ceiling = -_NONE
        for _ in range(min(n, most)):
            best = 0
            for index in range(n):
                few_turns()
                best = max(best, ranks[index] if ranks[index] < ceiling else 0)
            found[0, n_found], found[1, n_found], ceiling = node, _position(best), best
            n_found += 1
    return found[0, :n_found], found[1, :n_found]
